/* Work that must wait until the interpreter's state is all in the stack:
 * collections, censuses and stack samples. One request stands for them all.
 *
 * What allocates tests a flag. Calls and returns test nothing: a request
 * diverts them in the table by which the interpreter dispatches. A test there
 * would cost more than the samples do, as some processors run a branch more
 * slowly once it has been taken. */
#ifndef SCHEME_RUNTIME_SAFE_POINT_H
#define SCHEME_RUNTIME_SAFE_POINT_H

#include <stdatomic.h>
#include <stdbool.h>

#include "examples/scheme/runtime/code.h"

extern atomic_bool safe_point_flag;
extern _Atomic(const void *) dispatch_table[OPCODES];

/* Takes the interpreter's labels: one for each opcode, and one that leads to
 * run_safe_point. It must first be called before any other thread starts. */
void use_handlers(const void *const *handlers, const void *stop);

static inline const void *handler_for(opcode op) {
  return atomic_load_explicit(&dispatch_table[op], memory_order_relaxed);
}

/* Any thread may call this. */
void request_safe_point(void);

static inline bool safe_point_requested(void) {
  return atomic_load_explicit(&safe_point_flag, memory_order_relaxed);
}

/* Does the waiting work. Objects may move. */
void run_safe_point(void);

#endif
