/* The profiler of a build without heapcensus, against which the benchmark
 * measures what it costs to have it compiled in. */
#include "examples/scheme/profiler/profiler.h"

void profiler_start(const char *script) { (void)script; }
void profiler_stop(void) {}
void profiler_abandon(void) {}
void profiler_at_safe_point(void) {}
void profiler_begin_wait(void) {}
void profiler_end_wait(void) {}
void profiler_after_collection(void) {}
void profiler_take_census(void) {}
void profiler_marker(const char *text) { (void)text; }
void profiler_take_sample(void) {}

/* Only a heap under stress asks. */
int64_t profiler_watch_allocation(size_t bytes) {
  (void)bytes;
  return 0;
}

void profiler_begin_sampling(uint64_t interval_ns, size_t floor) {
  (void)interval_ns;
  (void)floor;
}

const char *profiler_histogram(bool shows_expressions) {
  (void)shows_expressions;
  return "This build has no sampler.\n";
}

void profiler_end_sampling(void) {}
