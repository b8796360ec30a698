#include "adapters/python/native/heap/figures.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* What sys._debugmallocstats prints. Python gives these in no other way. */
PyAPI_FUNC(int) _PyObject_DebugMallocStats(FILE *out);

/* The number, with its commas, at the end of a line that begins with `label`.
 */
static uint64_t figure(const char *report, const char *label) {
  const char *at = strstr(report, label);
  at = at ? strchr(at, '=') : NULL;
  uint64_t value = 0;
  for (; at && *at && *at != '\n'; at++) {
    if (isdigit((unsigned char)*at)) value = value * 10 + (uint64_t)(*at - '0');
  }
  return value;
}

void measure_heap(const census_totals *last, hcen_heap_sizes *sizes) {
  char report[8192] = "";
  FILE *out = fmemopen(report, sizeof report - 1, "w");
  if (!out) return;
  _PyObject_DebugMallocStats(out);
  fclose(out);
  uint64_t in_arenas = figure(report, "\nTotal ");
  /* With PYTHONMALLOC=malloc there are no arenas. */
  uint64_t large = in_arenas ? last->malloc_bytes : last->bytes;
  sizes->used_bytes = figure(report, "# bytes in allocated blocks") + large;
  sizes->live_bytes = Py_MIN(last->bytes, sizes->used_bytes);
  sizes->heap_bytes = in_arenas + large;
  sizes->malloc_bytes = large;
}
