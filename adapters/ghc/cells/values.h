/* Reading closures from a probe, while other threads run. None moves or is
 * freed before the probe returns, but a thunk may be updated at any moment. */
#ifndef HCEN_GHC_VALUES_H
#define HCEN_GHC_VALUES_H

#include "adapters/ghc/provenance/layout.h"

/* A closure as it was at one moment. A cell shows no children. */
typedef struct hcen_ghc_value {
  const StgClosure *closure;
  const StgInfoTable *table;
  StgClosure *const *children;
  size_t child_count;
} hcen_ghc_value;

/* Looks through evaluated thunks and selectors. False for what the collector
 * does not manage, such as a constant. */
bool hcen_ghc_read_value(const StgClosure *pointer, hcen_ghc_value *value);

uint64_t hcen_ghc_value_bytes(const hcen_ghc_value *value);

/* An IORef, MVar, TVar or mutable array. */
bool hcen_ghc_is_cell(unsigned type);

/* What a cell holds for the running thread, which in a transaction may not be
 * what others see. NULL if it is empty or cannot be told. */
const StgClosure *hcen_ghc_contents(const StgClosure *cell);

/* The cell that a value is, or is a box around; or NULL. */
const StgClosure *hcen_ghc_cell_in(const StgClosure *pointer);

enum { HCEN_GHC_MOST_PARTS = 192 };

typedef struct hcen_ghc_parts {
  hcen_ghc_value all[HCEN_GHC_MOST_PARTS];
  size_t count;
} hcen_ghc_parts;

/* Lists a value and what it leads to, the nearest first. */
void hcen_ghc_list_parts(const StgClosure *whole, hcen_ghc_parts *parts);

#endif
