/* The counting table: bytes and objects by identity, flat and open-addressed.
 * docs/architecture.md explains its shape. */
#ifndef HCEN_COUNT_TABLE_H
#define HCEN_COUNT_TABLE_H

#include "heapcensus/record.h"
#include "lib/base/compiler.h"
#include "lib/count/budget.h"
#include "lib/count/map.h"

/* A step is the size that the block walker has learnt for an identity, or one
 * of these. Each exceeds any block, so the walker's test for the end of a
 * block also sends all of them to its slow path. */
#define HCEN_STEP_EMPTY UINT64_MAX
#define HCEN_STEP_ASK (UINT64_MAX - 1)
#define HCEN_STEP_NOT_COUNTED (UINT64_C(1) << 63) /* Or-ed with the size. */

typedef struct hcen_slot {
  uint64_t identity;
  uint64_t step;
  /* The bytes less `objects` times `step`, modulo 2^64, so that the walker has
   * only one number to update. */
  uint64_t surplus;
  uint64_t objects;
} hcen_slot;

static inline uint64_t hcen_slot_bytes(const hcen_slot *slot) {
  return slot->surplus + slot->objects * slot->step;
}

static inline void hcen_slot_add(hcen_slot *slot, uint64_t bytes,
                                 uint64_t objects) {
  slot->surplus += bytes - objects * slot->step;
  slot->objects += objects;
}

static inline void hcen_slot_set_step(hcen_slot *slot, uint64_t step) {
  slot->surplus = hcen_slot_bytes(slot) - slot->objects * step;
  slot->step = step;
}

/* What finding an identity's home takes. A hot loop copies it into registers.
 */
typedef struct hcen_homes {
  hcen_slot *slots;
  uint64_t multiplier;
  unsigned shift;
} hcen_homes;

static HCEN_ALWAYS_INLINE hcen_slot *hcen_home(hcen_homes homes,
                                               uint64_t identity) {
  return &homes.slots[identity * homes.multiplier >> homes.shift];
}

/* It points into itself, so it must not be copied. An empty slot holds an
 * identity whose home is elsewhere: equality at the home slot proves a hit. */
typedef struct hcen_table {
  hcen_homes homes;
  size_t capacity;
  size_t count;
  /* Objects found away from home, and how many prompt a new multiplier. */
  uint64_t detours, detour_limit;
  bool capped; /* Growth was refused, and is not tried again. */
  hcen_slot overflow;
  hcen_budget *budget;
  void *storage;
  hcen_slot first_slots[8]; /* So that a table exists without allocating. */
} hcen_table;

/* `expected` is a guess at the number of identities. */
void hcen_table_init(hcen_table *table, hcen_budget *budget, size_t expected);
void hcen_table_free(hcen_table *table);

/* Finds or adds the identity's slot; without room, gives the overflow slot.
 * Other slots may move. */
hcen_slot *hcen_table_probe(hcen_table *table, uint64_t identity);

static inline void hcen_table_add(hcen_table *table, uint64_t identity,
                                  uint64_t bytes, uint64_t objects) {
  hcen_slot *slot = hcen_home(table->homes, identity);
  if (HCEN_UNLIKELY(slot->identity != identity)) {
    slot = hcen_table_probe(table, identity);
  }
  hcen_slot_add(slot, bytes, objects);
}

void hcen_table_add_batch(hcen_table *table, const hcen_object *objects,
                          size_t count);

static inline bool hcen_slot_has_counts(const hcen_slot *slot) {
  return (slot->surplus | slot->objects) != 0;
}

void hcen_table_merge(hcen_table *table, const hcen_table *other);
uint64_t hcen_table_total_bytes(const hcen_table *table);

#endif
