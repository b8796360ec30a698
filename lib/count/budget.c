#include "lib/count/budget.h"

#include <stdint.h>
#include <string.h>

#include "lib/base/memory.h"

enum { SMALLEST_ARRAY = 8 };

void hcen_budget_init(hcen_budget *budget, const hcen_allocator *allocator,
                      size_t limit) {
  budget->allocator = allocator;
  budget->limit = limit;
  atomic_init(&budget->used, 0);
  atomic_init(&budget->starved, false);
}

bool hcen_budget_charge(hcen_budget *budget, size_t size) {
  size_t used = atomic_fetch_add(&budget->used, size) + size;
  if (budget->limit == 0 || used <= budget->limit) return true;
  atomic_fetch_sub(&budget->used, size);
  return false;
}

void hcen_budget_refund(hcen_budget *budget, size_t size) {
  atomic_fetch_sub(&budget->used, size);
}

void *hcen_budget_take(hcen_budget *budget, size_t count, size_t item_size) {
  if (count > SIZE_MAX / 4 / item_size) return NULL;
  size_t size = count * item_size;
  if (!hcen_budget_charge(budget, size)) return NULL;
  void *block = hcen_allocate(budget->allocator, size);
  if (!block) {
    atomic_store(&budget->starved, true);
    atomic_fetch_sub(&budget->used, size);
  }
  return block;
}

void hcen_budget_give(hcen_budget *budget, void *block, size_t count,
                      size_t item_size) {
  if (!block) return;
  hcen_release(budget->allocator, block, count * item_size);
  atomic_fetch_sub(&budget->used, count * item_size);
}

void *hcen_budget_double(hcen_budget *budget, void *array, size_t *capacity,
                         size_t item_size) {
  size_t doubled = *capacity ? *capacity * 2 : SMALLEST_ARRAY;
  void *grown = hcen_budget_take(budget, doubled, item_size);
  if (!grown) return NULL;
  if (array) memcpy(grown, array, *capacity * item_size);
  hcen_budget_give(budget, array, *capacity, item_size);
  *capacity = doubled;
  return grown;
}
