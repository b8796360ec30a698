/* What one write added and removed. The old and the new value are walked
 * together, and the walk stops at whatever both reach and at any other cell. */
#ifndef HCEN_GHC_CHANGE_H
#define HCEN_GHC_CHANGE_H

#include "adapters/ghc/provenance/sites.h"

enum { HCEN_GHC_MOST_INSERTS = 4, HCEN_GHC_MOST_GROWTHS = 8 };

typedef struct hcen_ghc_write {
  /* The second of each is for a channel, whose end points to a further cell. */
  const StgClosure *before[2], *after[2];
  /* The pure containers that were made on the way, and by which lines. */
  struct {
    hcen_ghc_site *site;
    const StgClosure *result;
  } inserts[HCEN_GHC_MOST_INSERTS];
  size_t insert_count;
} hcen_ghc_write;

/* The change in one field of a record that both values have, or in the rest. */
typedef struct hcen_ghc_growth {
  hcen_ghc_site *field; /* NULL for the rest. */
  const struct hcen_ghc_growth *outer;
  uint64_t added_bytes, removed_bytes;
  /* Of the added closures, the one most likely to live as long as the entry
   * that was added does, and the line that inserted it if that is known. */
  const StgClosure *witness;
  hcen_ghc_site *inserter;
  unsigned witness_rank;
  /* If the value is a container: its top, and a deep node of its own that the
   * write left as it was. */
  const StgInfoTable *top;
  const StgClosure *kept_node;
} hcen_ghc_growth;

typedef struct hcen_ghc_change {
  hcen_ghc_growth growths[HCEN_GHC_MOST_GROWTHS];
  size_t count; /* Zero if the values differ too much to be compared. */
  size_t closures_read;
} hcen_ghc_change;

/* One thread at a time may call this, from a probe. */
void hcen_ghc_measure_change(const hcen_ghc_write *write,
                             hcen_ghc_change *change);

/* Whether both tables are of constructors that one module declares. Call it as
 * the above, or while the program is stopped. */
bool hcen_ghc_are_akin(const StgInfoTable *a, const StgInfoTable *b);

#endif
