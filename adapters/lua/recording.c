#include "adapters/lua/recording.h"

#include <stdio.h>
#include <stdlib.h>

#include "adapters/lua/allocations.h"
#include "adapters/lua/stacks.h"
#include "adapters/lua/walk.h"

#define NEVER UINT64_MAX

enum {
  /* The default interval is a share of the time so far, so that a short run has
   * frames enough and a long one not too many. */
  SHORTEST_DEFAULT_INTERVAL_NS = 10000000,
  LONGEST_DEFAULT_INTERVAL_NS = 1000000000,
  DEFAULT_INTERVALS_IN_RUN = 30,
  WHOLE_BUDGET_PPM = 1000000,
  DEFAULT_BUDGET_PPM = 100000
};

static const char NO_ROOM[] =
    "a census was skipped: there was no memory or stack for it";

struct hcen_lua_recording {
  hcen_lua_options options;
  hcen_lua_safe_points *points;
  const void *own_key;
  hcen_recorder *recorder;
  hcen_series *heap;
  hcen_series *holders;
  hcen_series *gc;
  hcen_lua_sites sites;
  hcen_lua_paths *paths;
  hcen_lua_watch *watch;
  hcen_lua_stacks *stacks;
  uint64_t next_census_ns;
  uint64_t own_allocation; /* What censuses took from Lua's allocator. */
  uint64_t last_total;
  bool is_busy;
  bool has_skipped;
};

/* ---- When to take a census ---- */

static uint64_t interval_at(const hcen_options *options, uint64_t now) {
  if (options->interval_ns) return options->interval_ns;
  uint64_t share = now / DEFAULT_INTERVALS_IN_RUN;
  if (share < SHORTEST_DEFAULT_INTERVAL_NS) return SHORTEST_DEFAULT_INTERVAL_NS;
  return share < LONGEST_DEFAULT_INTERVAL_NS ? share
                                             : LONGEST_DEFAULT_INTERVAL_NS;
}

/* How long the program must run to pay for a census. */
static double rest_after(const hcen_options *options, uint64_t cost_ns) {
  uint64_t budget = options->budget_ppm;
  if (!budget && options->interval_ns) return 0;
  if (!budget) budget = DEFAULT_BUDGET_PPM;
  return (double)cost_ns * WHOLE_BUDGET_PPM / (double)budget;
}

static void schedule_census(hcen_lua_recording *recording, uint64_t cost_ns) {
  const hcen_options *options = &recording->options.common;
  uint64_t now = hcen_now(recording->recorder);
  double wait = (double)interval_at(options, now);
  double rest = rest_after(options, cost_ns);
  double next = (double)now + (rest > wait ? rest : wait);
  recording->next_census_ns =
      recording->options.periodic && next < (double)NEVER ? (uint64_t)next
                                                          : NEVER;
}

static void poll_clock(void *context) {
  hcen_lua_recording *recording = context;
  if (recording->next_census_ns != NEVER &&
      hcen_now(recording->recorder) >= recording->next_census_ns)
    recording->points->census_due = true;
  hcen_lua_interrupt_if_due(recording->points);
}

/* ---- A census ---- */

/* Zero inside a finalizer, where the collector answers nothing. */
static uint64_t bytes_in_use(lua_State *L) {
  int kibibytes = lua_gc(L, LUA_GCCOUNT);
  if (kibibytes < 0) return 0;
  return (uint64_t)kibibytes * 1024 + (uint64_t)lua_gc(L, LUA_GCCOUNTB);
}

/* Collects, unless the program has stopped the collector. */
static uint64_t measure_live_bytes(hcen_lua_recording *recording,
                                   lua_State *L) {
  uint64_t heap_bytes = bytes_in_use(L);
  if (!heap_bytes) return 0;
  if (lua_gc(L, LUA_GCISRUNNING) > 0) lua_gc(L, LUA_GCCOLLECT);
  uint64_t gauges[] = {
      bytes_in_use(L), heap_bytes,
      recording->watch->allocated_bytes - recording->own_allocation};
  hcen_gauge(recording->gc, gauges);
  return gauges[0];
}

