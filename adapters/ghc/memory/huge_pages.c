#include "adapters/ghc/memory/huge_pages.h"

#include <sys/mman.h>

#include "adapters/ghc/attach/wrap.h"
#include "adapters/ghc/runtime.h"

static const uintptr_t HUGE_PAGE = 2 << 20;

/* The addresses that the runtime has reserved for its heap. Only some
 * versions' headers declare them. */
extern struct {
  char *begin, *end;
} reserved __asm__("mblock_address_space") __attribute__((weak));

static bool wanted;

/* The runtime's lock on its storage guards these. The memory between them is
 * committed, and the runtime has not yet asked for it. */
static char *asked_until, *committed_until;

void hcen_ghc_use_huge_pages(void) { wanted = true; }

/* A megablock is half a huge page, and is touched before the next is asked for.
 * So at the top of the heap, where nothing is in use, we commit ahead. */
WRAPPED(void, osCommitMemory, void *address, W_ bytes) {
  if (!wanted) {
    REAL(osCommitMemory)(address, bytes);
    return;
  }
  char *start = address, *end = start + bytes;
  if (end > asked_until) {
    if (start == asked_until) start = committed_until;
    asked_until = end;
    if (end < reserved.end) end += -(uintptr_t)end % HUGE_PAGE;
    committed_until = end;
  }
  if (start >= end) return;
  REAL(osCommitMemory)(start, (W_)(end - start));
  madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}
