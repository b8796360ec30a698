#include "lib/findings/tracks.h"

#include <math.h>
#include <stdlib.h>

static void thin(hcen_columns *columns) {
  uint64_t *starts = columns->start_ns;
  uint64_t span = starts[columns->count - 1] - starts[0];
  columns->spacing_ns = span / (HCEN_HISTORY_CAPACITY / 2) + 1;
  size_t kept = 1;
  for (size_t i = 1; i < columns->count; i++) {
    if (starts[i] - starts[kept - 1] >= columns->spacing_ns) {
      starts[kept++] = starts[i];
    }
  }
  columns->count = kept;
}

void hcen_columns_add(hcen_columns *columns, uint64_t time_ns) {
  uint64_t *starts = columns->start_ns;
  size_t count = columns->count;
  if (count > 0 && time_ns <= starts[count - 1]) return;
  if (count > 1 &&
      starts[count - 1] - starts[count - 2] < columns->spacing_ns) {
    columns->count--;
  }
  if (columns->count == HCEN_HISTORY_CAPACITY) thin(columns);
  starts[columns->count++] = time_ns;
}

static size_t column_at(const hcen_columns *columns, uint64_t time_ns) {
  size_t column = columns->count - 1;
  while (column > 0 && columns->start_ns[column] > time_ns) column--;
  return column;
}

static double *cells_of(const hcen_tracks *tracks, size_t column) {
  return tracks->cells + column * tracks->count;
}

bool hcen_tracks_init(hcen_tracks *tracks, const hcen_columns *columns,
                      uint64_t peak_ns, size_t count) {
  *tracks = (hcen_tracks){
      .columns = columns,
      .peak_ns = peak_ns,
      .count = count,
      .frame = calloc(count + 1, sizeof(double)),
      .cells = calloc((columns->count + 1) * count + 1, sizeof(double))};
  return tracks->frame && tracks->cells;
}

void hcen_tracks_free(hcen_tracks *tracks) {
  free(tracks->frame);
  free(tracks->cells);
}

void hcen_tracks_store(hcen_tracks *tracks, uint64_t time_ns) {
  if (!tracks->columns->count) return;
  size_t column = column_at(tracks->columns, time_ns);
  double *cells = cells_of(tracks, column);
  double *at_peak = cells_of(tracks, tracks->columns->count);
  for (size_t i = 0; i < tracks->count; i++) {
    double value = tracks->frame[i];
    if (!tracks->is_filled[column] || value < cells[i]) cells[i] = value;
    if (time_ns == tracks->peak_ns) at_peak[i] = fmax(at_peak[i], value);
    tracks->frame[i] = 0;
  }
  tracks->is_filled[column] = true;
}

void hcen_track_history(const hcen_tracks *tracks, size_t track,
                        hcen_history *history) {
  history->count = 0;
  for (size_t i = 0; i < tracks->columns->count; i++) {
    if (tracks->is_left_out[i]) continue;
    double bytes = track < tracks->count ? cells_of(tracks, i)[track] : 0;
    hcen_history_append(
        history,
        (hcen_sample){(double)tracks->columns->start_ns[i] / 1e9, bytes});
  }
  if (history->count == 0) hcen_history_append(history, (hcen_sample){0, 0});
}

double hcen_track_at_peak(const hcen_tracks *tracks, size_t track) {
  return track < tracks->count ? cells_of(tracks, tracks->columns->count)[track]
                               : 0;
}

void hcen_track_add_to(const hcen_tracks *tracks, size_t track, double share,
                       hcen_history *history) {
  if (track >= tracks->count) return;
  hcen_history added;
  hcen_track_history(tracks, track, &added);
  hcen_history_add(history, &added, share);
}
