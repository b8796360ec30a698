/* The monitor, as functions for MIT Scheme's FFI. Each Scm_NAME is called by
 * shim.scm with interrupts off, finds its arguments from number 2 on, and
 * returns a small integer, so that none can start a collection. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/scheme/mit/mit-scheme.h"
#include "heapcensus/monitor.h"

HCEN_API SCM Scm_start(void), Scm_begin_span(void), Scm_print_span(void),
    Scm_end_span(void), Scm_is_due(void), Scm_begin_sample(void),
    Scm_describe(void), Scm_reach(void), Scm_end_sample(void),
    Scm_hides_data(void), Scm_collected(void), Scm_find_marker(void),
    Scm_has_room(void);

/* The microcode's own. Its stack, constants and heap lie in that order. */
extern SCM *stack_start, *stack_pointer, *stack_end, *constant_start,
    *constant_alloc_next, *heap_start, *Free, *heap_alloc_limit, *heap_end;

enum { DEFAULT_INTERVAL_MS = 10, NS_PER_MS = 1000000 };

typedef struct open_span {
  struct open_span *outer;
  hcen_span *span;
  const char *histogram;
} open_span;

/* Scheme describes a site before the sampler asks, while it has the frame. */
typedef struct described_site {
  struct described_site *next;
  uint64_t number;
  char text[]; /* Five strings, in the order of hcen_call_site. */
} described_site;

/* MIT Scheme is one runtime to a process, on one thread of the system. */
static hcen_monitor *monitor;
static uint64_t live_bytes;
static hcen_sampler *sampler;
static open_span *innermost;
static described_site *waiting_sites, *last_site;
static uint64_t *addresses;
static size_t capacity;
static atomic_bool requested;

static void request_sample(void *context) {
  (void)context;
  atomic_store(&requested, true);
}

static void describe_site(void *context, uint64_t number, hcen_call_site *out) {
  (void)context;
  described_site **link = &waiting_sites;
  while (*link && (*link)->number != number) link = &(*link)->next;
  if (!*link) return;
  free(last_site);
  last_site = *link;
  *link = last_site->next;

  const char **fields[] = {&out->name, &out->environment, &out->expression,
                           &out->subexpression, &out->file};
  const char *text = last_site->text;
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    *fields[i] = text;
    text += strlen(text) + 1;
  }
}

static uint64_t bytes_between(const SCM *start, const SCM *end) {
  return (uintptr_t)end - (uintptr_t)start;
}

static uint64_t used_bytes(const SCM *free_pointer) {
  return bytes_between(constant_start, constant_alloc_next) +
         bytes_between(heap_start, free_pointer);
}

static void measure(void *context, hcen_heap_sizes *sizes) {
  (void)context;
  sizes->live_bytes = live_bytes;
  sizes->used_bytes = used_bytes(Free);
  sizes->heap_bytes = bytes_between(constant_start, heap_end);
  sizes->resident_bytes =
      hcen_resident_bytes(constant_start, sizes->heap_bytes);
  sizes->stack_bytes =
      hcen_resident_bytes(stack_start, bytes_between(stack_start, stack_end));
}

static void finish(void) { hcen_monitor_stop(monitor); }

static const hcen_sampler_config sampling = {.size = sizeof sampling,
                                             .request = request_sample,
                                             .describe = describe_site};

/* Sampling is all that we do, so it is on by default. The runtime's timer
 * counts whole milliseconds. */
static void open_monitor(const char *runtime, const char *script) {
  hcen_options options = {.size = sizeof options};
  if (!hcen_options_from_env(&options, NULL, 0)) return;
  /* `heapcensus run` asks every runtime for them. */
  if (options.run[0]) options.holders = 0;
  options.sample_ns =
      options.sample_ns ? ((options.sample_ns - 1) / NS_PER_MS + 1) * NS_PER_MS
                        : (uint64_t)DEFAULT_INTERVAL_MS * NS_PER_MS;
  hcen_host host = {.size = sizeof host,
                    .runtime = runtime,
                    .script = *script ? script : NULL,
                    .measure = measure,
                    .sampler = &sampling,
                    .options = &options};
  live_bytes = used_bytes(Free);
  monitor = hcen_monitor_open(&host, NULL);
  (void)atexit(finish);
}

/* (runtime script): the whole run's interval in milliseconds, or 0 for none. */
SCM Scm_start(void) {
  open_monitor(arg_pointer(2), arg_pointer(3));
  sampler = monitor ? hcen_monitor_sampler(monitor)
                    : hcen_sampler_open(&sampling, NULL);
  return ulong_to_scm(hcen_monitor_options(monitor)->sample_ns / NS_PER_MS);
}

