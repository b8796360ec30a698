#include "adapters/scheme/guile/sampling/time.h"

#include <stdlib.h>
#include <string.h>

#include "adapters/scheme/guile/code/places.h"
#include "adapters/scheme/guile/threads/frames.h"
#include "adapters/scheme/guile/threads/waits.h"

enum { DEFAULT_INTERVAL_NS = 1000000, COMPILER_ADDRESS = 4 };

/* One call of with-stack-sampling. */
typedef struct hcen_guile_sampled_call {
  struct hcen_guile_sampled_call *outer;
  hcen_span *span;
  ptrdiff_t height; /* Of its frame in the VM's stack, which may move. */
} sampled_call;

/* ---- Samplers ---- */

static void request_sample(void *context) {
  hcen_guile_thread *thread = context;
  atomic_store(&thread->wants_sample, true);
  hcen_guile_interrupt_post(&thread->interrupt);
}

static bool is_ours(uint64_t address, const char *name) {
  static const char *const primitives[] = {"%tick", "%on-load", "sample-stack",
                                           "%begin-sampling", "%end-sampling"};
  const hcen_guile_image *image = hcen_guile_image_at(address);
  if (image) return image->is_ours;
  for (size_t i = 0; i < sizeof primitives / sizeof *primitives; i++)
    if (strcmp(name, primitives[i]) == 0) return true;
  return false;
}

static void describe_frame(void *context, uint64_t address,
                           hcen_call_site *out) {
  static hcen_guile_place place;
  (void)context;
  if (address == COMPILER_ADDRESS) {
    *out = (hcen_call_site){.name = "[compiler]", .origin = "runtime"};
    return;
  }
  hcen_guile_find_image(address);
  bool is_known = hcen_guile_locate(address, &place);
  const hcen_guile_file *file = place.position.file;
  *out = (hcen_call_site){.name = place.name,
                          .environment = place.environment,
                          .expression = place.expression,
                          .file = file ? file->path : NULL,
                          .line = place.position.line,
                          .column = place.position.column,
                          .hidden = !is_known || is_ours(address, place.name),
                          .origin = hcen_guile_origin_name(place.origin),
                          .source_hash = hcen_guile_source_hash(file)};
}

hcen_sampler *hcen_guile_first_sampler(void) {
  static hcen_sampler *first;
  if (first) return first;
  hcen_sampler_config config = {
      .size = sizeof config,
      .recorder = hcen_guile.recorder,
      .request = request_sample,
      .describe = describe_frame,
      .depth = (size_t)hcen_monitor_options(hcen_guile.monitor)->depth};
  return first = hcen_sampler_open(&config, NULL);
}

static hcen_span *begin_span(hcen_guile_thread *thread,
                             const hcen_span_config *config,
                             hcen_error *error) {
  if (!thread->sampler)
    thread->sampler = hcen_sampler_join(hcen_guile_first_sampler(), thread);
  if (!thread->sampler) return NULL;
  if (config->interval_ns) hcen_guile_guard_waits();
  return hcen_span_begin(thread->sampler, config, error);
}

void hcen_guile_stop_sampling(hcen_guile_thread *thread) {
  hcen_sampler_close(thread->sampler);
  thread->sampler = NULL;
  thread->whole_run = NULL;
  /* Any thread may end the process, while this one is inside such a call. */
  for (sampled_call *call = thread->innermost_call; call; call = call->outer)
    call->span = NULL;
}

/* ---- Taking a sample ---- */

static size_t walk_frames(const hcen_guile_thread *thread, uint64_t *addresses,
                          size_t capacity) {
  const struct scm_vm *vm = &thread->interrupt.thread->vm;
  hcen_guile_frame frame = hcen_guile_innermost(vm);
  hcen_guile_to_caller(&frame);
  size_t count = 0;
  for (const sampled_call *call = thread->innermost_call;; call = call->outer) {
    const void *end = vm->stack_top - (call ? call->height : 0);
    for (; count < capacity && (const void *)frame.fp < end;
         hcen_guile_to_caller(&frame))
      addresses[count++] = frame.address;
    if (!call) return count;
    hcen_sample_reach(call->span, count);
    if (!call->outer && !thread->whole_run) return count;
  }
}

static void take_sample(hcen_guile_thread *thread, bool is_compiling) {
  size_t capacity, count = 1;
  uint64_t *addresses = hcen_sample_begin(thread->sampler, &capacity);
  if (!addresses) return;
  if (is_compiling) {
    addresses[0] = COMPILER_ADDRESS;
  } else {
    count = walk_frames(thread, addresses, capacity);
  }
  hcen_sample_end(thread->sampler, count);
}

void hcen_guile_sample_if_asked(hcen_guile_thread *thread, bool is_compiling) {
  thread->has_run = true;
  if (atomic_exchange(&thread->wants_sample, false))
    take_sample(thread, is_compiling && !thread->innermost_call);
}

