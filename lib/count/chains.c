#include "lib/count/chains.h"

#include <string.h>

/* The roles that make a link a name, which outlives others at the limit. */
static const char *const naming_roles[] = {"field", "key", "variable", "cell",
                                           "thread"};
enum { RANK_OF_KEY = 1, RANK_OF_OTHERS = HCEN_COUNT_OF(naming_roles) };

/* Where chains end in a `rest`, each length has its own share, so that deep
 * data cannot crowd out short chains. */
enum { MOST_CHAINS_OF_A_LENGTH = 16384 };

void hcen_chains_init(hcen_chains *chains, hcen_budget *budget,
                      const hcen_chain_rules *rules) {
  chains->rules = *rules;
  chains->links =
      hcen_map_make(budget, 2, sizeof(hcen_chain_link) / sizeof(uint64_t) - 2);
}

static const char *link_field(const hcen_chains *chains, uint64_t link,
                              const char *key) {
  return chains->rules.field(chains->rules.context, link, key);
}

static uint64_t link_rank(const hcen_chains *chains, uint64_t link) {
  const char *role = link_field(chains, link, "role");
  uint64_t rank = 0;
  while (rank < RANK_OF_OTHERS && strcmp(role, naming_roles[rank]) != 0) rank++;
  return rank;
}

static hcen_chain chain_parent(const hcen_chains *chains, hcen_chain chain) {
  return (hcen_chain)hcen_chains_last(chains, chain)->parent;
}

static uint64_t chain_length(const hcen_chains *chains, hcen_chain chain) {
  return hcen_chain_number(chain) ? hcen_chains_last(chains, chain)->length : 0;
}

static hcen_chain with_gap(hcen_chain chain, unsigned gap) {
  return chain | (hcen_chain)gap << HCEN_CHAIN_GAP_SHIFT;
}

void hcen_chains_use(hcen_chains *chains, hcen_chain chain) {
  if (hcen_chain_number(chain)) {
    hcen_chains_last(chains, chain)->gaps |= chain >> HCEN_CHAIN_GAP_SHIFT;
  }
}

static uint32_t *count_of_length(hcen_chains *chains, uint64_t length) {
  return &chains->count_by_length[length % HCEN_COUNTED_LENGTHS];
}

static hcen_chain append_link(hcen_chains *chains, hcen_chain parent,
                              uint64_t link) {
  hcen_chain_link *added = (hcen_chain_link *)hcen_map_intern(
      &chains->links, (uint64_t[]){hcen_chain_number(parent), link});
  if (!added) {
    chains->overflowed = true;
    return with_gap(parent, HCEN_GAP_AFTER);
  }
  if (!added->length) {
    added->length = chain_length(chains, parent) + 1;
    added->rank = link_rank(chains, link);
    ++*count_of_length(chains, added->length);
  }
  hcen_chains_use(chains, parent);
  return (hcen_chain)hcen_map_number(&chains->links, (uint64_t *)added) + 1;
}

/* The part of `chain` that ends in `link`, or zero. Keys may repeat, as a table
 * of tables is no cycle. */
static hcen_chain find_repeat(const hcen_chains *chains, hcen_chain chain,
                              uint64_t link) {
  for (hcen_chain at = hcen_chain_number(chain); at;
       at = chain_parent(chains, at)) {
    const hcen_chain_link *last = hcen_chains_last(chains, at);
    if (last->identity == link && last->rank != RANK_OF_KEY) return at;
  }
  return 0;
}

static hcen_chain extend_or_rest(hcen_chains *chains, hcen_chain chain,
                                 uint64_t link) {
  uint64_t rest = chains->rules.rest;
  const hcen_chain_link *last = hcen_chains_last(chains, chain);
  if (last->identity == rest) return chain;
  bool has_room =
      *count_of_length(chains, last->length + 1) < MOST_CHAINS_OF_A_LENGTH ||
      hcen_map_find(&chains->links,
                    (uint64_t[]){hcen_chain_number(chain), link}, 2);
  bool ends = !has_room || last->length >= chains->rules.limit ||
              find_repeat(chains, chain, link);
  return append_link(chains, chain, ends ? rest : link);
}

