/* Work that must wait until the interpreter's state is all in the stack:
 * collections, censuses and stack samples. One flag stands for them all, so a
 * profiler adds no test to the interpreter's loop. */
#ifndef SCHEME_RUNTIME_SAFE_POINT_H
#define SCHEME_RUNTIME_SAFE_POINT_H

#include <stdatomic.h>
#include <stdbool.h>

extern atomic_bool safe_point_flag;

/* Any thread may call this. */
static inline void request_safe_point(void) {
  atomic_store(&safe_point_flag, true);
}

static inline bool safe_point_requested(void) {
  return atomic_load_explicit(&safe_point_flag, memory_order_relaxed);
}

/* Does the waiting work. Objects may move. */
void run_safe_point(void);

#endif
