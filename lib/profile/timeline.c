#include "lib/profile/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/profile/snapshot.h"

enum {
  DEFAULT_MAX_COLUMNS = 1024,
  DEFAULT_MAX_CELLS = 4 << 20,
  ALWAYS_AFFORDABLE_COLUMNS = 32
};

typedef struct stored_column {
  hcen_timeline_column info;
  hcen_timeline_cell *cells; /* Bands that appeared later have none. */
  size_t cell_count;
} stored_column;

typedef struct band_state {
  uint64_t pending; /* The value in the frame that is being added. */
  hcen_moments moments;
} band_state;

struct hcen_timeline {
  hcen_timeline_options options;
  hcen_frame_clock clock;
  hcen_moments total;
  uint64_t frames_per_column;
  stored_column *columns;
  size_t column_count, column_capacity;
  band_state *bands;
  size_t band_count, band_capacity;
};

hcen_timeline *hcen_timeline_new(const hcen_timeline_options *options) {
  hcen_timeline *timeline = calloc(1, sizeof *timeline);
  if (!timeline) return NULL;
  if (options) timeline->options = *options;
  if (!timeline->options.max_columns)
    timeline->options.max_columns = DEFAULT_MAX_COLUMNS;
  if (!timeline->options.max_cells)
    timeline->options.max_cells = DEFAULT_MAX_CELLS;
  timeline->frames_per_column = 1;
  return timeline;
}

void hcen_timeline_free(hcen_timeline *timeline) {
  if (!timeline) return;
  for (size_t i = 0; i < timeline->column_count; i++)
    free(timeline->columns[i].cells);
  free(timeline->columns);
  free(timeline->bands);
  free(timeline);
}

static hcen_timeline_cell cell_of_value(uint64_t value) {
  return (hcen_timeline_cell){value, value, value};
}

static hcen_timeline_cell cell_in(const stored_column *column, size_t band) {
  return band < column->cell_count ? column->cells[band] : cell_of_value(0);
}

static hcen_timeline_cell merge_cells(hcen_timeline_cell earlier,
                                      hcen_timeline_cell later,
                                      bool later_is_fuller) {
  return (hcen_timeline_cell){
      .low = earlier.low < later.low ? earlier.low : later.low,
      .high = earlier.high > later.high ? earlier.high : later.high,
      .sample = later_is_fuller ? later.sample : earlier.sample};
}

/* Returns whether the sample now comes from `later`. */
static bool extend_column(hcen_timeline_column *column,
                          const hcen_timeline_column *later) {
  bool later_is_fuller = later->total.high > column->total.high;
  if (later_is_fuller) column->sample_ns = later->sample_ns;
  column->last_ns = later->last_ns;
  column->frames += later->frames;
  column->flags |= later->flags;
  column->total = merge_cells(column->total, later->total, later_is_fuller);
  return later_is_fuller;
}

/* Reuses the later column's cells, of which there are never fewer. */
static stored_column merge_columns(stored_column earlier, stored_column later) {
  bool later_is_fuller = extend_column(&earlier.info, &later.info);
  for (size_t band = 0; band < later.cell_count; band++)
    later.cells[band] = merge_cells(cell_in(&earlier, band), later.cells[band],
                                    later_is_fuller);
  free(earlier.cells);
  later.info = earlier.info;
  return later;
}

static void halve_columns(hcen_timeline *timeline) {
  stored_column *columns = timeline->columns;
  size_t count = timeline->column_count;
  for (size_t i = 0; i < count; i += 2)
    columns[i / 2] =
        i + 1 < count ? merge_columns(columns[i], columns[i + 1]) : columns[i];
  timeline->column_count = (count + 1) / 2;
  timeline->frames_per_column *= 2;
}

static bool last_column_has_room(const hcen_timeline *timeline) {
  return timeline->column_count &&
         timeline->columns[timeline->column_count - 1].info.frames <
             timeline->frames_per_column;
}

static bool next_frame_fits(const hcen_timeline *timeline) {
  size_t columns = timeline->column_count + !last_column_has_room(timeline);
  return columns <= timeline->options.max_columns &&
         (columns <= ALWAYS_AFFORDABLE_COLUMNS ||
          timeline->band_count <= timeline->options.max_cells / columns);
}

static bool cover_bands(hcen_timeline *timeline, size_t count) {
  if (count <= timeline->band_count) return true;
  if (!HCEN_RESERVE(NULL, timeline->bands, timeline->band_capacity, count))
    return false;
  timeline->band_count = count;
  return true;
}

