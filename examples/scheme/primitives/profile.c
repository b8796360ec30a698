/* What a program can ask of the collector and the profiler. The first two
 * may move objects, which is safe since they hold none. */
#include "examples/scheme/primitives/primitives.h"
#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/collector.h"
#include "examples/scheme/runtime/stack.h"

static value collect_garbage(arguments args) {
  (void)args;
  collect();
  return fixnum((int64_t)heap.live_bytes);
}

static value heap_census(arguments args) {
  (void)args;
  collect();
  profiler_take_census();
  return fixnum((int64_t)heap.live_bytes);
}

static value census_marker(arguments args) {
  profiler_marker(expect_text(args.at[0]));
  return UNSPECIFIED;
}

static value sample_stack(arguments args) {
  (void)args;
  profiler_take_sample();
  return UNSPECIFIED;
}

static value depth(arguments args) {
  (void)args;
  return fixnum((int64_t)stack_depth());
}

/* Takes nanoseconds between samples, and the depth of the sampler's frame. */
static value begin_sampling(arguments args) {
  profiler_begin_sampling((uint64_t)fixnum_value(args.at[0]),
                          (size_t)fixnum_value(args.at[1]));
  return UNSPECIFIED;
}

/* Takes whether to show expressions, and returns the histogram. */
static value end_sampling(arguments args) {
  value histogram = make_string(profiler_histogram(args.at[0] != FALSE));
  profiler_end_sampling();
  return histogram;
}

const primitive profile_primitives[] = {
    {"collect-garbage", collect_garbage, 0, 0, 0},
    {"heap-census", heap_census, 0, 0, 0},
    {"census-marker", census_marker, 1, 1, 0},
    {"sample-stack", sample_stack, 0, 0, 0},
    {"%stack-depth", depth, 0, 0, 0},
    {"%begin-sampling", begin_sampling, 2, 2, 0},
    {"%end-sampling", end_sampling, 1, 1, 0},
    {0},
};
