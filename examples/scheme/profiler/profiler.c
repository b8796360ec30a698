/* Tells a monitor how to count the heap, and calls it at safe points. */
#include "examples/scheme/profiler/profiler.h"

#include <pthread.h>

#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/safe_point.h"

enum { DEFAULT_SAMPLE_NS = 1000 * 1000 };

hcen_monitor *monitor;

/* The interpreter holds it, except while it waits. */
static pthread_mutex_t heap_lock = PTHREAD_MUTEX_INITIALIZER;

static bool is_packed;    /* The blocks hold live objects and nothing else. */
static bool is_abandoned; /* They may hold an object that is half made. */

static bool count(void *context, const hcen_frames *frames) {
  (void)context;
  if (is_abandoned) return false;
  if (is_packed && !frames->in_snapshot) {
    count_blocks(frames->heap);
    if (frames->holders) trace_heap(frames->holders, NULL);
    hcen_set_live_bytes(frames->heap, heap.live_bytes);
    hcen_set_live_bytes(frames->holders, heap.live_bytes);
  } else if (frames->holders) {
    trace_heap(frames->holders, frames->heap);
  } else {
    trace_heap(frames->heap, NULL);
  }
  return true;
}

static void measure(void *context, hcen_heap_sizes *sizes) {
  (void)context;
  size_t used = heap_used_bytes(), held = heap.block_bytes + heap.spare_bytes;
  *sizes = (hcen_heap_sizes){
      .live_bytes = heap.live_bytes,
      .used_bytes = used,
      .heap_bytes = held,
      .malloc_bytes = held,
      .allocated_bytes = heap.allocated_bytes + used - heap.live_bytes};
}

/* Runs on the monitor's thread. */
static void request(void *context, hcen_need need) {
  (void)context;
  (void)need;
  if (pthread_mutex_trylock(&heap_lock) == 0) {
    hcen_monitor_poll(monitor);
    pthread_mutex_unlock(&heap_lock);
  } else {
    request_safe_point();
  }
}

void profiler_start(const char *script) {
  hcen_options options = {.size = sizeof options};
  if (!hcen_options_from_env(&options, NULL, 0)) return;
  if (!options.sample_ns) options.sample_ns = DEFAULT_SAMPLE_NS;
  hcen_domain_config domain = {.size = sizeof domain,
                               .name = "allocation-site"};
  hcen_host host = {.size = sizeof host,
                    .runtime = "heapcensus-scheme " HCEN_VERSION,
                    .script = script,
                    .traits = HCEN_CAN_TRACE | HCEN_CAN_SAMPLE_ALLOCATIONS |
                              HCEN_CAN_SNAPSHOT,
                    .count = count,
                    .describe = describe_identity,
                    .measure = measure,
                    .request = request,
                    .domain = &domain,
                    .sampler = &stacks_config,
                    .options = &options};
  pthread_mutex_lock(&heap_lock);
  monitor = hcen_monitor_open(&host, NULL);
  stacks_start();
}

void profiler_stop(void) {
  hcen_monitor_stop(monitor);
  stacks_stop();
  hcen_monitor_close(monitor);
  monitor = NULL;
}

void profiler_abandon(void) {
  is_abandoned = true;
  profiler_stop();
}

void profiler_marker(const char *text) { hcen_monitor_marker(monitor, text); }

void profiler_take_census(void) {
  is_packed = true;
  hcen_monitor_census(monitor);
  is_packed = false;
  stacks_drop_request();
}

void profiler_at_safe_point(void) {
  stacks_poll();
  /* The census is cheaper after the collection that is about to run. */
  if (heap.collection_wanted || !hcen_monitor_due(monitor, heap.block_bytes)) {
    return;
  }
  hcen_monitor_poll(monitor);
  stacks_drop_request();
}

void profiler_begin_wait(void) {
  if (monitor) pthread_mutex_unlock(&heap_lock);
}

void profiler_end_wait(void) {
  if (monitor) pthread_mutex_lock(&heap_lock);
}

void profiler_after_collection(void) {
  stacks_poll();
  hcen_collection collection = {
      .size = sizeof collection, .full = true, .used_bytes = heap.live_bytes};
  is_packed = true;
  hcen_monitor_collected(monitor, &collection);
  is_packed = false;
  stacks_drop_request();
}