SCM Scm_hides_data(void) {
  return long_to_scm(monitor && !hcen_monitor_options(monitor)->data);
}

/* (words): how much of the heap the last collection left free. */
SCM Scm_collected(void) {
  live_bytes = used_bytes(heap_alloc_limit - arg_ulong(2));
  hcen_collection collection = {
      .size = sizeof collection, .full = true, .used_bytes = live_bytes};
  hcen_monitor_collected(monitor, &collection);
  return long_to_scm(0);
}

/* (tag): how many words of the stack lie beyond the innermost frame that
 * with-stack-marker has given this tag twice. */
SCM Scm_find_marker(void) {
  SCM tag = long_to_scm(arg_long(2));
  const SCM *word = stack_pointer;
  while (word + 2 < stack_end && (word[0] != tag || word[1] != tag)) word++;
  return long_to_scm(stack_end - (word + 2));
}

/* Whether a site can be described with no risk of an abort. That copies the
 * stack to the heap, and may read a file. */
SCM Scm_has_room(void) {
  enum { HEAP_WORDS = 128 << 10, STACK_WORDS = 8 << 10 };
  return long_to_scm(heap_alloc_limit - Free >
                         stack_end - stack_pointer + HEAP_WORDS &&
                     stack_pointer - stack_start > STACK_WORDS);
}

/* (milliseconds clock): whether it began. The clock is 0 for CPU time, 1 for
 * wall time, and -1 to follow the options. */
SCM Scm_begin_span(void) {
  long clock = arg_long(3);
  hcen_span_config config = {
      .size = sizeof config,
      .interval_ns = (uint64_t)arg_ulong(2) * NS_PER_MS,
      .wall_clock = clock < 0 ? hcen_monitor_options(monitor)->wall_clock != 0
                              : clock != 0};
  open_span *open = malloc(sizeof *open);
  hcen_span *span = open ? hcen_span_begin(sampler, &config, NULL) : NULL;
  if (!span) {
    free(open);
    return long_to_scm(0);
  }
  *open = (open_span){.outer = innermost, .span = span};
  innermost = open;
  return long_to_scm(1);
}

/* (show-expressions): the length of the innermost span's histogram. */
SCM Scm_print_span(void) {
  const char *text = hcen_span_histogram(
      innermost->span, arg_long(2) ? 0 : HCEN_HIDE_EXPRESSIONS);
  innermost->histogram = text ? text : "no memory to print the samples\n";
  return ulong_to_scm(strlen(innermost->histogram));
}

/* (bytevector): copies that histogram, and ends the span. */
SCM Scm_end_span(void) {
  open_span *ended = innermost;
  memcpy(arg_pointer(2), ended->histogram, strlen(ended->histogram));
  innermost = ended->outer;
  hcen_span_end(ended->span);
  free(ended);
  return long_to_scm(0);
}

/* A sample that Scheme abandoned holds back the timer until another ends. */
SCM Scm_is_due(void) {
  if (hcen_monitor_due(monitor, 0)) hcen_monitor_poll(monitor);
  return long_to_scm(atomic_load(&requested) || addresses);
}

/* Returns how many sites the sample has room for. */
SCM Scm_begin_sample(void) {
  addresses = hcen_sample_begin(sampler, &capacity);
  atomic_store(&requested, false);
  return ulong_to_scm(capacity);
}

/* (number text length) */
SCM Scm_describe(void) {
  uint64_t number = arg_ulong(2);
  const char *text = arg_pointer(3);
  size_t length = arg_ulong(4);
  described_site *site = malloc(sizeof *site + length);
  if (!site) return long_to_scm(0);
  site->next = waiting_sites;
  site->number = number;
  memcpy(site->text, text, length);
  waiting_sites = site;
  return long_to_scm(0);
}

/* (level count): the walk has reached a span; level 0 is the innermost. */
SCM Scm_reach(void) {
  const open_span *open = innermost;
  for (long level = arg_long(2); open && level > 0; level--) open = open->outer;
  if (open) hcen_sample_reach(open->span, arg_ulong(3));
  return long_to_scm(0);
}

/* (bytevector count): the sites' numbers, of 32 bits, low byte first. */
SCM Scm_end_sample(void) {
  const uint8_t *bytes = arg_pointer(2);
  size_t count = arg_ulong(3);
  for (size_t i = 0; i < count && i < capacity; i++, bytes += 4)
    addresses[i] = bytes[0] | (uint32_t)bytes[1] << 8 |
                   (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
  hcen_sample_end(sampler, count);
  addresses = NULL;
  return long_to_scm(0);
}
