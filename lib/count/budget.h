/* Memory under a cap, shared by tables that may grow on several threads. */
#ifndef HCEN_COUNT_BUDGET_H
#define HCEN_COUNT_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>

#include "heapcensus/common.h"

typedef struct hcen_budget {
  const hcen_allocator *allocator;
  size_t limit; /* Zero for none. */
  atomic_size_t used;
  /* The allocator itself has failed, which unlike the cap is an error. */
  atomic_bool starved;
} hcen_budget;

void hcen_budget_init(hcen_budget *budget, const hcen_allocator *allocator,
                      size_t limit);

/* Counts memory that is allocated elsewhere; false if it passes the cap. */
bool hcen_budget_charge(hcen_budget *budget, size_t size);
void hcen_budget_refund(hcen_budget *budget, size_t size);

/* Zeroed memory for `count` items, or NULL. */
void *hcen_budget_take(hcen_budget *budget, size_t count, size_t item_size);
void hcen_budget_give(hcen_budget *budget, void *block, size_t count,
                      size_t item_size);

/* Doubles an array, or starts it; NULL leaves it as it was. */
void *hcen_budget_double(hcen_budget *budget, void *array, size_t *capacity,
                         size_t item_size);

#endif
