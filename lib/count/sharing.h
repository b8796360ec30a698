/* Measures what each further holder reaches. The objects are shown once more,
 * each after the one that claimed it. An object inherits that one's company,
 * which is the list of the further holders above it, and adds its own. */
#ifndef HCEN_COUNT_SHARING_H
#define HCEN_COUNT_SHARING_H

#include "lib/count/crossings.h"

/* Zero is none. A company's number is above that of the one it extends. */
typedef uint32_t hcen_company;

/* The words of an entry in `companies`. */
enum {
  HCEN_COMPANY_OUTER,
  HCEN_COMPANY_CHAINS, /* The holder above the owner. */
  HCEN_COMPANY_IS_FARTHEST,
  HCEN_COMPANY_STANDING,
  HCEN_COMPANY_BYTES,
  HCEN_COMPANY_OBJECTS,
  HCEN_COMPANY_REFERENCES,
  HCEN_COMPANY_WORDS
};

/* The words of an entry in `rows`: the keys and values of "shared". */
enum {
  HCEN_SHARED_HOLDER,
  HCEN_SHARED_OWNER,
  HCEN_SHARED_BYTES,
  HCEN_SHARED_OBJECTS,
  HCEN_SHARED_REFERENCES,
  HCEN_SHARED_DISTINCT_BYTES,
  HCEN_SHARED_WORDS
};

typedef struct hcen_sharing {
  hcen_chains *chains;
  hcen_crossings crossings;
  hcen_address_index index;
  /* By hash, two bits of a word that are set if an object may be in the index.
   */
  uint64_t *filter;
  unsigned filter_shift;
  size_t unjoined;   /* Crossings whose objects have yet to be shown. */
  uint32_t joinings; /* How many objects have been looked up. */
  hcen_map companies;
  hcen_map rows;
} hcen_sharing;

/* `sharing` must be zeroed. */
void hcen_sharing_init(hcen_sharing *sharing, hcen_budget *budget,
                       hcen_chains *chains);
void hcen_sharing_free(hcen_sharing *sharing);

/* After the last crossing: whether to show the objects. */
bool hcen_sharing_prepare(hcen_sharing *sharing);

hcen_company hcen_sharing_join(hcen_sharing *sharing, hcen_company company,
                               const void *object, hcen_chain owner);

static HCEN_ALWAYS_INLINE uint64_t *hcen_sharing_filter_word(
    const hcen_sharing *sharing, uint64_t address, uint64_t *bits) {
  uint64_t hash = hcen_address_hash(address);
  uint64_t place = hash >> sharing->filter_shift;
  *bits = UINT64_C(1) << place % 64 | UINT64_C(1) << (hash >> 32) % 64;
  return &sharing->filter[place / 64];
}

/* The company of an object that was claimed by one of `company`. */
static HCEN_ALWAYS_INLINE hcen_company hcen_sharing_enter(hcen_sharing *sharing,
                                                          hcen_company company,
                                                          const void *object,
                                                          hcen_chain owner) {
  uint64_t bits = 0;
  uint64_t word = *hcen_sharing_filter_word(sharing, (uintptr_t)object, &bits);
  return HCEN_UNLIKELY((word & bits) == bits)
             ? hcen_sharing_join(sharing, company, object, owner)
             : company;
}

/* Whether only objects that have a company are left to be shown. Any other has
 * then just one reference, so the order of the rest no longer matters. */
static inline bool hcen_sharing_has_joined_all(const hcen_sharing *sharing) {
  return sharing->unjoined == 0;
}

static inline void hcen_sharing_count(hcen_sharing *sharing,
                                      hcen_company company, uint64_t bytes,
                                      uint64_t objects) {
  uint64_t *entry =
      sharing->companies.entries + (size_t)(company - 1) * HCEN_COMPANY_WORDS;
  entry[HCEN_COMPANY_BYTES] += bytes;
  entry[HCEN_COMPANY_OBJECTS] += objects;
}

/* After the last object: fills `rows`. */
void hcen_sharing_sum(hcen_sharing *sharing);

#endif
