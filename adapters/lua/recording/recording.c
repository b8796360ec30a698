#include "adapters/lua/recording/recording.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adapters/lua/recording/interrupts.h"
#include "adapters/lua/recording/watch.h"

enum { DEFAULT_DEPTH = 200, NOTABLE_SHARE = 16, ALL_THREADS = 1 << 20 };

/* ---- What the monitor asks ---- */

/* In lua_close the program's locals are gone. If they held much, a census that
 * has shrunk would show that, not the program. */
static bool has_lost_locals(const hcen_lua_recording *recording,
                            hcen_lua_totals now) {
  const hcen_lua_totals *last = recording->last_totals;
  return recording->moment.is_closing && last && now.bytes < last->bytes &&
         last->bytes_on_stacks > last->bytes / NOTABLE_SHARE;
}

static bool walk(hcen_lua_recording *recording, const hcen_frames *frames,
                 hcen_lua_totals *totals) {
  const lua_State *running = hcen_lua_find_running(
      &recording->threads, recording->moment.running, ALL_THREADS);
  hcen_lua_learn_stack(&recording->stacks, SIZE_MAX);
  hcen_lua_walk_config config = {
      .program = &recording->program,
      .births = &recording->births,
      .threads = &recording->threads,
      .allocator = hcen_monitor_allocator(recording->monitor),
      .frames = frames,
      .survivors = recording->survivors,
      .request = recording->moment.request,
      .has_collected = recording->moment.has_collected,
      .collector_is_stopped = hcen_lua_collector_is_stopped(running)};
  return hcen_lua_walk(&config, totals);
}

static bool count(void *context, const hcen_frames *frames) {
  hcen_lua_recording *recording = context;
  hcen_lua_totals totals;
  if (!walk(recording, frames, &totals)) {
    hcen_monitor_skipped(recording->monitor, "heap.memory",
                         "There was no memory for the walk of a census.");
    return false;
  }
  if (has_lost_locals(recording, totals)) return false;
  if (recording->last_totals) *recording->last_totals = totals;
  return true;
}

static void measure(void *context, hcen_heap_sizes *sizes) {
  const hcen_lua_recording *recording = context;
  sizes->used_bytes = hcen_lua_bytes_in_use(recording->threads.main);
  sizes->allocated_bytes = hcen_lua_allocated_bytes(&recording->watch);
  hcen_lua_measure_footprint(&recording->watch.footprint, sizes);
}

static void describe_address(void *context, uint64_t address,
                             hcen_call_site *out) {
  const hcen_lua_recording *recording = context;
  hcen_lua_describe_address(&recording->stacks, address, out);
}

/* ---- Calling the monitor ---- */

static void drop_totals(hcen_lua_recording *recording) {
  if (recording->last_totals)
    munmap(recording->last_totals, sizeof *recording->last_totals);
  recording->last_totals = NULL;
}

/* At the start, and in a child of fork. */
static void settle_in_process(hcen_lua_recording *recording) {
  recording->process = getpid();
  drop_totals(recording);
  void *page = mmap(NULL, sizeof *recording->last_totals,
                    PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page != MAP_FAILED) recording->last_totals = page;
  hcen_lua_listen_here(recording, true);
}

static void note(hcen_lua_recording *recording, const char *key,
                 const char *value) {
  hcen_recorder *recorder = hcen_monitor_recorder(recording->monitor);
  hcen_lock(recorder);
  hcen_note(recorder, key, value);
  hcen_unlock(recorder);
}

/* An interpreter loads the module before it says which script it will run. */
static void note_script(hcen_lua_recording *recording) {
  if (recording->has_noted_script || !recording->program.script) return;
  recording->has_noted_script = true;
  if (hcen_monitor_options(recording->monitor)->data) return;
  char job[1024];
  (void)snprintf(job, sizeof job, "%s %s", program_invocation_short_name,
                 recording->program.script);
  note(recording, "job", job);
}

static void begin_call(hcen_lua_recording *recording, hcen_lua_moment moment) {
  recording->is_busy = true;
  recording->moment = moment;
  if (recording->process != getpid()) settle_in_process(recording);
  note_script(recording);
  hcen_lua_note_missed_samples(recording);
}

void hcen_lua_poll(hcen_lua_recording *recording, hcen_lua_moment moment) {
  if (moment.request)
    recording->last_allocation_ns =
        hcen_now(hcen_monitor_recorder(recording->monitor));
  if (recording->is_busy ||
      !hcen_monitor_due(recording->monitor,
                        hcen_lua_bytes_in_use(recording->threads.main)))
    return;
  begin_call(recording, moment);
  hcen_monitor_poll(recording->monitor);
  recording->is_busy = false;
}

const char *hcen_lua_last_failure(const hcen_lua_recording *recording) {
  const hcen_error *error =
      hcen_last_error(hcen_monitor_recorder(recording->monitor));
  return error->status == HCEN_OK ? "the census was skipped" : error->message;
}

static int collect(lua_State *L) {
  bool *has_collected = lua_touserdata(L, 1);
  *has_collected = lua_gc(L, LUA_GCCOLLECT, 0) == 0;
  return 0;
}

