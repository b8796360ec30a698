#include "lib/count/chains.h"

enum { LINK_PARENT, LINK_HOLDER, LINK_WORDS };

hcen_chains hcen_chains_make(hcen_budget *budget, unsigned limit) {
  return (hcen_chains){.links = hcen_map_make(budget, LINK_WORDS, 0),
                       .limit = limit};
}

hcen_chain hcen_chains_parent(const hcen_chains *chains, hcen_chain chain) {
  return (hcen_chain)hcen_map_entry(&chains->links, chain - 1)[LINK_PARENT];
}

uint64_t hcen_chains_holder(const hcen_chains *chains, hcen_chain chain) {
  return hcen_map_entry(&chains->links, chain - 1)[LINK_HOLDER];
}

hcen_chain hcen_chains_extend(hcen_chains *chains, hcen_chain chain,
                              uint64_t holder) {
  unsigned length = 0;
  for (hcen_chain at = chain; at; at = hcen_chains_parent(chains, at)) {
    if (hcen_chains_holder(chains, at) == holder) return at;
    length++;
  }
  hcen_chain parent = chain;
  if (length >= chains->limit) {
    if (length <= 1) return chain; /* The root is never replaced. */
    parent = hcen_chains_parent(chains, chain);
  }
  const uint64_t *link =
      hcen_map_intern(&chains->links, (uint64_t[]){parent, holder});
  if (link) return (hcen_chain)hcen_map_number(&chains->links, link) + 1;
  chains->overflowed = true;
  return chain;
}
