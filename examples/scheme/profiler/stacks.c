/* Stack samples, by time and by bytes. The return addresses that the sampler
 * gets are sites, which stay the same when code moves, so a collection has
 * nothing to tell it. */
#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/memory.h"
#include "examples/scheme/runtime/safe_point.h"
#include "examples/scheme/runtime/sites.h"
#include "examples/scheme/runtime/stack.h"

/* One call of with-stack-sampling. */
typedef struct open_span {
  hcen_span *span;
  size_t floor; /* The depth of its own frame. */
} open_span;

static hcen_sampler *sampler;
static ARRAY(open_span) spans; /* Innermost last. */
static hcen_countdown countdown = {.left = INT64_MAX};
static int64_t granted_bytes; /* What the heap last counted down from. */
static atomic_bool sample_requested;

/* Runs on the timer's thread. */
static void request_sample(void *context) {
  (void)context;
  atomic_store(&sample_requested, true);
  request_safe_point();
}

static void describe_address(void *context, uint64_t address,
                             hcen_call_site *out) {
  (void)context;
  static phrase name, environment, expression, subexpression;
  site_id site = (site_id)address;
  const site_info *info = site_at(site);
  name = site_procedure(site);
  environment = site_environment(site);
  expression = site_expression(info->enclosing ? info->enclosing : site);
  subexpression = site_expression(site);
  *out = (hcen_call_site){
      .name = name.text,
      .environment = environment.text,
      .expression = expression.text,
      .subexpression = info->enclosing ? subexpression.text : NULL,
      .file = info->file->name,
      .line = info->line,
      .column = info->column,
      .origin = "user"};
}

const hcen_sampler_config stacks_config = {.size = sizeof stacks_config,
                                           .request = request_sample,
                                           .describe = describe_address};

void stacks_start(void) {
  sampler = hcen_monitor_sampler(monitor);
  if (!hcen_monitor_options(monitor)->allocations) return;
  hcen_countdown_start(&countdown, HCEN_DEFAULT_ALLOCATION_PERIOD, 0);
  heap.unwatched_bytes = granted_bytes = 0;
}

void stacks_stop(void) {
  if (!monitor) hcen_sampler_close(sampler);
  sampler = NULL;
  spans.count = 0;
}

void profiler_begin_sampling(uint64_t interval_ns, size_t floor) {
  hcen_error error;
  if (!sampler) sampler = hcen_sampler_open(&stacks_config, &error);
  hcen_span_config config = {.size = sizeof config, .interval_ns = interval_ns};
  hcen_span *span = sampler ? hcen_span_begin(sampler, &config, &error) : NULL;
  if (!span) fail("with-stack-sampling: %s", error.message);
  APPEND(spans, ((open_span){span, floor}));
}

const char *profiler_histogram(bool shows_expressions) {
  const char *text =
      hcen_span_histogram(spans.items[spans.count - 1].span,
                          shows_expressions ? 0 : HCEN_HIDE_EXPRESSIONS);
  if (!text) fatal("out of memory");
  return text;
}

void profiler_end_sampling(void) {
  hcen_span_end(spans.items[--spans.count].span);
  if (spans.count == 0) stacks_drop_request();
}

/* Adds to `count` addresses those down to the walk's floor. */
static size_t walk_on(stack_walk *walk, uint64_t *addresses, size_t count,
                      size_t capacity) {
  site_id site;
  while (count < capacity && next_site(walk, &site)) addresses[count++] = site;
  return count;
}

void profiler_take_sample(void) {
  size_t capacity, count = 0;
  uint64_t *addresses = hcen_sample_begin(sampler, &capacity);
  if (!addresses) return;
  stack_walk walk = begin_walk(0);
  for (size_t i = spans.count; i > 0; i--) {
    walk.floor = spans.items[i - 1].floor;
    count = walk_on(&walk, addresses, count, capacity);
    if (count < capacity) hcen_sample_reach(spans.items[i - 1].span, count);
  }
  walk.floor = 0;
  if (monitor) count = walk_on(&walk, addresses, count, capacity);
  hcen_sample_end(sampler, count);
}

int64_t profiler_watch_allocation(size_t bytes) {
  size_t passed = (size_t)(granted_bytes - heap.unwatched_bytes);
  if (hcen_countdown_take(&countdown, passed)) {
    hcen_allocation made = {hcen_countdown_restart(&countdown), bytes, NULL};
    size_t capacity;
    uint64_t *addresses = hcen_sampler_room(sampler, &capacity);
    stack_walk walk = begin_walk(0);
    hcen_sample_allocation(sampler, addresses,
                           walk_on(&walk, addresses, 0, capacity), &made);
  }
  return granted_bytes = heap.stress ? 0 : countdown.left;
}

void stacks_poll(void) {
  if (atomic_exchange(&sample_requested, false)) profiler_take_sample();
}

void stacks_drop_request(void) { atomic_store(&sample_requested, false); }