/* Before Lua 5.4, an error in a finalizer ends the collection. */
static bool collect_if_allowed(hcen_lua_recording *recording, lua_State *L) {
  if (hcen_monitor_options(recording->monitor)->force_off ||
      !hcen_monitor_is_recording(recording->monitor) ||
      hcen_lua_collector_is_stopped(L))
    return false;
  recording->is_busy = true;
  bool has_collected = false;
  if (hcen_lua_call_protected(L, collect, &has_collected) != 0) lua_pop(L, 1);
  return has_collected;
}

const char *hcen_lua_take_census(hcen_lua_recording *recording, lua_State *L) {
  bool has_collected = collect_if_allowed(recording, L);
  begin_call(recording,
             (hcen_lua_moment){.running = L, .has_collected = has_collected});
  bool is_recorded = hcen_monitor_census(recording->monitor);
  recording->is_busy = false;
  return is_recorded ? NULL : hcen_lua_last_failure(recording);
}

/* ---- Opening and closing ---- */

static hcen_monitor *open_monitor(hcen_lua_recording *recording,
                                  const hcen_options *options,
                                  hcen_error *error) {
  hcen_sampler_config sampler = {.size = sizeof sampler,
                                 .request = hcen_lua_request_sample,
                                 .describe = describe_address,
                                 .context = recording,
                                 .depth = DEFAULT_DEPTH};
  hcen_host host = {
      .size = sizeof host,
      .runtime = hcen_lua_runtime(),
      .traits = HCEN_CAN_TRACE | HCEN_CAN_SAMPLE_ALLOCATIONS |
                HCEN_CAN_SNAPSHOT | HCEN_DESCRIBES_ANYWHERE,
      .context = recording,
      .count = count,
      .measure = measure,
      .request = options->signal ? hcen_lua_request_census : NULL,
      .domain = &(hcen_domain_config){.size = sizeof(hcen_domain_config),
                                      .name = "lua"},
      .sampler = &sampler,
      .options = options};
  return hcen_monitor_open(&host, error);
}

static void open_parts(hcen_lua_recording *recording, lua_State *L) {
  hcen_allocator allocator = hcen_monitor_allocator(recording->monitor);
  hcen_lua_program_open(&recording->program, allocator,
                        hcen_monitor_options(recording->monitor)->data != 0);
  hcen_lua_births_open(&recording->births, allocator);
  recording->threads.blocks.allocator = allocator;
  recording->stacks = (hcen_lua_stacks){.program = &recording->program,
                                        .threads = &recording->threads,
                                        .functions.allocator = allocator};
  recording->moment.running = L;
  hcen_lua_totals totals;
  walk(recording, NULL, &totals); /* What was loaded or made before now. */
}

static void free_parts(hcen_lua_recording *recording) {
  hcen_lua_clear(&recording->stacks.functions);
  hcen_lua_clear(&recording->threads.blocks);
  hcen_lua_births_close(&recording->births);
  hcen_lua_program_close(&recording->program);
  hcen_survivors_close(recording->survivors);
  hcen_monitor_close(recording->monitor);
  drop_totals(recording);
}

static bool check_layout(hcen_error *error) {
  const char *mismatch = hcen_lua_check_layout();
  if (!mismatch) return true;
  error->status = HCEN_ERROR_ARGUMENT;
  (void)snprintf(error->message, sizeof error->message,
                 "cannot record: this Lua differs from a stock %s in its %s",
                 hcen_lua_runtime(), mismatch);
  hcen_report_to_stderr(NULL, error->message);
  return false;
}

hcen_lua_recording *hcen_lua_recording_open(lua_State *L,
                                            const hcen_options *options,
                                            hcen_error *error) {
  if (!check_layout(error)) return NULL;
  *error = (hcen_error){HCEN_ERROR_MEMORY, "out of memory"};
  hcen_lua_recording *recording = calloc(1, sizeof *recording);
  if (!recording) return NULL;
  recording->is_busy = true;
  recording->threads.main = hcen_lua_main_thread(L);
  recording->monitor = open_monitor(recording, options, error);
  hcen_recorder *recorder = hcen_monitor_recorder(recording->monitor);
  hcen_lock(recorder);
  recording->survivors = hcen_survivors_open(recorder);
  hcen_unlock(recorder);
  if (!recording->survivors) {
    if (recorder) *error = *hcen_last_error(recorder);
    hcen_monitor_close(recording->monitor);
    free(recording);
    return NULL;
  }
  open_parts(recording, L);
  settle_in_process(recording);
  hcen_lua_begin_watch(recording, L);
  hcen_lua_begin_interrupts(recording, L);
  recording->is_busy = false;
  return recording;
}

void hcen_lua_recording_close(hcen_lua_recording *recording, lua_State *L,
                              bool is_closing) {
  begin_call(recording,
             (hcen_lua_moment){.running = L, .is_closing = is_closing});
  if (recording->last_allocation_ns) {
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRIu64,
                   recording->last_allocation_ns);
    note(recording, "last_allocation_ns", digits);
  }
  hcen_monitor_stop(recording->monitor);
  hcen_lua_end_interrupts(recording, L);
  bool is_unwatched = hcen_lua_end_watch(recording, L);
  free_parts(recording);
  if (is_unwatched) free(recording);
}