static bool walk_heap(hcen_lua_recording *recording, lua_State *L,
                      const hcen_lua_walk_config *walk) {
  uint64_t before = recording->watch->allocated_bytes;
  bool finished = lua_checkstack(L, 2) && hcen_lua_walk(L, walk);
  recording->own_allocation += recording->watch->allocated_bytes - before;
  return finished;
}

/* Records frames only if they count `least_total` bytes. */
static bool count_heap(hcen_lua_recording *recording, lua_State *L,
                       uint64_t start_ns, uint64_t least_total) {
  uint64_t live_bytes = measure_live_bytes(recording, L);
  hcen_lua_walk_config walk = {.sites = &recording->sites,
                               .own_key = recording->own_key,
                               .heap = hcen_begin(recording->heap),
                               .holders = hcen_begin(recording->holders),
                               .paths = recording->paths};
  bool finished = walk_heap(recording, L, &walk);
  bool keep = finished && hcen_total(walk.heap) >= least_total;
  if (keep) recording->last_total = hcen_total(walk.heap);

  hcen_census *frames[] = {walk.heap, walk.holders};
  uint64_t cost_ns = hcen_now(recording->recorder) - start_ns;
  for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
    if (live_bytes) hcen_set_live_bytes(frames[i], live_bytes);
    hcen_set_time(frames[i], start_ns);
    hcen_set_cost(frames[i], cost_ns);
    if (keep)
      hcen_end(frames[i]);
    else
      hcen_cancel(frames[i]);
  }
  return finished;
}

static const char *flush(hcen_lua_recording *recording) {
  if (hcen_flush(recording->recorder) == HCEN_OK) return NULL;
  recording->next_census_ns = NEVER;
  return hcen_last_error(recording->recorder)->message;
}

static const char *take_census(hcen_lua_recording *recording, lua_State *L,
                               uint64_t least_total) {
  recording->next_census_ns = NEVER;
  recording->points->census_due = false;
  /* A stopped recording, or a forked child's, must cost the program nothing. */
  const char *failure = flush(recording);
  if (failure) return failure;

  uint64_t start_ns = hcen_now(recording->recorder);
  recording->is_busy = true;
  bool finished = count_heap(recording, L, start_ns, least_total);
  recording->is_busy = false;
  if (!finished && !recording->has_skipped) {
    hcen_report_to_stderr(NULL, NO_ROOM);
    recording->has_skipped = true;
  }
  failure = flush(recording);
  hcen_lua_drop_sample(recording->stacks);
  if (failure) return failure;
  schedule_census(recording, hcen_now(recording->recorder) - start_ns);
  return finished ? NULL : NO_ROOM;
}

const char *hcen_lua_record_census(hcen_lua_recording *recording,
                                   lua_State *L) {
  return take_census(recording, L, 0);
}

void hcen_lua_record_what_is_due(hcen_lua_recording *recording, lua_State *L) {
  hcen_lua_sample(recording->stacks, L);
  bool in_finalizer = !bytes_in_use(L);
  if (!recording->points->census_due || in_finalizer) return;
  take_census(recording, L, 0);
}

const char *hcen_lua_record_marker(hcen_lua_recording *recording,
                                   const char *text) {
  if (hcen_marker(recording->recorder, text) != HCEN_OK)
    return hcen_last_error(recording->recorder)->message;
  return recording->is_busy ? NULL : flush(recording);
}

bool hcen_lua_recording_is_busy(const hcen_lua_recording *recording) {
  return recording->is_busy;
}

/* ---- Opening and closing ---- */

static void read_command_line(char *text, size_t size) {
  FILE *file = fopen("/proc/self/cmdline", "re");
  size_t length = file ? fread(text, 1, size, file) : 0;
  if (file) (void)fclose(file);
  for (size_t i = 0; i < length; i++)
    if (!text[i]) text[i] = ' ';
  text[length ? length - 1 : 0] = '\0';
}

