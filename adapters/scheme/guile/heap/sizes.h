/* The collector's own figures. */
#ifndef HCEN_GUILE_SIZES_H
#define HCEN_GUILE_SIZES_H

#include "heapcensus/monitor.h"

/* Starts to watch what the collector maps, and each collection. */
void hcen_guile_sizes_start(void);

/* In the heap's blocks that are in use, with their garbage. It takes no lock.
 */
uint64_t hcen_guile_used_bytes(void);

/* What the last collection cost. */
uint64_t hcen_guile_collection_ns(void);

/* The monitor's callback. It runs with the adapter's lock. */
void hcen_guile_measure(void *context, hcen_heap_sizes *sizes);

#endif
