#include "examples/scheme/compiler/tree.h"

#include <stdlib.h>

#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/memory.h"

enum { DEEPEST_NESTING = 4000, MOST_ALLOCATIONS = 1 << 23 };

static ARRAY(void *) allocations;
static unsigned nesting;

function *begin_compilation(void) {
  while (allocations.count > 0) free(allocations.items[--allocations.count]);
  nesting = 0;
  function *whole = tree_allocate(sizeof *whole);
  whole->name = FALSE;
  return whole;
}

void *tree_allocate(size_t bytes) {
  if (allocations.count == MOST_ALLOCATIONS) fail("this form is too large");
  void *memory = allocate_zeroed(bytes);
  APPEND(allocations, memory);
  return memory;
}

void descend(void) {
  if (++nesting > DEEPEST_NESTING) {
    fail("expressions or macro uses are nested too deeply");
  }
}

void ascend(void) { nesting--; }
