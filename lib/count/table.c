#include "lib/count/table.h"

enum {
  CACHE_LINE = 64,
  /* For alignment, and one that stays empty past the end. */
  SPARE_SLOTS = CACHE_LINE / sizeof(hcen_slot) + 1,
  /* Up to here a table is kept nearly empty, because an identity away from its
   * home costs a mispredicted branch. Past it, cache misses cost more. */
  LARGEST_SPARSE_TABLE = 1 << 16,
  INPUT_LOOKAHEAD = 2048, /* bytes */
  SLOT_LOOKAHEAD = 24     /* objects */
};

/* Under a cap, room is worth more than speed. */
static size_t table_comfortable_count(const hcen_table *table,
                                      size_t capacity) {
  bool sparse = capacity <= LARGEST_SPARSE_TABLE && !table->budget->limit;
  return sparse ? capacity / 16 : capacity / 2;
}

static void table_use_slots(hcen_table *table, hcen_slot *slots,
                            size_t capacity, uint64_t multiplier) {
  table->homes = (hcen_homes){slots, multiplier, 64};
  table->capacity = capacity;
  for (size_t left = capacity; left > 1; left /= 2) table->homes.shift--;
  for (size_t i = 0; i < capacity; i++) {
    slots[i] = (hcen_slot){.step = HCEN_STEP_EMPTY};
  }
  /* These are where zero is looked for. One's home is in the upper half. */
  slots[0].identity = slots[1].identity = 1;
}

/* The identity's slot, or the empty one where it belongs. */
static hcen_slot *table_seek(const hcen_table *table, uint64_t identity) {
  hcen_slot *slots = table->homes.slots;
  for (size_t at = (size_t)(hcen_home(table->homes, identity) - slots);; at++) {
    hcen_slot *slot = &slots[at & (table->capacity - 1)];
    if (slot->identity == identity || slot->step == HCEN_STEP_EMPTY) {
      return slot;
    }
  }
}

static void table_reinsert(hcen_table *table, const hcen_slot *slots,
                           size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (slots[i].step == HCEN_STEP_EMPTY) continue;
    *table_seek(table, slots[i].identity) = slots[i];
  }
}

static bool table_resize(hcen_table *table, size_t capacity) {
  char *storage = hcen_budget_take(table->budget, capacity + SPARE_SLOTS,
                                   sizeof(hcen_slot));
  if (!storage) return false;
  const hcen_slot *old_slots = table->homes.slots;
  size_t old_capacity = table->capacity;
  size_t padding = CACHE_LINE - (uintptr_t)storage % CACHE_LINE;
  table_use_slots(table, (hcen_slot *)(void *)(storage + padding), capacity,
                  HCEN_GOLDEN_MULTIPLIER);
  table_reinsert(table, old_slots, old_capacity);
  hcen_budget_give(table->budget, table->storage, old_capacity + SPARE_SLOTS,
                   sizeof(hcen_slot));
  table->storage = storage;
  table->detours = 0;
  table->detour_limit = capacity;
  return true;
}

static void table_change_hash(hcen_table *table) {
  hcen_slot *aside =
      hcen_budget_take(table->budget, table->count, sizeof *aside);
  if (!aside) return;
  hcen_slot *slots = table->homes.slots;
  for (size_t i = 0, kept = 0; i < table->capacity; i++) {
    if (slots[i].step != HCEN_STEP_EMPTY) aside[kept++] = slots[i];
  }
  uint64_t next = table->homes.multiplier * HCEN_GOLDEN_MULTIPLIER;
  table_use_slots(table, slots, table->capacity, next | UINT64_C(1) << 63);
  table_reinsert(table, aside, table->count);
  hcen_budget_give(table->budget, aside, table->count, sizeof *aside);
}

/* Two busy identities with one home would cost a third of a census, so a table
 * that has made many detours tries another hash, ever more rarely. */
static void table_count_detour(hcen_table *table) {
  if (++table->detours != table->detour_limit ||
      table->capacity > LARGEST_SPARSE_TABLE || table->capped) {
    return;
  }
  table->detour_limit *= 4;
  table_change_hash(table);
}

void hcen_table_init(hcen_table *table, hcen_budget *budget, size_t expected) {
  *table = (hcen_table){.budget = budget, .overflow.step = HCEN_STEP_ASK};
  table_use_slots(table, table->first_slots, HCEN_COUNT_OF(table->first_slots),
                  HCEN_GOLDEN_MULTIPLIER);
  size_t capacity = table->capacity;
  while (table_comfortable_count(table, capacity) < expected) capacity *= 2;
  /* If this is refused, the table still grows as far as the cap allows. */
  if (expected > 0) table_resize(table, capacity);
}

