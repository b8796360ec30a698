/* Chains of holders, interned as (parent, link) and kept short. */
#ifndef HCEN_COUNT_CHAINS_H
#define HCEN_COUNT_CHAINS_H

#include "lib/count/map.h"

/* A number, which is above its parent's and zero for the empty chain, under the
 * HCEN_GAP_ flags of the last link. Those mark the chain only once it is used,
 * so that a step to nowhere leaves no mark. */
typedef uint32_t hcen_chain;

enum {
  HCEN_CHAIN_GAP_SHIFT = 28,
  HCEN_RECENT_STEP_BITS = 10,
  HCEN_COUNTED_LENGTHS = 32
};

typedef struct hcen_chain_rules {
  unsigned limit;
  uint64_t rest;      /* As in hcen_trace_config. */
  uint64_t missing;   /* A link that stands for a name that was lost. */
  bool has_one_chain; /* No link makes any difference. */
  /* A field of a link's provenance, or "" if that is not known. */
  const char *(*field)(const void *context, uint64_t link, const char *key);
  const void *context;
} hcen_chain_rules;

typedef struct hcen_chain_link {
  uint64_t parent, identity; /* The key of an entry in `links`. */
  uint64_t length;
  uint64_t rank; /* Of its role: a lower one reads better. */
  uint64_t gaps;
  uint64_t path; /* For the caller. */
} hcen_chain_link;

typedef struct hcen_chain_step {
  uint64_t link;
  hcen_chain from, to;
} hcen_chain_step;

typedef struct hcen_chains {
  hcen_chain_rules rules;
  hcen_map links;
  bool overflowed; /* Some chain was left shorter for lack of room. */
  uint32_t count_by_length[HCEN_COUNTED_LENGTHS];
  hcen_chain_step recent[1 << HCEN_RECENT_STEP_BITS];
} hcen_chains;

/* `chains` must be zeroed. */
void hcen_chains_init(hcen_chains *chains, hcen_budget *budget,
                      const hcen_chain_rules *rules);

static inline uint32_t hcen_chain_number(hcen_chain chain) {
  return chain & ((UINT32_C(1) << HCEN_CHAIN_GAP_SHIFT) - 1);
}

/* The last link of a chain that is not empty. It moves when one is added. */
static inline hcen_chain_link *hcen_chains_last(const hcen_chains *chains,
                                                hcen_chain chain) {
  return (hcen_chain_link *)chains->links.entries +
         (hcen_chain_number(chain) - 1);
}

hcen_chain hcen_chains_work_out(hcen_chains *chains, hcen_chain chain,
                                uint64_t link);

/* The chain of what `link` holds, when `chain` holds `link`. A link that is
 * already in the chain ends it there, which folds lists, trees and cycles. */
static HCEN_ALWAYS_INLINE hcen_chain hcen_chains_extend(hcen_chains *chains,
                                                        hcen_chain chain,
                                                        uint64_t link) {
  hcen_chain_step *step =
      &chains->recent[(link + chain) * HCEN_GOLDEN_MULTIPLIER >>
                      (64 - HCEN_RECENT_STEP_BITS)];
  if (HCEN_UNLIKELY(step->link != link || step->from != chain || !step->to)) {
    *step = (hcen_chain_step){link, chain,
                              hcen_chains_work_out(chains, chain, link)};
  }
  return step->to;
}

/* Makes the chain's gaps lasting. */
void hcen_chains_use(hcen_chains *chains, hcen_chain chain);

/* The longest chain that both begin with. */
hcen_chain hcen_chains_meet(const hcen_chains *chains, hcen_chain a,
                            hcen_chain b);

/* Whether `a` is the better name for an object that both reach. The answer
 * depends on the links alone, and not on the order in which they were found. */
bool hcen_chains_prefer(const hcen_chains *chains, hcen_chain a, hcen_chain b);

#endif
