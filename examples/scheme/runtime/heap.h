/* The heap: a list of blocks, each packed with objects.
 *
 * Allocation never collects. It takes another block and asks for a collection,
 * which the interpreter runs at its next safe point. So C code may keep values
 * in its variables without declaring them to the collector. */
#ifndef SCHEME_RUNTIME_HEAP_H
#define SCHEME_RUNTIME_HEAP_H

#include "examples/scheme/runtime/sites.h"
#include "examples/scheme/runtime/value.h"

/* The least that is allocated between two collections. */
enum { LEAST_GROWTH = 4 * 1024 * 1024 };

typedef struct block {
  struct block *next;
  char *used; /* Objects lie from `start` up to here. */
  char *end;
  char start[];
} block;

struct heap {
  block *first;
  block *last;              /* The one being filled. */
  size_t block_bytes;       /* The size of all blocks, */
  size_t collect_at;        /* at which a collection is asked for, */
  size_t limit;             /* and at which the program is stopped. */
  size_t spare_bytes;       /* Emptied blocks that are kept. */
  size_t live_bytes;        /* What the last collection copied. */
  uint64_t allocated_bytes; /* From the start to the last collection. */
  int64_t unwatched_bytes;  /* The allocation that passes this is looked at. */
  bool collection_wanted;
  bool stress;
};

extern struct heap heap;

void heap_start(size_t limit);

/* From now on, every allocation asks for a collection. */
void heap_begin_stress(void);

/* In objects, dead ones included. */
size_t heap_used_bytes(void);

/* Asks for a collection at the next safe point. */
void heap_want_collection(void);

/* Counts memory outside the heap that only a collection would release. */
void heap_add_pressure(size_t bytes);

/* Makes an empty block, with room for `bytes` at least, the last one. */
void heap_add_block(size_t bytes);

/* Takes back a list of blocks that hold only garbage. */
void heap_release(block *blocks);

/* Ends the program, which has outgrown the limit. */
_Noreturn void heap_exhausted(void);

/* The slow part of `allocate`. */
void heap_prepare(size_t length, size_t bytes);

static inline bool heap_has_room(size_t bytes) {
  return bytes <= (size_t)(heap.last->end - heap.last->used);
}

static inline object *heap_take(size_t bytes) {
  object *taken = (object *)heap.last->used;
  heap.last->used += bytes;
  return taken;
}

/* A new object, stamped with the current site. The caller must fill it before
 * the next safe point. */
static inline value allocate(object_type type, size_t length) {
  size_t bytes = bytes_for(type, length);
  if (length >= LENGTH_LIMIT || (heap.unwatched_bytes -= (int64_t)bytes) < 0 ||
      !heap_has_room(bytes)) {
    heap_prepare(length, bytes);
  }
  object *made = heap_take(bytes);
  made->header = make_header(type, current_site, length);
  return (value)made;
}

#endif