void hcen_table_free(hcen_table *table) {
  hcen_budget_give(table->budget, table->storage, table->capacity + SPARE_SLOTS,
                   sizeof(hcen_slot));
  table->storage = NULL;
}

static hcen_slot *table_insert(hcen_table *table, uint64_t identity) {
  if (table->count >= table_comfortable_count(table, table->capacity) &&
      !table->capped) {
    table->capped = table->count >= HCEN_MAX_IDENTITIES ||
                    !table_resize(table, table->capacity * 2);
  }
  if (table->count >= table->capacity / 4 * 3) return &table->overflow;
  hcen_slot *slot = table_seek(table, identity);
  *slot = (hcen_slot){.identity = identity, .step = HCEN_STEP_ASK};
  table->count++;
  return slot;
}

hcen_slot *hcen_table_probe(hcen_table *table, uint64_t identity) {
  hcen_slot *slot = hcen_home(table->homes, identity);
  if (slot->identity == identity) return slot;
  table_count_detour(table);
  slot = table_seek(table, identity);
  if (slot->step == HCEN_STEP_EMPTY) return table_insert(table, identity);

  /* The much busier of two rivals gets the home slot. No empty slot lies
   * between the two, so the other can still be found. */
  hcen_slot *home = hcen_home(table->homes, identity);
  if (slot->objects > 2 * home->objects + 16) {
    hcen_slot evicted = *home;
    *home = *slot;
    *slot = evicted;
    return home;
  }
  return slot;
}

/* Counts objects until one is not found at once, and returns that one. It calls
 * nothing, so the table's fields stay in registers. */
static HCEN_ALWAYS_INLINE const hcen_object *table_add_quickly(
    const hcen_table *table, const hcen_object *object, const hcen_object *end,
    bool large) {
  hcen_homes homes = table->homes;
  for (; object < end; object++) {
    HCEN_PREFETCH((const void *)((uintptr_t)object + INPUT_LOOKAHEAD));
    uint64_t identity = object->identity;
    hcen_slot *slot = hcen_home(homes, identity);
    if (large) {
      uint64_t later = object[SLOT_LOOKAHEAD].identity;
      const hcen_slot *wanted = hcen_home(homes, later);
      HCEN_PREFETCH(wanted);
      HCEN_PREFETCH(wanted + 1);
      /* Being one slot from home is common here, and must not cost a branch. */
      slot += slot->identity != identity;
    }
    if (HCEN_UNLIKELY(slot->identity != identity)) break;
    hcen_slot_add(slot, object->bytes, 1);
  }
  return object;
}

void hcen_table_add_batch(hcen_table *table, const hcen_object *objects,
                          size_t count) {
  const hcen_object *end = objects + count;
  for (const hcen_object *object = objects; object < end;) {
    bool large =
        table->capacity > LARGEST_SPARSE_TABLE && end - object > SLOT_LOOKAHEAD;
    object = large
                 ? table_add_quickly(table, object, end - SLOT_LOOKAHEAD, true)
                 : table_add_quickly(table, object, end, false);
    if (object == end) break;
    hcen_table_add(table, object->identity, object->bytes, 1);
    object++;
  }
}

void hcen_table_merge(hcen_table *table, const hcen_table *other) {
  /* Slots lie in the order of their hashes, which would crowd one end of a
   * smaller table. An odd stride visits them all, scattered. */
  size_t stride = (size_t)(HCEN_GOLDEN_MULTIPLIER >> other->homes.shift) | 1;
  for (size_t i = 0; i < other->capacity; i++) {
    const hcen_slot *slot =
        &other->homes.slots[i * stride & (other->capacity - 1)];
    if (!hcen_slot_has_counts(slot)) continue;
    hcen_table_add(table, slot->identity, hcen_slot_bytes(slot), slot->objects);
  }
  hcen_slot_add(&table->overflow, hcen_slot_bytes(&other->overflow),
                other->overflow.objects);
}

uint64_t hcen_table_total_bytes(const hcen_table *table) {
  uint64_t total = hcen_slot_bytes(&table->overflow);
  for (size_t i = 0; i < table->capacity; i++) {
    total += hcen_slot_bytes(&table->homes.slots[i]);
  }
  return total;
}
