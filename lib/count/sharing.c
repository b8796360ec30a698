#include "lib/count/sharing.h"

/* How a holder stands to the company that it joins. */
enum {
  STANDING_UNKNOWN,
  STANDING_NEW,
  STANDING_DEEPER, /* It reaches this already, but entered at another chain. */
  STANDING_SAME
};

/* A longer search could take quadratic time. Missing a holder there only counts
 * its bytes twice. */
enum { LONGEST_SEARCH = 64 };

enum { FILTER_BITS_PER_CROSSING = 16, LEAST_FILTER_BITS = 4096 };

void hcen_sharing_init(hcen_sharing *sharing, hcen_budget *budget,
                       hcen_chains *chains) {
  sharing->chains = chains;
  hcen_crossings_init(&sharing->crossings, budget);
  sharing->companies =
      hcen_map_make(budget, HCEN_COMPANY_STANDING,
                    HCEN_COMPANY_WORDS - HCEN_COMPANY_STANDING);
  sharing->rows = hcen_map_make(budget, HCEN_SHARED_BYTES,
                                HCEN_SHARED_WORDS - HCEN_SHARED_BYTES);
}

static size_t filter_words(const hcen_sharing *sharing) {
  return (size_t)(UINT64_MAX >> sharing->filter_shift) / 64 + 1;
}

void hcen_sharing_free(hcen_sharing *sharing) {
  hcen_budget_give(sharing->rows.budget, sharing->filter, filter_words(sharing),
                   sizeof *sharing->filter);
  hcen_address_index_free(&sharing->index, sharing->rows.budget);
  hcen_crossings_free(&sharing->crossings);
  hcen_map_free(&sharing->companies);
  hcen_map_free(&sharing->rows);
}

static bool build_filter(hcen_sharing *sharing) {
  const hcen_map *all = &sharing->crossings.all;
  size_t wanted = LEAST_FILTER_BITS + all->count * FILTER_BITS_PER_CROSSING;
  sharing->filter_shift = 63;
  while (filter_words(sharing) * 64 < wanted) sharing->filter_shift--;
  sharing->filter = hcen_budget_take(all->budget, filter_words(sharing),
                                     sizeof *sharing->filter);
  for (size_t i = 0; sharing->filter && i < all->count; i++) {
    uint64_t bits = 0;
    uint64_t *word = hcen_sharing_filter_word(
        sharing, hcen_crossing_at(&sharing->crossings, i)->object, &bits);
    *word |= bits;
  }
  return sharing->filter != NULL;
}

bool hcen_sharing_prepare(hcen_sharing *sharing) {
  hcen_crossings *crossings = &sharing->crossings;
  const hcen_map *all = &crossings->all;
  if (all->count == 0) return false;
  bool built =
      hcen_address_index_build(&sharing->index, all->budget, all->entries,
                               all->count, sizeof(hcen_crossing)) &&
      (sharing->filter || build_filter(sharing));
  if (!built) crossings->lost = true;
  sharing->unjoined =
      crossings->thinned || crossings->lost ? SIZE_MAX : all->count;
  return built;
}

static uint64_t find_standing(const hcen_sharing *sharing, uint64_t company,
                              uint64_t chains) {
  uint64_t standing = STANDING_NEW;
  for (int left = LONGEST_SEARCH; company && left > 0; left--) {
    const uint64_t *entry =
        hcen_map_entry(&sharing->companies, (size_t)company - 1);
    if (entry[HCEN_COMPANY_CHAINS] == chains) return STANDING_SAME;
    if (entry[HCEN_COMPANY_CHAINS] >> 32 == chains >> 32) {
      standing = STANDING_DEEPER;
    }
    company = entry[HCEN_COMPANY_OUTER];
  }
  return standing;
}

/* An object that its further holders are joining. */
typedef struct joining {
  hcen_chain owner;
  hcen_company inherited, company;
} joining;

/* The holders of one object differ, unless only in their gaps. So a search for
 * one can mostly pass over those that have just joined. */
static hcen_company start_of_search(hcen_sharing *sharing,
                                    const joining *object, hcen_chain holder) {
  hcen_crossing_share *share =
      &sharing->crossings.shares[hcen_chain_number(holder)];
  bool is_repeat = share->last_joining == sharing->joinings;
  share->last_joining = sharing->joinings;
  return is_repeat ? object->company : object->inherited;
}

