#include "lib/findings/outline.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/memory.h"
#include "lib/profile/naming.h"
#include "lib/profile/snapshot.h"

static bool add_row(hcen_outline *outline, const hcen_frame *frame,
                    size_t row) {
  size_t stride = frame->series->value_count;
  size_t bucket = frame->buckets[row]->index;
  if (!HCEN_RESERVE(NULL, outline->figures, outline->capacity,
                    (bucket + 1) * stride)) {
    return false;
  }
  if (bucket >= outline->bucket_count) outline->bucket_count = bucket + 1;
  for (size_t i = 0; i < stride; i++) {
    double *figure = &outline->figures[bucket * stride + i];
    double value = hcen_row_value(frame, row, i);
    *figure = frame->series->values[i].kind == HCEN_DELTA
                  ? *figure + value
                  : fmax(*figure, value);
  }
  return true;
}

/* That named as the series is, as in "threads", or else the first in bytes. */
static size_t value_to_follow(const hcen_series_info *series) {
  size_t value = hcen_find_value(series, series->name);
  return value < series->value_count ? value : hcen_main_value(series);
}

bool hcen_outline_add(hcen_outline *outline, const hcen_frame *frame) {
  if (!outline->series) outline->value = value_to_follow(frame->series);
  outline->series = frame->series;
  outline->frames++;
  if (frame->time_ns > outline->last_ns) outline->last_ns = frame->time_ns;
  outline->flags |= frame->flags;
  hcen_columns_add(&outline->columns, frame->time_ns);
  uint64_t total = hcen_frame_total(frame, outline->value);
  if (total > outline->peak) {
    outline->peak = total;
    outline->peak_ns = frame->time_ns;
  }
  for (size_t row = 0; row < frame->row_count; row++) {
    if (!add_row(outline, frame, row)) return false;
  }
  return true;
}

void hcen_outline_free(hcen_outline *outline) { free(outline->figures); }

double hcen_outline_figure(const hcen_outline *outline, size_t bucket,
                           const char *value) {
  if (bucket >= outline->bucket_count) return 0;
  size_t stride = outline->series->value_count;
  size_t place =
      value ? hcen_find_value(outline->series, value) : outline->value;
  return place < stride ? outline->figures[bucket * stride + place] : 0;
}
