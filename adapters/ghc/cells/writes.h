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

/* Whether this could be the top of a container that a write has marked. */
bool hcen_ghc_may_be_named_container(const StgInfoTable *table);

/* A cell, a field of the record in it, or with no cell, what an insert names.
 */
typedef struct hcen_ghc_mark {
  const hcen_ghc_cell_name *cell;
  hcen_ghc_site *site;
} hcen_ghc_mark;

/* Where a sampled write saw this node of a container. Zero if none did. */
hcen_ghc_mark hcen_ghc_mark_of(const StgClosure *node);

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