static SCM sample_stack(void) {
  hcen_guile_thread *thread = hcen_guile_this_thread();
  if (!thread) return SCM_UNSPECIFIED;
  hcen_guile_enter();
  take_sample(thread, false);
  hcen_guile_leave();
  return SCM_UNSPECIFIED;
}

/* ---- with-stack-sampling ---- */

static bool begin_call(const hcen_span_config *config, hcen_error *error) {
  hcen_guile_thread *thread = hcen_guile_join();
  if (!thread) return false;
  hcen_guile_sample_whole_run(thread);
  sampled_call *call = malloc(sizeof *call);
  hcen_span *span = call ? begin_span(thread, config, error) : NULL;
  if (!span) {
    free(call);
    return false;
  }
  const struct scm_vm *vm = &thread->interrupt.thread->vm;
  *call = (sampled_call){thread->innermost_call, span,
                         vm->stack_top - SCM_FRAME_DYNAMIC_LINK(vm->fp)};
  thread->innermost_call = call;
  return true;
}

/* Samples end at the caller's frame. `clock` is a symbol, or #f. */
static SCM begin_sampling(SCM nanoseconds, SCM clock) {
  hcen_span_config config = {
      .size = sizeof config,
      .interval_ns = scm_to_uint64(nanoseconds),
      .wall_clock = scm_is_false(clock)
                        ? hcen_monitor_options(hcen_guile.monitor)->wall_clock
                        : scm_is_eq(clock, scm_from_utf8_symbol("wall"))};
  hcen_error error = {.message = "out of memory"};
  hcen_guile_enter();
  bool began = begin_call(&config, &error);
  hcen_guile_leave();
  if (!began)
    scm_misc_error("with-stack-sampling", "~A",
                   scm_list_1(scm_from_utf8_string(error.message)));
  return SCM_UNSPECIFIED;
}

/* The caller frees the histogram. */
static char *end_call(hcen_guile_thread *thread, unsigned flags) {
  sampled_call *call = thread->innermost_call;
  const char *text = hcen_span_histogram(call->span, flags);
  char *histogram = text ? strdup(text) : NULL;
  thread->innermost_call = call->outer;
  hcen_span_end(call->span);
  free(call);
  return histogram;
}

static SCM end_sampling(SCM show_expressions) {
  hcen_guile_thread *thread = hcen_guile_this_thread();
  if (!thread || !thread->innermost_call) return scm_from_utf8_string("");
  hcen_guile_enter();
  char *text = end_call(
      thread, scm_is_true(show_expressions) ? 0 : HCEN_HIDE_EXPRESSIONS);
  hcen_guile_leave();
  if (!text) return scm_from_utf8_string("no memory to print the samples\n");
  SCM histogram = scm_from_stringn(text, strlen(text), "UTF-8",
                                   SCM_FAILED_CONVERSION_QUESTION_MARK);
  free(text);
  return histogram;
}

void hcen_guile_define_sampling(void) {
  scm_c_define_gsubr("sample-stack", 0, 0, 0, (scm_t_subr)sample_stack);
  scm_c_define_gsubr("%begin-sampling", 2, 0, 0, (scm_t_subr)begin_sampling);
  scm_c_define_gsubr("%end-sampling", 1, 0, 0, (scm_t_subr)end_sampling);
}

/* ---- The whole run ---- */

void hcen_guile_sample_whole_run(hcen_guile_thread *thread) {
  if (!hcen_guile.is_on || thread->is_timed) return;
  thread->is_timed = true;
  const hcen_options *options = hcen_monitor_options(hcen_guile.monitor);
  hcen_span_config config = {
      .size = sizeof config,
      .interval_ns = options->sample_ns
                         ? options->sample_ns
                         : DEFAULT_INTERVAL_NS * hcen_guile_thrift(),
      .wall_clock = options->wall_clock,
      .no_histogram = true};
  /* The parent's span ends last, since a sampler with none would write. */
  hcen_span *before_fork = thread->whole_run;
  thread->whole_run = begin_span(thread, &config, NULL);
  hcen_span_end(before_fork);
  if (!thread->whole_run)
    hcen_monitor_missed(hcen_guile.monitor, "stacks.timer",
                        "A thread's stacks were not sampled, for lack of "
                        "memory or threads. Raise the process's limits.");
}

/* The timer's thread reads each running timer's clock at every tick, which a
 * thousand idle threads would make dear. */
void hcen_guile_rest_idle_threads(void) {
  if (hcen_monitor_options(hcen_guile.monitor)->wall_clock) return;
  for (hcen_guile_thread *each = hcen_guile_threads(); each;
       each = each->next) {
    bool has_run = each->has_run;
    each->has_run = false;
    if (has_run || !each->whole_run || each->innermost_call ||
        !hcen_guile_interrupt_is_held(&each->interrupt))
      continue;
    hcen_guile_stop_sampling(each);
    each->is_timed = false;
    hcen_guile_interrupt_post(&each->interrupt);
  }
}
