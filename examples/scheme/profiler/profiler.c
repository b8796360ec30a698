/* Opens the recording and decides when to take a census. */
#include "examples/scheme/profiler/profiler.h"

#include <limits.h>
#include <unistd.h>

#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/memory.h"

enum {
  FIRST_INTERVAL_NS = 10 * 1000 * 1000,
  LONGEST_INTERVAL_NS = 100 * 1000 * 1000,
  WHOLE_PPM = 1000 * 1000
};

/* All NULL when nothing is recorded, which every hcen_ call accepts. */
static hcen_recorder *recorder;
static hcen_domain *identities;
static hcen_series *heap_series, *holder_series, *gc_series;

static hcen_options options = {.size = sizeof options};
static bool is_recording; /* Cleared by a failure, such as a full disk. */
static uint64_t next_census_ns;
static uint64_t safe_point_ns; /* When the present pause began. */

static void declare_series(void) {
  static const hcen_value_column gc_values[] = {
      {"live_bytes", "bytes", HCEN_LEVEL},
      {"heap_bytes", "bytes", HCEN_LEVEL},
      {"allocated_bytes", "bytes", HCEN_CUMULATIVE}};
  identities = declare_identities(recorder);
  hcen_key_column keys[] = {{"identity", identities}, {"chain", NULL}};
  hcen_series_config config = {
      .size = sizeof config, .name = "heap", .keys = keys, .key_count = 1};
  heap_series = hcen_declare_series(recorder, &config);
  if (options.holders) {
    config.name = "holders";
    config.key_count = 2;
    holder_series = hcen_declare_series(recorder, &config);
  }
  config = (hcen_series_config){.size = sizeof config,
                                .name = "gc",
                                .values = gc_values,
                                .value_count = COUNT_OF(gc_values)};
  gc_series = hcen_declare_series(recorder, &config);
}

/* By default it grows with the run, so that a short one has frames too. */
static uint64_t interval_at(uint64_t now) {
  if (options.interval_ns) return options.interval_ns;
  uint64_t interval = FIRST_INTERVAL_NS + now / 16;
  return interval < LONGEST_INTERVAL_NS ? interval : LONGEST_INTERVAL_NS;
}

/* The share of the run that censuses may take. An interval that the user chose
 * is kept at any cost, and a hunt for leaks needs frames more than speed. */
static uint64_t budget_ppm(void) {
  if (options.budget_ppm) return options.budget_ppm;
  if (options.interval_ns) return WHOLE_PPM;
  return options.holders ? WHOLE_PPM / 2 : WHOLE_PPM / 4;
}

static void plan_census(uint64_t now, uint64_t pause_ns) {
  uint64_t interval = interval_at(now);
  uint64_t rest = pause_ns * (WHOLE_PPM - budget_ppm()) / budget_ppm();
  next_census_ns = now + (rest > interval ? rest : interval);
}

/* Lets the command find source files that were named by relative paths. */
static void note_directory(void) {
  char directory[PATH_MAX];
  if (getcwd(directory, sizeof directory)) {
    hcen_note(recorder, "directory", directory);
  }
}

void profiler_start(const char *job) {
  if (!hcen_options_from_env(&options, NULL, 0)) return;
  hcen_config config = {.size = sizeof config,
                        .options = &options,
                        .runtime = "heapcensus-scheme " HCEN_VERSION,
                        .job = job,
                        .report = hcen_report_to_stderr};
  recorder = hcen_open(&config, NULL);
  if (!recorder) return;
  is_recording = true;
  declare_series();
  note_directory();
  plan_census(0, 0);
  stacks_start(recorder, &options);
}

void profiler_stop(void) {
  stacks_stop();
  hcen_close(recorder, NULL);
  recorder = NULL;
  is_recording = false;
}

bool profiler_is_recording(void) { return is_recording; }

void profiler_marker(const char *text) { hcen_marker(recorder, text); }

static void record_frames(void) {
  uint64_t now = hcen_now(recorder);
  hcen_census *census = hcen_begin(heap_series);
  hcen_set_time(census, now);
  count_heap(census);
  hcen_end(census);
  if (holder_series) {
    census = hcen_begin(holder_series);
    hcen_set_time(census, now);
    count_holders(census, identities);
    hcen_end(census);
  }
  uint64_t gc[] = {heap.live_bytes, heap.block_bytes, heap.allocated_bytes};
  hcen_gauge(gc_series, gc);
}

void profiler_take_census(void) {
  if (!is_recording) return;
  record_frames();
  is_recording = hcen_flush(recorder) == HCEN_OK;
  stacks_drop_request();
}

void profiler_at_safe_point(void) {
  stacks_poll();
  if (!is_recording) return;
  safe_point_ns = hcen_now(recorder);
  if (safe_point_ns >= next_census_ns) heap_want_collection();
}

void profiler_after_collection(void) {
  if (!is_recording || safe_point_ns < next_census_ns) return;
  profiler_take_census();
  uint64_t now = hcen_now(recorder);
  plan_census(now, now - safe_point_ns);
}
