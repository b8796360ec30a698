#include "adapters/ghc/census/frames.h"

#include <inttypes.h>
#include <stdio.h>

#include "adapters/ghc/attach/linking.h"
#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/census/cost_centres.h"
#include "adapters/ghc/holders/holders.h"
#include "adapters/ghc/provenance/describe.h"

static struct {
  hcen_recorder *recorder;
  hcen_ghc_walk_options walk;
  hcen_ghc_heap_state state;
  const StgTSO *resurrected;
  uint64_t live_bytes;    /* Of a stirred heap. */
  hcen_census *unchecked; /* Counted before the collector knew its figure. */
  bool told_of_mismatch;
} census;

void hcen_ghc_open_frames(hcen_monitor *monitor,
                          const hcen_ghc_walk_options *walk) {
  hcen_recorder *recorder = hcen_monitor_recorder(monitor);
  hcen_lock(recorder);
  census.recorder = recorder;
  census.walk = *walk;
  hcen_note(recorder, "recorder", HCEN_GHC_ADAPTER_MARK);
  if (walk->thunks_only) hcen_note(recorder, "closures", "thunks");
  hcen_ghc_declare_cost_centres(recorder);
  hcen_unlock(recorder);
}

void hcen_ghc_close_frames(void) {
  hcen_ghc_free_cost_centres();
  hcen_ghc_close_symbols();
}

void hcen_ghc_open_heap(hcen_ghc_heap_state state, const StgTSO *resurrected) {
  census.state = state;
  census.resurrected = resurrected;
}

static void check_total(hcen_census *heap) {
  if (census.walk.thunks_only) return;
  uint64_t total = hcen_total(heap);
  hcen_set_live_bytes(heap, census.live_bytes);
  bool out_of_memory =
      hcen_last_error(census.recorder)->status == HCEN_ERROR_MEMORY;
  if (total == census.live_bytes || out_of_memory || census.told_of_mismatch) {
    return;
  }
  census.told_of_mismatch = true;
  char message[192];
  snprintf(message, sizeof message,
           "a census counted %" PRIu64 " bytes where the collector has %" PRIu64
           "; the profile shows each such difference",
           total, census.live_bytes);
  hcen_report_to_stderr(NULL, message);
}

void hcen_ghc_check_census(uint64_t live_bytes) {
  census.live_bytes = live_bytes;
  if (census.unchecked) check_total(census.unchecked);
  census.unchecked = NULL;
}

/* A census of thunks gives no total to match, and only a bound on the size. */
static void trace_collected(const hcen_frames *frames) {
  bool is_whole = !census.walk.thunks_only;
  hcen_ghc_trace_request request = {
      .resurrected = census.resurrected,
      .live_bytes =
          is_whole ? hcen_total(frames->heap) : hcen_ghc_least_live_bytes()};
  hcen_ghc_trace_holders(frames, &request);
  hcen_set_live_bytes(frames->holders, is_whole ? request.live_bytes
                                                : hcen_total(frames->holders));
}

static void count_collected(const hcen_frames *frames) {
  bool settled = census.state == HCEN_GHC_HEAP_SETTLED;
  hcen_ghc_record_cost_centres(frames->time_ns);
  uint64_t start = hcen_now(census.recorder);
  hcen_ghc_walk_heap(frames->heap, &census.walk, settled);
  hcen_set_cost(frames->heap, hcen_now(census.recorder) - start);
  if (frames->holders) trace_collected(frames);
  if (settled) {
    census.unchecked = frames->heap;
  } else {
    check_total(frames->heap);
  }
}

bool hcen_ghc_count_frames(void *context, const hcen_frames *frames) {
  (void)context;
  if (frames->in_snapshot) {
    hcen_ghc_trace_request request = {.live_bytes = census.live_bytes,
                                      .uncollected = true};
    hcen_ghc_trace_holders(frames, &request);
    return true;
  }
  if (census.state == HCEN_GHC_HEAP_CLOSED) return false;
  count_collected(frames);
  return true;
}
