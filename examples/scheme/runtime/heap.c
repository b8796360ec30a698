#include "examples/scheme/runtime/heap.h"

#include <stdlib.h>
#include <string.h>

#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/safe_point.h"

enum { BLOCK_BYTES = 128 * 1024 };

struct heap heap;

/* Emptied blocks of the usual size, kept to save the cost of fresh pages. */
static block *spares;

static size_t capacity_of(const block *b) {
  return (size_t)(b->end - b->start);
}

static block *take_spare(void) {
  block *spare = spares;
  spares = spare->next;
  heap.spare_bytes -= BLOCK_BYTES;
  return spare;
}

static block *new_block(size_t bytes) {
  block *made = malloc(sizeof *made + bytes);
  if (!made) fatal("out of memory");
  made->end = made->start + bytes;
  return made;
}

void heap_add_block(size_t bytes) {
  if (bytes < BLOCK_BYTES) bytes = BLOCK_BYTES;
  block *added =
      spares && bytes == BLOCK_BYTES ? take_spare() : new_block(bytes);
  added->next = NULL;
  added->used = added->start;
  *(heap.last ? &heap.last->next : &heap.first) = added;
  heap.last = added;
  heap.block_bytes += bytes;
}

void heap_release(block *blocks) {
  while (blocks) {
    block *emptied = blocks;
    blocks = emptied->next;
    /* A pointer that the collector missed should fail at once. */
    if (heap.stress) {
      memset(emptied->start, 0, (size_t)(emptied->used - emptied->start));
    }
    if (capacity_of(emptied) == BLOCK_BYTES) {
      emptied->next = spares;
      spares = emptied;
      heap.spare_bytes += BLOCK_BYTES;
    } else {
      free(emptied);
    }
  }
  while (heap.spare_bytes > heap.collect_at) free(take_spare());
}

void heap_start(size_t limit) {
  heap.limit = limit;
  heap.unwatched_bytes = INT64_MAX;
  heap.collect_at = limit / 2 < LEAST_GROWTH ? limit / 2 : LEAST_GROWTH;
  heap_add_block(0);
}

void heap_begin_stress(void) {
  heap.stress = true;
  heap.unwatched_bytes = 0;
}

size_t heap_used_bytes(void) {
  size_t bytes = 0;
  for (const block *b = heap.first; b; b = b->next) {
    bytes += (size_t)(b->used - b->start);
  }
  return bytes;
}

void heap_want_collection(void) {
  heap.collection_wanted = true;
  request_safe_point();
}

void heap_add_pressure(size_t bytes) {
  heap.collect_at -= bytes < heap.collect_at ? bytes : heap.collect_at;
  if (heap.block_bytes >= heap.collect_at) heap_want_collection();
}

void heap_prepare(size_t length, size_t bytes) {
  if (length >= LENGTH_LIMIT) {
    fail("cannot make an object of %zu elements", length);
  }
  if (!heap_has_room(bytes)) {
    if (heap.block_bytes + bytes > heap.limit) heap_exhausted();
    heap_add_block(bytes);
    request_safe_point(); /* A census may be due. */
  }
  if (heap.unwatched_bytes < 0) {
    heap.unwatched_bytes = profiler_watch_allocation(bytes);
  }
  if (heap.stress || heap.block_bytes >= heap.collect_at) {
    heap_want_collection();
  }
}

void heap_exhausted(void) {
  fatal("out of memory: raise the limit of %zu MB with --heap-limit",
        heap.limit >> 20);
}
