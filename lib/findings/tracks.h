/* The histories of many quantities, in memory that does not grow with the run.
 * A first pass lays out the columns, and a second fills them. */
#ifndef HCEN_FINDINGS_TRACKS_H
#define HCEN_FINDINGS_TRACKS_H

#include <stdbool.h>

#include "lib/findings/history.h"

/* A column is one frame or, in a long run, all the frames of a stretch of time.
 * The last frame has its own. Zeroed, there are none. */
typedef struct hcen_columns {
  size_t count;
  uint64_t start_ns[HCEN_HISTORY_CAPACITY];
  uint64_t spacing_ns;
} hcen_columns;

void hcen_columns_add(hcen_columns *columns, uint64_t time_ns);

/* A column keeps the least of its frames, as growth is judged by its floor. One
 * more holds the frame at `peak_ns`. */
typedef struct hcen_tracks {
  const hcen_columns *columns;
  uint64_t peak_ns;
  size_t count;
  double *frame; /* For the caller to add to: one value for each track. */
  double *cells;
  bool is_filled[HCEN_HISTORY_CAPACITY];
  bool is_left_out[HCEN_HISTORY_CAPACITY]; /* Of every history. */
} hcen_tracks;

/* False without memory. Zeroed tracks may be freed too. */
bool hcen_tracks_init(hcen_tracks *tracks, const hcen_columns *columns,
                      uint64_t peak_ns, size_t count);
void hcen_tracks_free(hcen_tracks *tracks);

/* Stores `frame`, and zeroes it. */
void hcen_tracks_store(hcen_tracks *tracks, uint64_t time_ns);

/* A track past the last is zero. With no columns, a history is one zero. */
void hcen_track_history(const hcen_tracks *tracks, size_t track,
                        hcen_history *history);
double hcen_track_at_peak(const hcen_tracks *tracks, size_t track);

/* Adds `share` of a track to a history, at the history's own times. */
void hcen_track_add_to(const hcen_tracks *tracks, size_t track, double share,
                       hcen_history *history);

#endif
