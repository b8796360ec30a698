/* The series "waste": memory that a few live bytes keep. A trace shows it each
 * slice and each object that cannot move, and so tells who holds them. */
#ifndef HCEN_GHC_WASTE_H
#define HCEN_GHC_WASTE_H

#include "adapters/ghc/runtime.h"
#include "heapcensus/monitor.h"

typedef struct hcen_ghc_waste hcen_ghc_waste;

/* NULL if the series is not due, which makes the other calls do nothing. */
hcen_ghc_waste *hcen_ghc_begin_waste(const hcen_frames *frames,
                                     uint64_t live_bytes);

/* Whether closures of this table are a ByteString or a Text. */
bool hcen_ghc_is_slice(const StgInfoTable *table);

/* In the trace's `visit`, once for each closure, before its children are named.
 * The second is for one in a pinned or large block. */
void hcen_ghc_weigh_slice(hcen_ghc_waste *waste, hcen_trace *trace,
                          const StgClosure *slice);
void hcen_ghc_weigh_unmoving(hcen_ghc_waste *waste, hcen_trace *trace,
                             const StgClosure *closure);

/* Before the trace ends: adds the rows, and frees what was gathered. */
void hcen_ghc_end_waste(hcen_ghc_waste *waste);

#endif
