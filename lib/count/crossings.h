/* A crossing is a reference to an object that another reference has claimed,
 * from a chain that is then one of the object's further holders.
 *
 * When there are too many, the holders that have most keep only a sample, by
 * the hash of the address. So no holder is lost, however small. */
#ifndef HCEN_COUNT_CROSSINGS_H
#define HCEN_COUNT_CROSSINGS_H

#include "lib/count/chains.h"

enum { HCEN_RECENT_CROSSING_BITS = 10 };

typedef struct hcen_crossing {
  uint64_t object, holder; /* The key of an entry in `all`. */
} hcen_crossing;

typedef struct hcen_crossing_share {
  uint32_t count;
  uint32_t halvings;     /* Each crossing that is kept stands for 2 to this. */
  uint32_t last_joining; /* For sharing.c. */
} hcen_crossing_share;

typedef struct hcen_crossings {
  hcen_map all;
  size_t most;
  hcen_crossing_share *shares; /* By the holder's number. */
  size_t share_capacity;
  bool thinned, lost;
  hcen_crossing recent[1 << HCEN_RECENT_CROSSING_BITS];
} hcen_crossings;

/* `crossings` must be zeroed. It keeps within half of the budget. */
void hcen_crossings_init(hcen_crossings *crossings, hcen_budget *budget);
void hcen_crossings_free(hcen_crossings *crossings);

static inline uint64_t hcen_address_hash(uint64_t address) {
  return address * HCEN_GOLDEN_MULTIPLIER;
}

/* False if it is certain that this one has been seen before. */
static HCEN_ALWAYS_INLINE bool hcen_crossing_is_news(hcen_crossings *crossings,
                                                     const void *object,
                                                     hcen_chain holder) {
  hcen_crossing *recent =
      &crossings->recent[hcen_address_hash((uintptr_t)object + holder) >>
                         (64 - HCEN_RECENT_CROSSING_BITS)];
  if (recent->object == (uintptr_t)object && recent->holder == holder) {
    return false;
  }
  *recent = (hcen_crossing){(uintptr_t)object, holder};
  return true;
}

void hcen_crossings_add(hcen_crossings *crossings, const void *object,
                        hcen_chain holder);

static inline const hcen_crossing *hcen_crossing_at(
    const hcen_crossings *crossings, size_t number) {
  return (const hcen_crossing *)crossings->all.entries + number;
}

/* Finds the items of an array by the address that each begins with. Items are
 * numbered from 1. Zeroed, it is fit to be built or freed. */
typedef struct hcen_address_index {
  uint32_t *words; /* The heads of the lists, then each item's successor. */
  size_t capacity;
  size_t head_count;
  unsigned shift;
} hcen_address_index;

/* Each item has `item_size` bytes and starts with a uint64_t. */
bool hcen_address_index_build(hcen_address_index *index, hcen_budget *budget,
                              const void *items, size_t count,
                              size_t item_size);
void hcen_address_index_free(hcen_address_index *index, hcen_budget *budget);

/* The list may hold other addresses too. Zero ends it. */
static inline uint32_t hcen_address_index_first(const hcen_address_index *index,
                                                const void *object) {
  return index->words[hcen_address_hash((uintptr_t)object) >> index->shift];
}

static inline uint32_t hcen_address_index_next(const hcen_address_index *index,
                                               uint32_t item) {
  return index->words[index->head_count + item - 1];
}

#endif
