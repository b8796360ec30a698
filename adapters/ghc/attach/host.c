#include "adapters/ghc/attach/host.h"

#include <stdio.h>

#include "adapters/ghc/attach/linking.h"
#include "adapters/ghc/attach/trigger.h"
#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/census/frames.h"
#include "adapters/ghc/census/uncollected.h"
#include "adapters/ghc/holders/holders.h"
#include "adapters/ghc/memory/free_space.h"
#include "adapters/ghc/memory/sizes.h"
#include "adapters/ghc/provenance/describe.h"
#include "adapters/ghc/sampling/code_names.h"
#include "adapters/ghc/sampling/samples.h"

/* For a build by Cabal; `heapcensus ghc` has said it already. */
#if !HCEN_GHC_IS_TESTED(__GLASGOW_HASKELL__) && \
    !defined(HCEN_GHC_VERSION_IS_CHECKED)
#pragma message "heapcensus: this GHC is untested: " HCEN_GHC_UNTESTED_ADVICE
#endif

#if defined(PROFILING)
static const bool BUILT_FOR_PROFILING = true;
#else
static const bool BUILT_FOR_PROFILING = false;
#endif

static hcen_monitor *_Atomic opened;

/* A trace gives no cost-centre stacks and leaves no closure out, and GHC's own
 * profile needs a collection anyway. */
static bool can_snapshot(const hcen_ghc_walk_options *walk) {
  return !BUILT_FOR_PROFILING && !walk->thunks_only &&
         !hcen_ghc_profiles_itself() &&
         (!RtsFlags.GcFlags.useNonmoving ||
          hcen_ghc_can_read_nonmoving_lists());
}

static const char *reason_to_refuse(const hcen_options *options,
                                    const hcen_ghc_walk_options *walk) {
  if ((rts_isProfiled() != 0) != BUILT_FOR_PROFILING) {
    return "not recording: the adapter and the runtime disagree about -prof";
  }
  if (hcen_ghc_has_packed_heap() ||
      (can_snapshot(walk) && options->snapshots != HCEN_SNAPSHOTS_OFF)) {
    return NULL;
  }
  return "not recording: the heap of +RTS --nonmoving-gc or -w is counted only "
         "in snapshots; do without snapshots=off, closures=thunks, -dynamic, "
         "-prof and +RTS -h";
}

static void measure(void *context, hcen_heap_sizes *sizes) {
  (void)context;
  hcen_ghc_measure(sizes);
}

/* The figures are those of the last collection, so any thread may give them.
 * Under the lock, or a collection that came meanwhile would go uncounted. */
static void request(void *context, hcen_need need) {
  (void)context;
  if (need == HCEN_NEED_FIGURES) {
    hcen_monitor *monitor = opened;
    hcen_lock(hcen_monitor_recorder(monitor));
    hcen_monitor_poll(monitor);
    hcen_unlock(hcen_monitor_recorder(monitor));
  } else {
    hcen_ghc_request_collection(need == HCEN_NEED_COLLECTION);
  }
}

static void tend(void *context) {
  (void)context;
  hcen_ghc_record_ticks();
}

static unsigned choose_traits(const hcen_ghc_walk_options *walk) {
  unsigned traits = HCEN_CAN_TRACE | HCEN_NEEDS_COLLECTION |
                    HCEN_COLLECTS_ON_REQUEST | HCEN_DESCRIBES_ANYWHERE |
                    HCEN_MEASURES_ANYWHERE | HCEN_HAS_BLOCKS |
                    HCEN_NO_LAST_CENSUS | HCEN_IS_COMPILED;
  if (can_snapshot(walk)) traits |= HCEN_CAN_SNAPSHOT;
  if (hcen_ghc_is_wrapped()) traits |= HCEN_CAN_USE_HUGE_PAGES;
  if (hcen_ghc_can_sample()) {
    traits |= HCEN_CAN_SAMPLE_TIME | HCEN_CAN_SAMPLE_ALLOCATIONS;
  }
  return traits;
}

static void fit_options(hcen_options *options) {
  if (!hcen_ghc_has_packed_heap()) {
    options->snapshots = HCEN_SNAPSHOTS_ON;
    options->force_off = true;
  }
  if (options->wall_clock) {
    hcen_report_to_stderr(NULL, "clock=wall is ignored: GHC samples CPU time");
    options->wall_clock = false;
  }
}

hcen_monitor *hcen_ghc_open_monitor(const hcen_options *given,
                                    const hcen_ghc_walk_options *walk) {
  const char *refusal = reason_to_refuse(given, walk);
  if (refusal) {
    hcen_report_to_stderr(NULL, refusal);
    return NULL;
  }
  hcen_options options = *given;
  fit_options(&options);
  char runtime[32];
  snprintf(runtime, sizeof runtime, "GHC %d.%d.%d", __GLASGOW_HASKELL__ / 100,
           __GLASGOW_HASKELL__ % 100, __GLASGOW_HASKELL_PATCHLEVEL1__);
  hcen_domain_config domain = hcen_ghc_info_table_domain();
  hcen_sampler_config sampler = {.size = sizeof sampler,
                                 .describe = hcen_ghc_name_code};
  bool samples = options.sample_ns || options.allocations;
  hcen_host host = {
      .size = sizeof host,
      .runtime = runtime,
      .traits = choose_traits(walk),
      .count = hcen_ghc_count_frames,
      .measure = measure,
      .request = request,
      .tend = tend,
      .cloning = hcen_ghc_keep_free_space_from_clones,
      .domain = &domain,
      .heap_path = BUILT_FOR_PROFILING ? "stack" : NULL,
      .sampler = samples && hcen_ghc_can_sample() ? &sampler : NULL,
      .options = &options};
  hcen_ghc_note_first_sizes();
  hcen_monitor *monitor = hcen_monitor_open(&host, NULL);
  if (!monitor) return NULL;
  hcen_ghc_open_frames(monitor, walk);
  if (options.holders || options.signal) hcen_ghc_open_holders(monitor);
  hcen_ghc_start_samples(monitor);
  opened = monitor;
  return monitor;
}