static void add_holder(hcen_sharing *sharing, joining *object,
                       hcen_chain holder, bool is_farthest) {
  hcen_company searched = start_of_search(sharing, object, holder);
  uint64_t chains = (uint64_t)hcen_chain_number(holder) << 32 | object->owner;
  uint64_t *entry = hcen_map_intern(
      &sharing->companies, (uint64_t[]){object->company, chains, is_farthest});
  if (!entry) {
    sharing->crossings.lost = true;
    return;
  }
  if (entry[HCEN_COMPANY_STANDING] == STANDING_UNKNOWN) {
    entry[HCEN_COMPANY_STANDING] = find_standing(sharing, searched, chains);
  }
  hcen_chains_use(sharing->chains, holder);
  entry[HCEN_COMPANY_REFERENCES]++;
  if (entry[HCEN_COMPANY_STANDING] != STANDING_SAME) {
    object->company =
        (hcen_company)hcen_map_number(&sharing->companies, entry) + 1;
  }
}

hcen_company hcen_sharing_join(hcen_sharing *sharing, hcen_company company,
                               const void *object, hcen_chain owner) {
  const hcen_chains *chains = sharing->chains;
  owner = hcen_chain_number(owner);
  joining joined = {owner, company, company};
  sharing->joinings++;
  /* The farthest holder so far waits, so that it can be added as that. */
  hcen_chain farthest = 0, farthest_meeting = 0;
  for (uint32_t item = hcen_address_index_first(&sharing->index, object); item;
       item = hcen_address_index_next(&sharing->index, item)) {
    const hcen_crossing *crossing =
        hcen_crossing_at(&sharing->crossings, item - 1);
    if (crossing->object != (uintptr_t)object) continue;
    sharing->unjoined--;
    hcen_chain holder = (hcen_chain)crossing->holder;
    hcen_chain meeting = hcen_chains_meet(chains, holder, owner);
    /* A holder beneath the owner would go with it. */
    if (meeting == owner) continue;
    if (!farthest || meeting < farthest_meeting ||
        (meeting == farthest_meeting &&
         hcen_chains_prefer(chains, holder, farthest))) {
      hcen_chain nearer = farthest;
      farthest = holder;
      farthest_meeting = meeting;
      holder = nearer;
    }
    if (holder) add_holder(sharing, &joined, holder, false);
  }
  if (farthest) add_holder(sharing, &joined, farthest, true);
  return joined.company;
}

static void add_company_row(hcen_sharing *sharing, const uint64_t *company) {
  uint64_t holder = company[HCEN_COMPANY_CHAINS] >> 32;
  uint64_t *row = hcen_map_intern(
      &sharing->rows,
      (uint64_t[]){holder, (uint32_t)company[HCEN_COMPANY_CHAINS]});
  if (!row) {
    sharing->crossings.lost = true;
    return;
  }
  uint32_t halvings = sharing->crossings.shares[holder].halvings;
  row[HCEN_SHARED_REFERENCES] += company[HCEN_COMPANY_REFERENCES] << halvings;
  if (company[HCEN_COMPANY_STANDING] == STANDING_NEW) {
    row[HCEN_SHARED_BYTES] += company[HCEN_COMPANY_BYTES] << halvings;
    row[HCEN_SHARED_OBJECTS] += company[HCEN_COMPANY_OBJECTS] << halvings;
  }
  if (company[HCEN_COMPANY_IS_FARTHEST]) {
    row[HCEN_SHARED_DISTINCT_BYTES] += company[HCEN_COMPANY_BYTES] << halvings;
  }
}

void hcen_sharing_sum(hcen_sharing *sharing) {
  for (size_t i = sharing->companies.count; i > 0; i--) {
    const uint64_t *company = hcen_map_entry(&sharing->companies, i - 1);
    add_company_row(sharing, company);
    if (company[HCEN_COMPANY_OUTER]) {
      hcen_sharing_count(sharing, (hcen_company)company[HCEN_COMPANY_OUTER],
                         company[HCEN_COMPANY_BYTES],
                         company[HCEN_COMPANY_OBJECTS]);
    }
  }
}