/* `chain` without its link `victim`, and then `link`. */
static hcen_chain replace_link(hcen_chains *chains, hcen_chain chain,
                               hcen_chain victim, uint64_t link) {
  uint64_t length = chain_length(chains, chain);
  hcen_chain rebuilt = chain_parent(chains, victim);
  unsigned gap = HCEN_GAP_BEFORE;
  for (uint64_t next = chain_length(chains, victim) + 1; next <= length;
       next++) {
    hcen_chain at = chain;
    while (chain_length(chains, at) > next) at = chain_parent(chains, at);
    hcen_chain_link kept = *hcen_chains_last(chains, at);
    rebuilt = with_gap(append_link(chains, rebuilt, kept.identity),
                       gap | (unsigned)kept.gaps);
    gap = 0;
  }
  return with_gap(append_link(chains, rebuilt, link), gap);
}

/* The nearest link that is no name makes way, or else the last does, for a
 * name. The root never does. */
static hcen_chain extend_at_limit(hcen_chains *chains, hcen_chain chain,
                                  uint64_t link) {
  hcen_chain victim = chain;
  while (chain_length(chains, victim) > 1 &&
         hcen_chains_last(chains, victim)->rank != RANK_OF_OTHERS) {
    victim = chain_parent(chains, victim);
  }
  if (chain_length(chains, victim) == 1) {
    if (victim == chain || link_rank(chains, link) == RANK_OF_OTHERS) {
      return with_gap(chain, HCEN_GAP_AFTER);
    }
    victim = chain;
  }
  hcen_chains_use(chains, chain);
  return replace_link(chains, chain, victim, link);
}

hcen_chain hcen_chains_work_out(hcen_chains *chains, hcen_chain chain,
                                uint64_t link) {
  if (chains->rules.has_one_chain) return 1;
  if (!hcen_chain_number(chain)) {
    /* What lies below a root that found no room must not pass for a root. */
    return chain ? chain : append_link(chains, 0, link);
  }
  if (link == chains->rules.missing) {
    chains->overflowed = true;
    return with_gap(chain, HCEN_GAP_AFTER);
  }
  if (chains->rules.rest) return extend_or_rest(chains, chain, link);
  hcen_chain repeat = find_repeat(chains, chain, link);
  if (repeat == hcen_chain_number(chain)) {
    return with_gap(chain, HCEN_GAP_REPEATS);
  }
  if (repeat) return with_gap(repeat, HCEN_GAP_AFTER);
  return chain_length(chains, chain) < chains->rules.limit
             ? append_link(chains, chain, link)
             : extend_at_limit(chains, chain, link);
}

hcen_chain hcen_chains_meet(const hcen_chains *chains, hcen_chain a,
                            hcen_chain b) {
  a = hcen_chain_number(a);
  b = hcen_chain_number(b);
  while (a != b) {
    if (a > b) {
      a = chain_parent(chains, a);
    } else {
      b = chain_parent(chains, b);
    }
  }
  return a;
}

static bool is_whole(const hcen_chains *chains, hcen_chain chain) {
  return chain == hcen_chain_number(chain) && chain &&
         (!chains->rules.rest ||
          hcen_chains_last(chains, chain)->identity != chains->rules.rest);
}

static bool is_users(const hcen_chains *chains, uint64_t link) {
  return strcmp(link_field(chains, link, "origin"), "user") == 0;
}

static bool prefer_link(const hcen_chains *chains, uint64_t a, uint64_t b) {
  if (is_users(chains, a) != is_users(chains, b)) return is_users(chains, a);
  int order =
      strcmp(link_field(chains, a, "name"), link_field(chains, b, "name"));
  return order ? order < 0 : a < b;
}

bool hcen_chains_prefer(const hcen_chains *chains, hcen_chain a, hcen_chain b) {
  if (a == b) return false;
  if (is_whole(chains, a) != is_whole(chains, b)) return is_whole(chains, a);
  if (hcen_chain_number(a) == hcen_chain_number(b)) return a < b;
  if (chain_length(chains, a) != chain_length(chains, b)) {
    return chain_length(chains, a) < chain_length(chains, b);
  }
  const hcen_chain_link *first = hcen_chains_last(chains, a);
  const hcen_chain_link *second = hcen_chains_last(chains, b);
  if (first->rank != second->rank) return first->rank < second->rank;
  while (first->parent != second->parent) {
    first = hcen_chains_last(chains, (hcen_chain)first->parent);
    second = hcen_chains_last(chains, (hcen_chain)second->parent);
  }
  return prefer_link(chains, first->identity, second->identity);
}
