#include "lib/export/stack_table.h"

#include <stdlib.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/profile/gaps.h"

hcen_status hcen_stack_table_read(hcen_stack_table *table,
                                  hcen_profile *profile,
                                  const hcen_selection *selection,
                                  hcen_error *error) {
  *table = (hcen_stack_table){0};
  hcen_status status =
      hcen_take_snapshot(profile, selection, &table->snapshot, error);
  const hcen_series_info *series = table->snapshot.series;
  if (status != HCEN_OK || (series && series->key_count > 0)) return status;
  if (series) {
    return hcen_fail(error, HCEN_ERROR_ARGUMENT,
                     "%s: the series %s has no buckets to make stacks of: "
                     "export it as csv or jsonl",
                     hcen_profile_name(profile), series->name);
  }
  hcen_profile_warn(profile, "there are no frames, so the export is empty");
  return HCEN_OK;
}

void hcen_stack_table_free(hcen_stack_table *table) {
  hcen_snapshot_free(&table->snapshot);
  free((void *)table->stack.identities);
}

bool hcen_stack_table_load(hcen_stack_table *table, size_t bucket) {
  const hcen_series_info *series = table->snapshot.series;
  const hcen_bucket *row = hcen_catalog_bucket_at(series, bucket);
  hcen_stack *stack = &table->stack;
  if (!hcen_stack_load_with_gaps(stack, row->path) ||
      !HCEN_RESERVE(NULL, stack->identities, stack->capacity,
                    stack->depth + series->key_count)) {
    return false;
  }
  /* The first identity key is what the bucket is about, so it goes last. */
  for (size_t key = series->key_count; key-- > 0;) {
    const hcen_identity *identity = row->keys[key].identity;
    if (identity) stack->identities[stack->depth++] = identity;
  }
  if (stack->depth == 0) stack->identities[stack->depth++] = NULL;
  return true;
}
