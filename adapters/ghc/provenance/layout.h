/* Facts about closures that both the trace and the probes need. */
#ifndef HCEN_GHC_LAYOUT_H
#define HCEN_GHC_LAYOUT_H

#include "adapters/ghc/runtime.h"
#include "adapters/ghc/sampling/offsets.h"

/* Of the capability that this thread holds, as in a probe or a collection. */
static inline const StgRegTable *hcen_ghc_own_registers(void) {
  return hcen_ghc_registers(rts_unsafeGetMyCapability());
}

/* "unit:Module.Name", or NULL for a closure that is no constructor. */
static inline const char *hcen_ghc_constructor_name(const StgInfoTable *table) {
  if (table->type < CONSTR || table->type > CONSTR_NOCAF) return NULL;
  return GET_CON_DESC(itbl_to_con_itbl(table));
}

static inline size_t hcen_ghc_hash_address(const void *address) {
  return (size_t)((uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static inline const StgTRecHeader *hcen_ghc_no_transaction(void) {
  return (const void *)&stg_NO_TREC_closure;
}

static inline const StgTRecChunk *hcen_ghc_end_of_log(void) {
  return (const void *)&stg_END_STM_CHUNK_LIST_closure;
}

/* An entry's size depends on the runtime's way, which the headers do not know.
 * It starts with three pointers either way. */
static inline const TRecEntry *hcen_ghc_log_entry(const StgTRecChunk *chunk,
                                                  size_t place) {
  size_t words = heap_view_closureSize((StgClosure *)chunk) -
                 offsetof(StgTRecChunk, entries) / sizeof(StgWord);
  return (const void *)((const StgWord *)chunk->entries +
                        place * (words / TREC_CHUNK_NUM_ENTRIES));
}

#endif
