#include "adapters/ghc/attach/api.h"

#include <string.h>

#include "adapters/ghc/provenance/ipe.h"

hcen_ghc_actions hcen_ghc_recording;

void hcen_ghc_census(void) {
  if (hcen_ghc_recording.census) hcen_ghc_recording.census();
}

void hcen_ghc_marker(const char *text) {
  if (hcen_ghc_recording.marker) hcen_ghc_recording.marker(text);
}

/* An evaluated thunk points to its value until the next collection. */
static const StgClosure *follow_indirections(const StgClosure *closure) {
  for (;;) {
    closure = UNTAG_CONST_CLOSURE(closure);
    unsigned type = get_itbl(closure)->type;
    if (type != IND && type != IND_STATIC && type != BLACKHOLE) return closure;
    closure = ((const StgInd *)closure)->indirectee;
  }
}

int hcen_ghc_where_from(StgStablePtr value, const char **fields) {
  const StgClosure *closure =
      follow_indirections((const StgClosure *)deRefStablePtr(value));
  hcen_ghc_ipe entry;
  hcen_lookup answer =
      hcen_ghc_find_ipe((uintptr_t)closure->header.info, &entry);
  if (answer == HCEN_FOUND) {
    const char *found[] = {entry.table,  entry.type, entry.label,
                           entry.module, entry.file, entry.span};
    memcpy(fields, found, sizeof found);
  }
  return (int)answer;
}
