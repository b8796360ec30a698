/* A snapshot as weighted stacks, for the formats that know nothing else. A
 * bucket's stack is its path, and then the identities that the path leads to:
 * a holder chain ends in what it holds, and a heap's stacks are one deep. */
#ifndef HCEN_EXPORT_STACK_TABLE_H
#define HCEN_EXPORT_STACK_TABLE_H

#include "lib/profile/naming.h"
#include "lib/profile/snapshot.h"

typedef struct hcen_stack_table {
  hcen_snapshot snapshot;
  hcen_stack stack; /* Of the bucket that was loaded last. */
} hcen_stack_table;

/* Fails for a gauge. Free the table whatever the result. */
hcen_status hcen_stack_table_read(hcen_stack_table *table,
                                  hcen_profile *profile,
                                  const hcen_selection *selection,
                                  hcen_error *error);
void hcen_stack_table_free(hcen_stack_table *table);

/* Loads a bucket's stack, which is never empty: the empty path gives one NULL
 * identity. False if memory ran out. */
bool hcen_stack_table_load(hcen_stack_table *table, size_t bucket);

#endif