static bool gather_rows(hcen_timeline *timeline, const hcen_frame *frame) {
  size_t stride = frame->series->value_count;
  for (size_t row = 0; row < frame->row_count; row++) {
    size_t band = frame->buckets[row]->index;
    if (!cover_bands(timeline, band + 1)) return false;
    timeline->bands[band].pending =
        frame->values[row * stride + timeline->options.value];
  }
  return true;
}

static bool widen_column(stored_column *column, size_t cell_count) {
  if (cell_count <= column->cell_count) return true;
  hcen_timeline_cell *cells =
      realloc(column->cells, cell_count * sizeof *cells);
  if (!cells) return false;
  memset(cells + column->cell_count, 0,
         (cell_count - column->cell_count) * sizeof *cells);
  column->cells = cells;
  column->cell_count = cell_count;
  return true;
}

/* The column that the next frame goes into, with a cell for every band. */
static stored_column *open_column(hcen_timeline *timeline) {
  while (!next_frame_fits(timeline)) halve_columns(timeline);
  if (!last_column_has_room(timeline)) {
    if (!HCEN_RESERVE(NULL, timeline->columns, timeline->column_capacity,
                      timeline->column_count + 1))
      return NULL;
    timeline->columns[timeline->column_count++] = (stored_column){0};
  }
  stored_column *column = &timeline->columns[timeline->column_count - 1];
  return widen_column(column, timeline->band_count) ? column : NULL;
}

static bool add_pending(hcen_timeline *timeline, const hcen_frame *frame,
                        uint64_t total) {
  stored_column *column = open_column(timeline);
  if (!column) return false;

  hcen_timeline_column alone = {.first_ns = frame->time_ns,
                                .last_ns = frame->time_ns,
                                .sample_ns = frame->time_ns,
                                .frames = 1,
                                .flags = frame->flags,
                                .total = cell_of_value(total)};
  bool is_first = column->info.frames == 0;
  bool is_fullest = is_first || extend_column(&column->info, &alone);
  if (is_first) column->info = alone;

  hcen_frame_clock_tick(&timeline->clock, frame->time_ns);
  const hcen_frame_clock clock = timeline->clock;
  hcen_moments_add(&timeline->total, &clock, total);
  for (size_t band = 0; band < timeline->band_count; band++) {
    band_state *state = &timeline->bands[band];
    hcen_timeline_cell cell = cell_of_value(state->pending);
    column->cells[band] =
        is_first ? cell : merge_cells(column->cells[band], cell, is_fullest);
    hcen_moments_add(&state->moments, &clock, state->pending);
    state->pending = 0;
  }
  return true;
}

bool hcen_timeline_add(hcen_timeline *timeline, const hcen_frame *frame) {
  uint64_t total = hcen_frame_total(frame, timeline->options.value);
  return gather_rows(timeline, frame) && add_pending(timeline, frame, total);
}

bool hcen_timeline_add_bands(hcen_timeline *timeline, const hcen_frame *frame,
                             uint64_t total, const uint64_t *bands,
                             size_t band_count) {
  if (!cover_bands(timeline, band_count)) return false;
  for (size_t band = 0; band < band_count; band++)
    timeline->bands[band].pending = bands[band];
  return add_pending(timeline, frame, total);
}

uint64_t hcen_timeline_frame_count(const hcen_timeline *timeline) {
  return timeline->clock.frames;
}

size_t hcen_timeline_column_count(const hcen_timeline *timeline) {
  return timeline->column_count;
}

size_t hcen_timeline_band_count(const hcen_timeline *timeline) {
  return timeline->band_count;
}

const hcen_timeline_column *hcen_timeline_column_at(
    const hcen_timeline *timeline, size_t column) {
  return &timeline->columns[column].info;
}

hcen_timeline_cell hcen_timeline_cell_at(const hcen_timeline *timeline,
                                         size_t band, size_t column) {
  const stored_column *stored = &timeline->columns[column];
  return band == HCEN_ALL_BANDS ? stored->info.total : cell_in(stored, band);
}

hcen_statistics hcen_timeline_statistics(const hcen_timeline *timeline,
                                         size_t band) {
  hcen_moments moments = {0};
  if (band == HCEN_ALL_BANDS) moments = timeline->total;
  if (band < timeline->band_count) moments = timeline->bands[band].moments;
  return hcen_statistics_of(&moments, &timeline->clock);
}
