/* How a trace joins survivors to chains. NULL survivors are allowed. */
#ifndef HCEN_RECORD_SURVIVORS_H
#define HCEN_RECORD_SURVIVORS_H

#include "heapcensus/record.h"

void hcen_survivors_clear_places(hcen_survivors *survivors);

/* Notes where the trace found an object, if it is followed. */
void hcen_survivors_place(hcen_survivors *survivors, const void *object,
                          uint32_t place);

/* Gives the chain of a place, and the identity there if that is known. */
typedef void (*hcen_place_fn)(void *context, uint32_t place, hcen_path *chain,
                              uint64_t *identity);

/* Adds a frame of "origins" to `census`: of those that have a place, or with no
 * `explain`, of all. */
void hcen_survivors_add_rows(hcen_survivors *survivors, hcen_census *census,
                             hcen_place_fn explain, void *context);

#endif
