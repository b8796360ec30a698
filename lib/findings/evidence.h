/* All that the findings need of a profile, read in two passes into memory that
 * follows the number of buckets, and not of frames. */
#ifndef HCEN_FINDINGS_EVIDENCE_H
#define HCEN_FINDINGS_EVIDENCE_H

#include "lib/findings/resident.h"
#include "lib/findings/sharing.h"

typedef enum hcen_source_series {
  HCEN_OF_HEAP,
  HCEN_OF_HOLDERS,
  HCEN_OF_SHARED,
  HCEN_OF_ORIGINS,
  HCEN_OF_WRITES,
  HCEN_OF_THREADS,
  HCEN_OF_WASTE,
  HCEN_OF_PROCESS,
  HCEN_OF_GC,
  HCEN_OF_LIVE, /* The frames of "gc" in which the live bytes are new. */
  HCEN_SOURCE_COUNT
} hcen_source_series;

/* The track of the whole, after those of its parts. */
enum { HCEN_RESIDENT_TRACK = HCEN_PART_COUNT };

typedef struct hcen_evidence {
  hcen_profile *profile;
  hcen_selection window;
  bool goes_on; /* It has frames after the window. */
  hcen_outline outlines[HCEN_SOURCE_COUNT];
  hcen_meanings meanings;
  /* From "heap", or else from "holders", or else from the live bytes. */
  hcen_tree heap;
  hcen_tree holders;
  hcen_sharing_tracks shared;
  hcen_attachment origins, threads, waste;
  hcen_resident resident;
  hcen_tracks parts;
  hcen_tracks allocated; /* One track. */
  uint64_t live_bytes;   /* In the latest frame of "gc". */
} hcen_evidence;

/* `evidence` must be zeroed, and be freed whatever the result. */
hcen_status hcen_gather_evidence(hcen_evidence *evidence, hcen_profile *profile,
                                 const hcen_selection *window,
                                 hcen_error *error);
void hcen_evidence_free(hcen_evidence *evidence);

/* How many samples each history of a tree has. */
static inline size_t hcen_tree_samples(const hcen_tree *tree) {
  return tree->outline->columns.count;
}

#endif
