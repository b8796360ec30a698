#include "adapters/ghc/census/frames.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "adapters/ghc/attach/linking.h"
#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/census/cost_centres.h"
#include "adapters/ghc/holders/holders.h"
#include "adapters/ghc/provenance/describe.h"

/* For a build by Cabal; `heapcensus ghc` has said it already. */
#if !HCEN_GHC_IS_TESTED(__GLASGOW_HASKELL__) && \
    !defined(HCEN_GHC_VERSION_IS_CHECKED)
#pragma message "heapcensus: this GHC is untested: " HCEN_GHC_UNTESTED_ADVICE
#endif

#if defined(PROFILING)
enum { HEAP_KEY_COUNT = 2 };
#else
enum { HEAP_KEY_COUNT = 1 };
#endif

static void join_arguments(char *job, size_t capacity) {
  int count = 0;
  char **words = NULL;
  getProgArgv(&count, &words);
  size_t length = 0;
  job[0] = '\0';
  for (int i = 0; i < count && length < capacity; i++) {
    length += (size_t)snprintf(job + length, capacity - length, "%s%s",
                               i ? " " : "", words[i]);
  }
}

static hcen_recorder *open_recorder(const hcen_options *options) {
  char job[4096], runtime[32];
  join_arguments(job, sizeof job);
  snprintf(runtime, sizeof runtime, "GHC %d.%d.%d", __GLASGOW_HASKELL__ / 100,
           __GLASGOW_HASKELL__ % 100, __GLASGOW_HASKELL_PATCHLEVEL1__);
  hcen_config config = {.size = sizeof config,
                        .options = options,
                        .runtime = runtime,
                        .job = job,
                        .report = hcen_report_to_stderr};
  return hcen_open(&config, NULL);
}

/* The key after the info table, if there is one, is a path. */
static hcen_series *declare_by_info_table(hcen_ghc_frames *frames,
                                          const char *name, size_t key_count,
                                          const char *path_name) {
  hcen_key_column keys[] = {{"info-table", frames->info_tables},
                            {path_name, NULL}};
  hcen_series_config config = {.size = sizeof config,
                               .name = name,
                               .keys = keys,
                               .key_count = key_count};
  return hcen_declare_series(frames->recorder, &config);
}

static hcen_series *declare_gc(hcen_recorder *recorder) {
  static const hcen_value_column values[] = {
      {"live_bytes", "bytes", HCEN_LEVEL},
      {"heap_bytes", "bytes", HCEN_LEVEL},
      {"block_bytes", "bytes", HCEN_LEVEL},
      {"allocated_bytes", "bytes", HCEN_CUMULATIVE}};
  hcen_series_config config = {.size = sizeof config,
                               .name = "gc",
                               .values = values,
                               .value_count = sizeof values / sizeof *values};
  return hcen_declare_series(recorder, &config);
}

static void write_notes(hcen_recorder *recorder,
                        const hcen_ghc_settings *settings) {
  hcen_note(recorder, "recorder", HCEN_GHC_ADAPTER_MARK);
  char directory[PATH_MAX];
  if (getcwd(directory, sizeof directory)) {
    hcen_note(recorder, "directory", directory);
  }
  if (settings->walk.thunks_only) hcen_note(recorder, "closures", "thunks");
  if (settings->common.interval_ns && !hcen_ghc_profiles_itself()) {
    char interval[24];
    snprintf(interval, sizeof interval, "%" PRIu64,
             settings->common.interval_ns);
    hcen_note(recorder, "interval_ns", interval);
  }
}

bool hcen_ghc_open_frames(hcen_ghc_frames *frames,
                          const hcen_ghc_settings *settings) {
  hcen_recorder *recorder = open_recorder(&settings->common);
  *frames = (hcen_ghc_frames){.settings = settings, .recorder = recorder};
  if (!recorder) return false;
  write_notes(recorder, settings);
  frames->info_tables = hcen_ghc_declare_info_tables(recorder);
  frames->heap = declare_by_info_table(frames, "heap", HEAP_KEY_COUNT, "stack");
  if (settings->common.holders) {
    frames->holders = declare_by_info_table(frames, "holders", 2, "chain");
  }
  frames->gc = declare_gc(recorder);
  hcen_ghc_declare_cost_centres(recorder);
  return true;
}

void hcen_ghc_close_frames(hcen_ghc_frames *frames) {
  hcen_close(frames->recorder, NULL);
  hcen_ghc_free_cost_centres();
  hcen_ghc_close_symbols();
  *frames = (hcen_ghc_frames){0};
}

/* The frames of one census share a time, by which readers pair them. */
static hcen_census *begin_frame(hcen_ghc_frames *frames, hcen_series *series) {
  hcen_census *census = hcen_begin(series);
  hcen_set_time(census, frames->counted_at);
  return census;
}

void hcen_ghc_count_heap(hcen_ghc_frames *frames) {
  frames->counted_at = hcen_now(frames->recorder);
  hcen_ghc_record_cost_centres(frames->counted_at);
  frames->counted = begin_frame(frames, frames->heap);
  if (!frames->counted) return;
  frames->block_bytes =
      hcen_ghc_walk_heap(frames->counted, &frames->settings->walk);
  hcen_set_cost(frames->counted,
                hcen_now(frames->recorder) - frames->counted_at);
}

void hcen_ghc_count_holders(hcen_ghc_frames *frames,
                            const StgTSO *resurrected) {
  hcen_census *census = begin_frame(frames, frames->holders);
  if (!census) return;
  /* A census of thunks gives no total to match, and only a bound on the size.
   */
  bool is_whole = !frames->settings->walk.thunks_only;
  hcen_ghc_trace_holders(
      census, frames->info_tables, resurrected,
      is_whole ? hcen_total(frames->counted) : hcen_ghc_least_live_bytes());
  if (!is_whole) hcen_set_live_bytes(census, hcen_total(census));
  hcen_end(census);
}

static void check_total(hcen_ghc_frames *frames, uint64_t live_bytes) {
  uint64_t total = hcen_total(frames->counted);
  hcen_set_live_bytes(frames->counted, live_bytes);
  bool out_of_memory =
      hcen_last_error(frames->recorder)->status == HCEN_ERROR_MEMORY;
  if (total == live_bytes || out_of_memory || frames->told_of_mismatch) return;
  frames->told_of_mismatch = true;
  char message[192];
  snprintf(message, sizeof message,
           "a census counted %" PRIu64 " bytes where the collector has %" PRIu64
           "; the profile shows each such difference",
           total, live_bytes);
  hcen_report_to_stderr(NULL, message);
}

void hcen_ghc_end_census(hcen_ghc_frames *frames, const GCDetails *collection,
                         uint64_t allocated_bytes) {
  if (!frames->counted) return;
  if (!frames->settings->walk.thunks_only) {
    check_total(frames, collection->live_bytes);
  }
  hcen_end(frames->counted);
  frames->counted = NULL;

  uint64_t values[] = {collection->live_bytes, collection->mem_in_use_bytes,
                       frames->block_bytes, allocated_bytes};
  hcen_census *gauges = begin_frame(frames, frames->gc);
  hcen_add_row(gauges, NULL, values);
  hcen_end(gauges);
}
