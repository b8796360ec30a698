#include "lib/count/crossings.h"

#include <string.h>

enum {
  /* More would spill from the processor's caches. */
  MOST_CROSSINGS = 1 << 17,
  /* With its share of the map's index, while that is being rebuilt. */
  BYTES_PER_CROSSING = 64,
  MOST_HALVINGS = 30,
  HEADS_PER_ITEM = 4
};

void hcen_crossings_init(hcen_crossings *crossings, hcen_budget *budget) {
  crossings->all = hcen_map_make(budget, 2, 0);
  crossings->most = MOST_CROSSINGS;
  while (budget->limit &&
         crossings->most * BYTES_PER_CROSSING > budget->limit / 2) {
    crossings->most /= 2;
  }
}

void hcen_crossings_free(hcen_crossings *crossings) {
  hcen_budget_give(crossings->all.budget, crossings->shares,
                   crossings->share_capacity, sizeof *crossings->shares);
  hcen_map_free(&crossings->all);
}

/* Objects lie at even distances, so the hash needs a second round. */
static bool is_sampled(uint64_t object, hcen_crossing_share share) {
  uint64_t hash = hcen_address_hash(object);
  hash = hcen_address_hash(hash ^ hash >> 32) >> 32;
  return (hash & ((UINT64_C(1) << share.halvings) - 1)) == 0;
}

static hcen_crossing_share *share_of(const hcen_crossings *crossings,
                                     uint64_t holder) {
  return &crossings->shares[hcen_chain_number((hcen_chain)holder)];
}

static void keep_crossing(hcen_crossings *crossings, hcen_crossing crossing) {
  hcen_crossing_share *share = share_of(crossings, crossing.holder);
  if (!is_sampled(crossing.object, *share)) return;
  size_t before = crossings->all.count;
  if (!hcen_map_intern(&crossings->all,
                       (uint64_t[]){crossing.object, crossing.holder})) {
    crossings->lost = true;
  }
  share->count += (uint32_t)(crossings->all.count - before);
}

/* How many each holder may keep, so that half of the room comes free. Zero if
 * that would leave them too few. */
static size_t fair_share(const hcen_crossings *crossings) {
  enum { FEWEST = 8 };
  for (size_t quota = crossings->most / 2; quota >= FEWEST; quota /= 2) {
    size_t kept = 0;
    for (size_t i = 0; i < crossings->share_capacity; i++) {
      size_t count = crossings->shares[i].count;
      kept += count < quota ? count : quota;
    }
    if (kept <= crossings->most / 2) return quota;
  }
  return 0;
}

static bool thin_crossings(hcen_crossings *crossings) {
  size_t quota = fair_share(crossings);
  if (!quota) return false;
  for (size_t i = 0; i < crossings->share_capacity; i++) {
    hcen_crossing_share *share = &crossings->shares[i];
    for (; share->count > quota && share->halvings < MOST_HALVINGS;
         share->count /= 2) {
      share->halvings++;
    }
    share->count = 0;
  }
  /* The entries stay where they are, and are added again from the first. */
  size_t count = crossings->all.count;
  hcen_map_clear(&crossings->all);
  for (size_t i = 0; i < count; i++) {
    keep_crossing(crossings, *hcen_crossing_at(crossings, i));
  }
  crossings->thinned = true;
  return true;
}

static bool make_share(hcen_crossings *crossings, hcen_chain holder) {
  while (hcen_chain_number(holder) >= crossings->share_capacity) {
    hcen_crossing_share *shares =
        hcen_budget_double(crossings->all.budget, crossings->shares,
                           &crossings->share_capacity, sizeof *shares);
    if (!shares) return false;
    crossings->shares = shares;
  }
  return true;
}

void hcen_crossings_add(hcen_crossings *crossings, const void *object,
                        hcen_chain holder) {
  if (!make_share(crossings, holder) ||
      (crossings->all.count >= crossings->most &&
       (crossings->lost || !thin_crossings(crossings)))) {
    crossings->lost = true;
    return;
  }
  keep_crossing(crossings, (hcen_crossing){(uintptr_t)object, holder});
}

bool hcen_address_index_build(hcen_address_index *index, hcen_budget *budget,
                              const void *items, size_t count,
                              size_t item_size) {
  index->shift = 63;
  for (index->head_count = 2; index->head_count < HEADS_PER_ITEM * count;
       index->head_count *= 2) {
    index->shift--;
  }
  size_t needed = index->head_count + count;
  if (needed > index->capacity) {
    hcen_address_index_free(index, budget);
    index->words = hcen_budget_take(budget, needed, sizeof *index->words);
    if (!index->words) return false;
    index->capacity = needed;
  } else {
    memset(index->words, 0, index->head_count * sizeof *index->words);
  }
  for (size_t i = 0; i < count; i++) {
    uint64_t address;
    memcpy(&address, (const char *)items + i * item_size, sizeof address);
    uint32_t *head = &index->words[hcen_address_hash(address) >> index->shift];
    index->words[index->head_count + i] = *head;
    *head = (uint32_t)i + 1;
  }
  return true;
}

void hcen_address_index_free(hcen_address_index *index, hcen_budget *budget) {
  hcen_budget_give(budget, index->words, index->capacity, sizeof *index->words);
  index->words = NULL;
  index->capacity = 0;
}
