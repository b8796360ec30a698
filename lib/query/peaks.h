/* The most bytes that the heap, or a part of it, ever held. A part's peak is
 * its own, and need not fall in the heap's peak frame. */
#ifndef HCEN_QUERY_PEAKS_H
#define HCEN_QUERY_PEAKS_H

#include "lib/profile/snapshot.h"
#include "lib/query/grouping.h"

typedef struct hcen_peak {
  /* The part to measure, by module or by name. A NULL label is the heap. */
  hcen_group_key key;
  const char *label;
  /* What was found. */
  uint64_t bytes;
  uint64_t time_ns;
  /* With all that may belong to it too, for all the profile says. */
  uint64_t most_bytes;
  bool occurs;
} hcen_peak;

typedef struct hcen_heap_extent {
  unsigned flags; /* HCEN_FRAME_, of all frames. */
  /* The most that the collector found alive, in the series "gc". */
  uint64_t collected_bytes;
  uint64_t collected_ns;
  uint64_t counted_bytes; /* The most that a frame holds. */
} hcen_heap_extent;

/* Reads the frames of the series "heap" that lie in a window. */
hcen_status hcen_measure_peaks(hcen_profile *profile,
                               const hcen_selection *window, hcen_peak *peaks,
                               size_t count, hcen_heap_extent *extent,
                               hcen_error *error);

#endif
