/* What the profiler's files offer to profiler.c and to each other. */
#ifndef SCHEME_PROFILER_PARTS_H
#define SCHEME_PROFILER_PARTS_H

#include "examples/scheme/runtime/symbols.h"
#include "heapcensus/record.h"

/* ---- identities.c ---- */

/* An object's identity is its header without the length: its site, its type
 * and a low bit of 1. Roots have even identities. */
#define IDENTITY_MASK (((uintptr_t)1 << LENGTH_SHIFT) - 1)

enum { LIBRARY_ROOT = 0 };
uint64_t global_root(global_id global);
uint64_t frame_root(site_id site);

hcen_domain *declare_identities(hcen_recorder *recorder);

/* ---- census.c and holders.c: both need a heap that was just collected ---- */

void count_heap(hcen_census *census);
void count_holders(hcen_census *census, hcen_domain *identities);

/* ---- stacks.c ---- */

/* Samples the whole run into the recorder. */
void stacks_start(hcen_recorder *recorder, const hcen_options *options);
void stacks_stop(void);

/* Takes the sample that the timer asked for, if it did. */
void stacks_poll(void);

/* Forgets any such request, after work that was not the program's. */
void stacks_drop_request(void);

#endif
