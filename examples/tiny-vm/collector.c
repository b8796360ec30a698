/* A mark-and-sweep collector. */
#include <stdlib.h>

#include "examples/tiny-vm/vm.h"

enum { LEAST_GROWTH_BETWEEN_COLLECTIONS = 256 * 1024 };

bool is_pair(const vm *machine, const object *candidate) {
  return candidate && machine->code[candidate->site].opcode == OP_PAIR;
}

static void mark_values(const value *values, size_t count, object **work) {
  for (size_t i = 0; i < count; i++) {
    object *found = values[i].object;
    if (!found || found->is_marked) continue;
    found->is_marked = true;
    found->unscanned = *work;
    *work = found;
  }
}

static void mark(vm *machine) {
  object *work = NULL;
  mark_values(machine->variables, MOST_NAMES, &work);
  mark_values(machine->stack, machine->stack_depth, &work);
  while (work) {
    object *live = work;
    work = live->unscanned;
    if (is_pair(machine, live)) mark_values(live->fields, 2, &work);
  }
}

static void sweep(vm *machine) {
  for (object **link = &machine->newest; *link;) {
    object *swept = *link;
    if (swept->is_marked) {
      swept->is_marked = false;
      link = &swept->older;
    } else {
      *link = swept->older;
      machine->heap_bytes -= swept->bytes;
      free(swept);
    }
  }
}

void mark_and_sweep(vm *machine) {
  mark(machine);
  sweep(machine);
  machine->live_bytes = machine->heap_bytes;
}

void collect(vm *machine) {
  mark_and_sweep(machine);
  tell_of_collection(machine);
}

object *allocate(vm *machine, size_t payload_bytes) {
  if (machine->heap_bytes >=
      2 * machine->live_bytes + LEAST_GROWTH_BETWEEN_COLLECTIONS)
    collect(machine);
  reach_safe_point(machine);
  size_t bytes = sizeof(object) + payload_bytes;
  object *made = calloc(1, bytes);
  if (!made) return NULL;
  made->older = machine->newest;
  made->bytes = bytes;
  made->site = machine->pc;
  machine->newest = made;
  machine->heap_bytes += bytes;
  machine->allocated_bytes += bytes;
  return made;
}

/* Between collections nothing is marked. */
void free_heap(vm *machine) { sweep(machine); }
