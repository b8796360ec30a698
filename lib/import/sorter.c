#include "lib/import/sorter.h"

#include <stdlib.h>

#include "lib/base/memory.h"

enum { RUN_LENGTH = 1 << 16, BUFFERED = 64 };

struct hcen_sorted_run {
  uint64_t next; /* Readings in scratch that are not yet buffered. */
  uint64_t end;
  size_t at;
  size_t count;
  hcen_reading buffer[BUFFERED];
};

static int compare_readings(const void *a, const void *b) {
  const hcen_reading *left = a;
  const hcen_reading *right = b;
  if (left->time_ns != right->time_ns) {
    return left->time_ns < right->time_ns ? -1 : 1;
  }
  return (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

static void write_run(hcen_import *import, hcen_sorter *sorter) {
  size_t count = sorter->unsorted_count;
  if (count == 0) return;
  qsort(sorter->unsorted, count, sizeof(hcen_reading), compare_readings);
  hcen_error error;
  hcen_status status = hcen_scratch_append(
      &sorter->sorted, sorter->unsorted, count * sizeof(hcen_reading), &error);
  hcen_import_check(import, status, &error);
  sorter->unsorted_count = 0;
}

void hcen_sorter_add(hcen_import *import, hcen_sorter *sorter,
                     hcen_reading reading) {
  bool room = HCEN_RESERVE(NULL, sorter->unsorted, sorter->unsorted_capacity,
                           sorter->unsorted_count + 1);
  if (!hcen_import_allocated(import, room)) return;
  reading.arrival = sorter->arrivals++;
  sorter->unsorted[sorter->unsorted_count++] = reading;
  if (sorter->unsorted_count == RUN_LENGTH) write_run(import, sorter);
}

/* False if the run is used up. */
static bool refill(hcen_import *import, const hcen_sorter *sorter,
                   hcen_sorted_run *run) {
  uint64_t left = run->end - run->next;
  run->at = 0;
  run->count = left < BUFFERED ? (size_t)left : BUFFERED;
  hcen_error error;
  hcen_status status =
      hcen_scratch_read(&sorter->sorted, run->next * sizeof(hcen_reading),
                        run->buffer, run->count * sizeof(hcen_reading), &error);
  run->next += run->count;
  return hcen_import_check(import, status, &error) && run->count > 0;
}

static bool is_earlier(const hcen_sorted_run *a, const hcen_sorted_run *b) {
  return compare_readings(&a->buffer[a->at], &b->buffer[b->at]) < 0;
}

static void sift_down(hcen_sorter *sorter, size_t at) {
  hcen_sorted_run **runs = sorter->runs;
  for (size_t child = 2 * at + 1; child < sorter->run_count;
       at = child, child = 2 * at + 1) {
    child += child + 1 < sorter->run_count &&
             is_earlier(runs[child + 1], runs[child]);
    if (!is_earlier(runs[child], runs[at])) return;
    hcen_sorted_run *earlier = runs[child];
    runs[child] = runs[at];
    runs[at] = earlier;
  }
}

void hcen_sorter_finish(hcen_import *import, hcen_sorter *sorter) {
  write_run(import, sorter);
  uint64_t total = hcen_scratch_length(&sorter->sorted) / sizeof(hcen_reading);
  size_t count = (size_t)((total + RUN_LENGTH - 1) / RUN_LENGTH);
  if (count == 0) return;
  sorter->storage = calloc(count, sizeof *sorter->storage);
  sorter->runs = calloc(count, sizeof *sorter->runs);
  if (!sorter->storage || !sorter->runs) {
    hcen_import_allocated(import, false);
    return;
  }
  for (size_t i = 0; i < count; i++) {
    hcen_sorted_run *run = &sorter->storage[i];
    run->next = (uint64_t)i * RUN_LENGTH;
    run->end = i + 1 < count ? run->next + RUN_LENGTH : total;
    if (refill(import, sorter, run)) sorter->runs[sorter->run_count++] = run;
  }
  for (size_t i = sorter->run_count / 2; i-- > 0;) sift_down(sorter, i);
}

const hcen_reading *hcen_sorter_peek(const hcen_sorter *sorter) {
  if (sorter->run_count == 0) return NULL;
  return &sorter->runs[0]->buffer[sorter->runs[0]->at];
}

void hcen_sorter_pop(hcen_import *import, hcen_sorter *sorter) {
  hcen_sorted_run *run = sorter->runs[0];
  if (++run->at == run->count && !refill(import, sorter, run)) {
    sorter->runs[0] = sorter->runs[--sorter->run_count];
  }
  sift_down(sorter, 0);
}

void hcen_sorter_free(hcen_sorter *sorter) {
  free(sorter->unsorted);
  free(sorter->storage);
  free(sorter->runs);
  hcen_scratch_free(&sorter->sorted);
}
