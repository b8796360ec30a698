/* The file: its series, and the frames that one census adds to them. */
#ifndef HCEN_GHC_FRAMES_H
#define HCEN_GHC_FRAMES_H

#include "adapters/ghc/attach/settings.h"
#include "adapters/ghc/runtime.h"

typedef struct hcen_ghc_frames {
  const hcen_ghc_settings *settings;
  hcen_recorder *recorder; /* NULL unless it is open. */
  hcen_domain *info_tables;
  hcen_series *heap, *holders, *gc;
  hcen_census *counted; /* Awaits the collector's own figures. */
  uint64_t counted_at;
  uint64_t block_bytes;
  bool told_of_mismatch;
} hcen_ghc_frames;

/* A failure has been reported. `settings` must outlive the frames. */
bool hcen_ghc_open_frames(hcen_ghc_frames *frames,
                          const hcen_ghc_settings *settings);
void hcen_ghc_close_frames(hcen_ghc_frames *frames);

/* The steps of a census, in order; the trace is optional. */
void hcen_ghc_count_heap(hcen_ghc_frames *frames);
void hcen_ghc_count_holders(hcen_ghc_frames *frames, const StgTSO *resurrected);
void hcen_ghc_end_census(hcen_ghc_frames *frames, const GCDetails *collection,
                         uint64_t allocated_bytes);

#endif
