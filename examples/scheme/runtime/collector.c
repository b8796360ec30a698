#include "examples/scheme/runtime/collector.h"

#include <string.h>

#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/ports.h"
#include "examples/scheme/runtime/stack.h"
#include "examples/scheme/runtime/symbols.h"

static bool has_moved(value v) { return !(header_of(v) & 1); }

static void move(value v) {
  size_t bytes = bytes_of(v);
  if (!heap_has_room(bytes)) heap_add_block(bytes);
  object *copy = heap_take(bytes);
  memcpy(copy, (object *)v, bytes);
  ((object *)v)->header = (uintptr_t)copy;
  heap.live_bytes += bytes;
}

static void forward(value *reference) {
  if (!is_object(*reference)) return;
  if (!has_moved(*reference)) move(*reference);
  *reference = header_of(*reference);
}

static void forward_weakly(value *reference) {
  *reference = has_moved(*reference) ? header_of(*reference) : FALSE;
}

/* The copies are their own work list: scanning one adds more at the end. */
static void scan_copies(void) {
  for (block *b = heap.first; b; b = b->next) {
    for (char *at = b->start; at < b->used; at += bytes_of((value)at)) {
      size_t count = values_in((value)at);
      for (size_t i = 0; i < count; i++) forward(&slots((value)at)[i]);
    }
  }
}

/* Returns the old blocks. */
static block *begin_new_space(void) {
  block *old = heap.first;
  heap.allocated_bytes += heap_used_bytes() - heap.live_bytes;
  heap.first = heap.last = NULL;
  heap.block_bytes = heap.live_bytes = 0;
  heap_add_block(0);
  return old;
}

/* Waiting for as much allocation as there was work keeps the cost linear. */
static void plan_next_collection(void) {
  size_t latest = heap.limit / 8 * 7;
  size_t planned = 2 * heap.block_bytes + stack_bytes() + LEAST_GROWTH;
  heap.collect_at = planned < latest ? planned : latest;
  heap.collection_wanted = false;
  if (heap.block_bytes > heap.limit / 4 * 3) heap_exhausted();
}

void visit_roots(root_visitor visit) {
  stack_visit_roots(visit);
  symbols_visit_roots(visit);
  ports_visit_roots(visit);
}

void collect(void) {
  block *old = begin_new_space();
  visit_roots(forward);
  scan_copies();
  ports_sweep(forward_weakly);
  plan_next_collection();
  heap_release(old);
}
