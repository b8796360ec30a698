/* The series "writes": which lines add to each holder, and how much of what
 * each has added is still alive. All of it is scaled up from samples. */
#ifndef HCEN_GHC_WRITES_H
#define HCEN_GHC_WRITES_H

#include "adapters/ghc/cells/cells.h"
#include "adapters/ghc/cells/change.h"

/* Measures a write that stands for all those since the site's last sample, and
 * sets its countdown. `cell` is NULL for a pure container. One thread at a time
 * may call this, from a probe. */
void hcen_ghc_sample_write(hcen_ghc_site *site, const StgClosure *cell,
                           const hcen_ghc_write *write);

/* ---- In a trace ---- */

/* Whether this could be the top of a container that an insert has named. */
bool hcen_ghc_may_be_named_container(const StgInfoTable *table);

/* The insert that is known to have kept this node in its container, or NULL. */
hcen_ghc_site *hcen_ghc_inserter_of(const StgClosure *node);

enum {
  HCEN_GHC_ADDED_BYTES,
  HCEN_GHC_REMOVED_BYTES,
  HCEN_GHC_WRITE_COUNT,
  HCEN_GHC_KEPT_BYTES,
  HCEN_GHC_WRITE_VALUES
};

hcen_series *hcen_ghc_declare_writes(hcen_recorder *recorder,
                                     hcen_domain *domain);

/* Once the trace has reached all that is alive. `cells` is from
 * hcen_ghc_intern_cells. */
void hcen_ghc_add_writes(hcen_recorder *recorder, hcen_census *census,
                         hcen_trace *trace, const hcen_ghc_cell_name *cells);

#endif
