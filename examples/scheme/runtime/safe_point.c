#include "examples/scheme/runtime/safe_point.h"

#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/collector.h"
#include "examples/scheme/runtime/heap.h"

atomic_bool safe_point_flag;

void run_safe_point(void) {
  atomic_store(&safe_point_flag, false);
  profiler_at_safe_point();
  if (heap.collection_wanted) {
    collect();
    profiler_after_collection();
  }
}
