/* The most bytes that the heap, or a part of it, ever held. A part's peak is
 * its own, and need not fall in the heap's peak frame. */
#ifndef HCEN_QUERY_PEAKS_H
#define HCEN_QUERY_PEAKS_H

#include "lib/profile/profile.h"
#include "lib/query/grouping.h"

typedef struct hcen_peak {
  /* The group to measure. A NULL label is the whole heap. */
  hcen_group_key key;
  const char *label;
  /* What was found. */
  uint64_t bytes;
  uint64_t time_ns;
  bool occurs;
} hcen_peak;

/* Reads the series "heap". Fails if it has no frame, or if nothing in it has
 * the provenance that a part is chosen by. `flags` gains the HCEN_FRAME_ flags
 * of all frames. */
hcen_status hcen_measure_peaks(hcen_profile *profile, hcen_peak *peaks,
                               size_t count, unsigned *flags,
                               hcen_error *error);

#endif
