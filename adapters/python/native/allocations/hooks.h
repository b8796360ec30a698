/* Samples what Python's allocators hand out, and hears what comes back. The
 * allocators are the process's, and so this state is too. */
#ifndef HCEN_PYTHON_HOOKS_H
#define HCEN_PYTHON_HOOKS_H

#include "adapters/python/native/allocations/samples.h"

void start_hooks(samples *taken);
void stop_hooks(void);

/* Around the adapter's own work, whose allocations are not the program's. */
void pause_sampling(void);
void resume_sampling(void);

/* Python tells of its arenas only while its own allocator is in place. `work`
 * must not use that. */
void without_hooks(void (*work)(void *context), void *context);

/* Call it now and then while they run. Returns an estimate of the CPU time that
 * they have taken since. */
uint64_t tend_hooks(void);

/* For memory that comes from elsewhere. Only the main interpreter's is sampled.
 */
bool is_sampling(void);
void count_allocation(const stack *where, const void *block, size_t bytes);
void count_release(const void *block);

#endif
