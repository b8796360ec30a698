/* Reading a thread's stack as addresses of code, innermost first. Nothing here
 * allocates or locks, so a signal handler may call it. */
#ifndef HCEN_GHC_STACK_H
#define HCEN_GHC_STACK_H

#include "adapters/ghc/runtime.h"

/* Frames that stand for no code. */
enum {
  HCEN_GHC_IN_COLLECTOR = 1,
  HCEN_GHC_IN_SCHEDULER,
  HCEN_GHC_IN_FOREIGN_CALL,
  HCEN_GHC_IN_CENSUS, /* It gets no samples. */
  HCEN_GHC_IN_UNKNOWN_CALLER,
  HCEN_GHC_IN_LOST_SAMPLE,
  HCEN_GHC_PLACE_LIMIT
};

/* Set in the address at which a thread was caught, which is no frame. */
#define HCEN_GHC_IS_RUNNING (UINT64_C(1) << 63)

typedef struct hcen_ghc_stack {
  uint64_t *addresses;
  size_t count, capacity;
} hcen_ghc_stack;

static inline void hcen_ghc_push(hcen_ghc_stack *stack, uint64_t address) {
  if (stack->count < stack->capacity)
    stack->addresses[stack->count++] = address;
}

/* Call it before any of the rest. False if the program's code is not found. */
bool hcen_ghc_find_code(void);

/* Whether an address is in the code of the file that holds the runtime. */
bool hcen_ghc_is_code(uint64_t address);

/* Adds the frames of a thread that has saved its registers. */
void hcen_ghc_read_stopped(hcen_ghc_stack *stack, const StgTSO *thread);

/* Where a running thread was caught. */
typedef struct hcen_ghc_context {
  const StgTSO *thread;
  StgWord sp;               /* The register that Haskell code keeps Sp in. */
  const StgWord *c_top;     /* The C stack: its newest word, */
  const StgWord *c_haskell; /* and where that is while Haskell code runs. */
} hcen_ghc_context;

/* Whether it is in a C function that Haskell code has called. */
bool hcen_ghc_is_in_c(const hcen_ghc_context *context);

/* Adds its frames, after the code that called C if it is in C. */
void hcen_ghc_read_running(hcen_ghc_stack *stack,
                           const hcen_ghc_context *context);

#endif
