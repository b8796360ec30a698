/* After a clone is made, the host takes a fault on each page that it writes,
 * even once the clone has gone. That can cost more than the snapshot itself. */
#ifndef HCEN_MONITOR_FAULTS_H
#define HCEN_MONITOR_FAULTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HCEN_PROBE_BYTES = 64 << 10 };

typedef struct hcen_faults {
  uint64_t protected_pages; /* That may still fault. */
  uint64_t faults_seen, resident_pages;
  uint64_t cost_of_one_ns;
} hcen_faults;

/* Just after cloning. Times the faults on `probe`, whose HCEN_PROBE_BYTES were
 * written before. */
hcen_faults hcen_faults_begin(volatile char *probe);

/* The CPU time of such faults since the last call. */
uint64_t hcen_faults_take_cost(hcen_faults *faults, bool clone_lives);

#endif
