/* A process's resident bytes, split into parts that add up. */
#ifndef HCEN_MONITOR_RESIDENT_H
#define HCEN_MONITOR_RESIDENT_H

#include "heapcensus/monitor.h"

/* The columns of "process". */
typedef enum hcen_part {
  HCEN_PART_RESIDENT,
  HCEN_PART_LIVE,
  HCEN_PART_GARBAGE,
  HCEN_PART_COLLECTOR_FREE,
  HCEN_PART_STACK,
  HCEN_PART_MALLOC_USED,
  HCEN_PART_MALLOC_FREE,
  HCEN_PART_MAPPED,
  HCEN_PART_LAZY_FREE,
  HCEN_PART_RECORDING,
  HCEN_PART_OTHER,
  HCEN_PARTS
} hcen_part;

extern const hcen_value_column hcen_part_columns[HCEN_PARTS];

/* Anonymous pages that only /proc/PID/smaps tells apart. Reading that walks the
 * page tables, so it is done only when the remainder has moved. */
typedef struct hcen_mappings {
  uint64_t stack_bytes;
  uint64_t data_bytes;       /* Of the program and its libraries. */
  uint64_t executable_bytes; /* A JIT's code, but in some runtimes the heap. */
  uint64_t lazy_free_bytes;
  uint64_t other_bytes; /* What even that left unexplained. */
} hcen_mappings;

/* Of this process, the resident bytes that belong to no file. */
uint64_t hcen_anonymous_bytes(void);

/* The most that this process has had resident, or zero. */
uint64_t hcen_peak_resident_bytes(void);

/* The recording's tables, and how much of that is from malloc. */
typedef struct hcen_own_sizes {
  uint64_t bytes, malloc_bytes;
} hcen_own_sizes;

/* False if the kernel does not say. */
bool hcen_split_own_memory(const hcen_heap_sizes *sizes, hcen_own_sizes own,
                           hcen_mappings *mappings, uint64_t parts[HCEN_PARTS]);

#endif
