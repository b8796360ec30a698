/* Chains of holders, interned as (parent, identity) and kept short. */
#ifndef HCEN_COUNT_CHAINS_H
#define HCEN_COUNT_CHAINS_H

#include "lib/count/map.h"

/* A chain's number is above its parent's. Zero is the empty chain. */
typedef uint32_t hcen_chain;

typedef struct hcen_chains {
  hcen_map links;
  unsigned limit;
  bool overflowed; /* Some chain was left shorter for lack of room. */
} hcen_chains;

hcen_chains hcen_chains_make(hcen_budget *budget, unsigned limit);

/* The chain of the objects that `holder` holds, when `chain` holds `holder`.
 * A holder that is already in the chain ends it there, which folds lists,
 * trees and cycles. At the limit, the nearest holder is replaced. */
hcen_chain hcen_chains_extend(hcen_chains *chains, hcen_chain chain,
                              uint64_t holder);

hcen_chain hcen_chains_parent(const hcen_chains *chains, hcen_chain chain);
uint64_t hcen_chains_holder(const hcen_chains *chains, hcen_chain chain);

#endif
