#include "adapters/ghc/memory/free_space.h"

#include <sys/mman.h>

#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/runtime.h"

/* Advice on part of a huge page would split it. */
static const uintptr_t HUGE_PAGE = 2 << 20;

static void advise(hcen_block run, void *advice) {
  uintptr_t start = (uintptr_t)run.start + -(uintptr_t)run.start % HUGE_PAGE;
  uintptr_t end = (uintptr_t)run.end - (uintptr_t)run.end % HUGE_PAGE;
  if (start < end) madvise((void *)start, end - start, *(int *)advice);
}

void hcen_ghc_keep_free_space_from_clones(void *context, bool keep) {
  (void)context;
  int advice = keep ? MADV_DONTFORK : MADV_DOFORK;
  hcen_ghc_each_free_megablock_run(advise, &advice);
}
