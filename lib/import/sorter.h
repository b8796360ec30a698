/* Puts any number of readings in time order, in little memory: sorted runs go
 * to scratch, and are merged as they are taken. A zeroed one is empty. */
#ifndef HCEN_IMPORT_SORTER_H
#define HCEN_IMPORT_SORTER_H

#include "lib/import/importer.h"
#include "lib/import/scratch.h"

typedef struct hcen_reading {
  uint64_t time_ns;
  uint64_t value;
  uint32_t arrival; /* Set by the sorter; keeps equal times in their order. */
  uint16_t measure;
  uint16_t capability;
} hcen_reading;

typedef struct hcen_sorted_run hcen_sorted_run;

typedef struct hcen_sorter {
  hcen_reading *unsorted;
  size_t unsorted_count;
  size_t unsorted_capacity;
  uint32_t arrivals;
  hcen_scratch sorted;
  hcen_sorted_run *storage;
  hcen_sorted_run **runs; /* A heap, with the earliest reading on top. */
  size_t run_count;
} hcen_sorter;

void hcen_sorter_add(hcen_import *import, hcen_sorter *sorter,
                     hcen_reading reading);

/* Ends the adding. */
void hcen_sorter_finish(hcen_import *import, hcen_sorter *sorter);

/* The earliest reading left, or NULL. */
const hcen_reading *hcen_sorter_peek(const hcen_sorter *sorter);
void hcen_sorter_pop(hcen_import *import, hcen_sorter *sorter);

void hcen_sorter_free(hcen_sorter *sorter);

#endif
