/* What the profiler's files offer to profiler.c and to each other. */
#ifndef SCHEME_PROFILER_PARTS_H
#define SCHEME_PROFILER_PARTS_H

#include "examples/scheme/runtime/symbols.h"
#include "heapcensus/monitor.h"

/* NULL when nothing is recorded, which every hcen_ call accepts. */
extern hcen_monitor *monitor;

/* ---- identities.c ---- */

/* An object's identity is its header without the length: its site, its type
 * and a low bit of 1. Roots have even identities. */
#define IDENTITY_MASK (((uintptr_t)1 << LENGTH_SHIFT) - 1)

enum { LIBRARY_ROOT = 0 };
uint64_t global_root(global_id global);
uint64_t frame_root(site_id site);

/* A symbol that the program made or read may be its user's data. */
const char *shown_symbol(uint32_t number);

hcen_lookup describe_identity(void *context, uint64_t identity,
                              hcen_provenance *out);

/* ---- edges.c ---- */

bool has_named_slots(uintptr_t header);

/* The field or variable that a slot of such an object is, or zero. */
uint64_t slot_edge(uintptr_t header, size_t slot);

/* ---- census.c ---- */

/* For a heap that was just collected. */
void count_blocks(hcen_census *census);

/* ---- holders.c ---- */

/* Counts what the roots reach into `census`, and into `also` if it is not NULL.
 * It takes no lock and calls no malloc, so it is fit for a snapshot. */
void trace_heap(hcen_census *census, hcen_census *also);

/* ---- stacks.c ---- */

extern const hcen_sampler_config stacks_config;

/* Shares the monitor's sampler, if there is a monitor. */
void stacks_start(void);
void stacks_stop(void);

/* Takes the sample that the timer asked for, if it did. */
void stacks_poll(void);

/* Forgets any such request, after work that was not the program's. */
void stacks_drop_request(void);

#endif