static hcen_recorder *open_recorder(const hcen_options *options,
                                    hcen_error *error) {
  char job[1024];
  read_command_line(job, sizeof job);
  hcen_config config = {.size = sizeof config,
                        .options = options,
                        .runtime = LUA_VERSION,
                        .job = job,
                        .report = hcen_report_to_stderr};
  return hcen_open(&config, error);
}

static bool declare_series(hcen_lua_recording *recording) {
  static const hcen_value_column gauges[] = {
      {"live_bytes", "bytes", HCEN_LEVEL},
      {"heap_bytes", "bytes", HCEN_LEVEL},
      {"allocated_bytes", "bytes", HCEN_CUMULATIVE}};
  hcen_recorder *recorder = recording->recorder;
  hcen_domain *domain = hcen_declare_domain(
      recorder, &(hcen_domain_config){.size = sizeof(hcen_domain_config),
                                      .name = "lua",
                                      .describe = hcen_lua_describe,
                                      .context = &recording->sites});
  if (!domain) return false;
  const hcen_key_column keys[] = {{"identity", domain}, {"chain", NULL}};
  hcen_series_config series = {
      .size = sizeof series, .name = "heap", .keys = keys, .key_count = 1};
  recording->heap = hcen_declare_series(recorder, &series);
  if (recording->options.common.holders) {
    series.name = "holders";
    series.key_count = 2;
    recording->holders = hcen_declare_series(recorder, &series);
    recording->paths = hcen_lua_paths_new(&recording->sites, domain);
    if (!recording->paths) return false;
  }
  series = (hcen_series_config){.size = sizeof series,
                                .name = "gc",
                                .values = gauges,
                                .value_count = sizeof gauges / sizeof *gauges};
  recording->gc = hcen_declare_series(recorder, &series);
  return recording->gc != NULL;
}

/* The recording goes on without samples if they cannot be had. */
static void start_sampling(hcen_lua_recording *recording) {
  hcen_error error;
  recording->stacks =
      hcen_lua_stacks_open(recording->recorder, &recording->options.common,
                           recording->points, &error);
  if (!recording->stacks) hcen_report_to_stderr(NULL, error.message);
}

static void free_recording(hcen_lua_recording *recording, lua_State *L) {
  hcen_lua_end_watch(L, recording->watch);
  recording->points->census_due = false;
  hcen_close(recording->recorder, NULL);
  hcen_lua_paths_free(recording->paths);
  hcen_lua_sites_free(&recording->sites);
  free(recording);
}

hcen_lua_recording *hcen_lua_recording_open(lua_State *L,
                                            const hcen_lua_options *options,
                                            hcen_lua_safe_points *points,
                                            const void *own_key,
                                            hcen_error *error) {
  *error = (hcen_error){HCEN_ERROR_MEMORY, "out of memory"};
  hcen_lua_recording *recording = malloc(sizeof *recording);
  if (!recording) return NULL;
  *recording = (hcen_lua_recording){
      .options = *options,
      .points = points,
      .own_key = own_key,
      .next_census_ns = NEVER,
      .recorder = open_recorder(&options->common, error),
      .watch = hcen_lua_watch_allocations(L, poll_clock, recording)};
  if (!recording->watch || !declare_series(recording)) {
    free_recording(recording, L);
    return NULL;
  }
  if (options->common.sample_ns) start_sampling(recording);
  schedule_census(recording, 0);
  return recording;
}

void hcen_lua_recording_close(hcen_lua_recording *recording, lua_State *L) {
  hcen_lua_stacks_close(recording->stacks);
  recording->stacks = NULL;
  /* In lua_close the program's locals are gone. A census that has shrunk would
   * show that, not the program. */
  bool is_closing = !bytes_in_use(L);
  if (recording->options.periodic)
    take_census(recording, L, is_closing ? recording->last_total : 0);
  free_recording(recording, L);
}
