/* Stack samples. The return addresses that the sampler gets are sites, which
 * stay the same when code moves, so a collection has nothing to tell it. */
#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/memory.h"
#include "examples/scheme/runtime/safe_point.h"
#include "examples/scheme/runtime/sites.h"
#include "examples/scheme/runtime/stack.h"
#include "heapcensus/sampler.h"

enum { DEFAULT_INTERVAL_NS = 1000 * 1000 };

/* The whole run, or one call of with-stack-sampling. */
typedef struct open_span {
  hcen_span *span;
  size_t floor; /* The depth of its own frame. */
} open_span;

static hcen_sampler *sampler;
static ARRAY(open_span) spans; /* Innermost last. */
static bool wall_clock;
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
      .column = info->column};
}

/* The first span opens the sampler. */
static bool begin_span(hcen_sampler_config opening, hcen_span_config config,
                       size_t floor, hcen_error *error) {
  opening.size = sizeof opening;
  opening.request = request_sample;
  opening.describe = describe_address;
  if (!sampler) sampler = hcen_sampler_open(&opening, error);
  config.size = sizeof config;
  config.wall_clock = wall_clock;
  hcen_span *span = sampler ? hcen_span_begin(sampler, &config, error) : NULL;
  if (span) APPEND(spans, ((open_span){span, floor}));
  return span != NULL;
}

void stacks_start(hcen_recorder *recorder, const hcen_options *options) {
  wall_clock = options->wall_clock;
  hcen_sampler_config opening = {.recorder = recorder,
                                 .depth = options->depth,
                                 .memory_limit = options->memory_limit};
  hcen_span_config config = {.interval_ns = options->sample_ns
                                                ? options->sample_ns
                                                : DEFAULT_INTERVAL_NS,
                             .no_histogram = true};
  hcen_error error;
  if (!begin_span(opening, config, 0, &error)) {
    hcen_report_to_stderr(NULL, error.message);
  }
}

void stacks_stop(void) {
  hcen_sampler_close(sampler);
  sampler = NULL;
  spans.count = 0;
}

void profiler_begin_sampling(uint64_t interval_ns, size_t floor) {
  hcen_error error;
  if (!begin_span((hcen_sampler_config){0},
                  (hcen_span_config){.interval_ns = interval_ns}, floor,
                  &error)) {
    fail("with-stack-sampling: %s", error.message);
  }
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

void profiler_take_sample(void) {
  size_t capacity, count = 0;
  uint64_t *addresses = hcen_sample_begin(sampler, &capacity);
  if (!addresses) return;
  stack_walk walk = begin_walk(0);
  for (size_t i = spans.count; i > 0 && count < capacity; i--) {
    walk.floor = spans.items[i - 1].floor;
    site_id site;
    while (count < capacity && next_site(&walk, &site))
      addresses[count++] = site;
    if (count < capacity) hcen_sample_reach(spans.items[i - 1].span, count);
  }
  hcen_sample_end(sampler, count);
}

void stacks_poll(void) {
  if (atomic_exchange(&sample_requested, false)) profiler_take_sample();
}

void stacks_drop_request(void) {
  atomic_store(&sample_requested, false);
  hcen_sampler_drop_ticks(sampler);
}
