/* The names that labelThread gives. */
#ifndef HCEN_GHC_LABELS_H
#define HCEN_GHC_LABELS_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/monitor.h"

typedef struct hcen_ghc_label_text {
  char text[64]; /* Empty if there is none; a longer one is cut. */
} hcen_ghc_label_text;

/* Before GHC 9.6 the runtime keeps no label, so we do, from this call on. */
void hcen_ghc_keep_labels(hcen_monitor *monitor);

/* What a profile may hold of a label, which may have been made from a user's
 * data: all of a constant, or else its constant start and "*". Call it with the
 * recorder locked, or in a snapshot. */
hcen_ghc_label_text hcen_ghc_shown_label(hcen_ghc_label_text label);

/* Safe in a signal handler. `thread` may be NULL. */
hcen_ghc_label_text hcen_ghc_label_of(const StgTSO *thread);

/* The thread has ended. */
void hcen_ghc_drop_label(const StgTSO *thread);

#endif
