/* The block walker: the hot loop. See docs/architecture.md. */
#ifndef HCEN_COUNT_WALKER_H
#define HCEN_COUNT_WALKER_H

#include "heapcensus/record.h"
#include "lib/count/table.h"

/* Returns false if a block was given up before its end. */
bool hcen_walk_blocks(hcen_table *table, const hcen_layout *layout,
                      const hcen_block *blocks, size_t count);

#endif
