#include "examples/scheme/runtime/safe_point.h"

#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/collector.h"
#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/memory.h"

atomic_bool safe_point_flag;
_Atomic(const void *) dispatch_table[OPCODES];

static const opcode diverted[] = {OP_CALL, OP_TAIL_CALL, OP_RETURN};
static const void *const *usual_handlers;
static const void *stop_handler;

void use_handlers(const void *const *handlers, const void *stop) {
  if (usual_handlers) return;
  usual_handlers = handlers;
  stop_handler = stop;
  for (size_t op = 0; op < OPCODES; op++) dispatch_table[op] = handlers[op];
  if (safe_point_requested()) request_safe_point();
}

void request_safe_point(void) {
  for (size_t i = 0; i < COUNT_OF(diverted); i++) {
    dispatch_table[diverted[i]] = stop_handler;
  }
  safe_point_flag = true;
}

void run_safe_point(void) {
  safe_point_flag = false;
  for (size_t i = 0; i < COUNT_OF(diverted); i++) {
    dispatch_table[diverted[i]] = usual_handlers[diverted[i]];
  }
  profiler_at_safe_point();
  if (heap.collection_wanted) {
    collect();
    profiler_after_collection();
  }
}
