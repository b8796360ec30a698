#include "tools/heapcensus/check/readings.h"

#include <stdlib.h>
#include <string.h>

#include "lib/findings/holder_peaks.h"
#include "lib/profile/naming.h"
#include "lib/query/blind_spots.h"
#include "lib/query/peaks.h"
#include "lib/text/units.h"
#include "tools/heapcensus/check/nearest.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/commands/leaks.h"
#include "tools/heapcensus/io/profiles.h"

typedef struct gauge {
  hcen_profile *profile;
  hcen_request request;
  hcen_sight sight;
  hcen_peak *peaks; /* One for each limit. */
  hcen_heap_extent heap;
  process_readings *process;
  hcen_error error;
} gauge;

static void find_cover(const gauge *state, const char *series, reading *out) {
  out->is_measured = hcen_frames_in_sight(&state->sight, series) > 0;
  hcen_find_blind_spot(&state->sight, series, &out->blind_spot);
}

static hcen_status read_holder(gauge *state, const char *name, reading *out) {
  hcen_holder_peak peak = {.name = name};
  uint64_t frames;
  hcen_status status = hcen_measure_holders(state->profile, &state->request,
                                            &peak, 1, &frames, &state->error);
  out->bytes = peak.bytes;
  out->time_ns = peak.time_ns;
  out->is_absent = !peak.occurs;
  return status;
}

/* What the collector found alive between two censuses. In an imported profile
 * its figure may count what a census leaves out, such as the headers of a
 * profiling build, so only a clear excess shows that a peak was missed. */
static void heed_the_collector(const gauge *state, const limit *asked,
                               reading *out) {
  const hcen_heap_extent *heap = &state->heap;
  if (heap->collected_bytes <= heap->counted_bytes) return;
  uint64_t excess = heap->collected_bytes - heap->counted_bytes;
  bool is_comparable =
      hcen_profile_note(state->profile, "pid") || !heap->counted_bytes;
  if (is_comparable && !asked->name) {
    out->bytes = heap->collected_bytes;
    out->time_ns = heap->collected_ns;
  } else if (excess > heap->counted_bytes && !out->doubt.length) {
    out->most_bytes = hcen_sum(out->most_bytes, excess);
    hcen_buffer_printf(&out->doubt,
                       "between two censuses, at %s, the collector found %s "
                       "alive; take censuses more often",
                       hcen_format_time(heap->collected_ns).text,
                       hcen_format_bytes(heap->collected_bytes).text);
  }
}

static void doubt_the_part(const gauge *state, const hcen_peak *peak,
                           reading *out) {
  if (peak->most_bytes == UINT64_MAX) {
    hcen_buffer_append_text(&out->doubt,
                            "a census did not reach all of the heap");
  } else if (peak->most_bytes > peak->bytes) {
    const char *key = hcen_group_key_name(peak->key);
    hcen_buffer_printf(
        &out->doubt,
        "it may hold up to %s, as the profile does not say which %s some of "
        "the heap has; %s",
        hcen_format_bytes(peak->most_bytes).text, key,
        state->heap.flags & HCEN_FRAME_OVERFLOWED
            ? "raise memory= in HEAPCENSUS"
            : "record it with source lines, or limit the whole heap");
  }
}

static hcen_status read_heap(gauge *state, const limit *asked,
                             const hcen_peak *peak, reading *out) {
  *out = (reading){.bytes = peak->bytes,
                   .time_ns = peak->time_ns,
                   .most_bytes = peak->most_bytes,
                   .is_absent = !peak->occurs};
  doubt_the_part(state, peak, out);
  heed_the_collector(state, asked, out);
  /* `leaks` calls a suspect by its holder. */
  bool may_be_holder = asked->measure == MEASURE_NAME && out->is_absent &&
                       hcen_frames_in_sight(&state->sight, "holders");
  hcen_status status =
      may_be_holder ? read_holder(state, asked->name, out) : HCEN_OK;
  find_cover(state, may_be_holder && !out->is_absent ? "holders" : "heap", out);
  if (!out->is_absent) return status;
  append_nearest(&out->nearest, state->profile, "heap", peak->key, asked->name);
  return status;
}

static hcen_status read_resident(gauge *state, reading *out) {
  hcen_resident resident;
  hcen_status status = hcen_measure_resident(state->profile, &state->request,
                                             &resident, &state->error);
  out->bytes = resident.peak.bytes;
  out->time_ns = resident.peak.time_ns;
  find_cover(state, "process", out);
  /* The kernel's mark also has what came and went between two frames. */
  const hcen_selection *window = &state->request.window;
  const char *mark = hcen_profile_note(state->profile, "peak_resident_bytes");
  uint64_t bytes;
  if (mark && hcen_parse_count(mark, &bytes) && bytes > out->bytes &&
      !window->from_ns && !window->has_end) {
    out->bytes = bytes;
    out->time_ns = 0;
  }
  return status;
}

static bool counts_allocation(const gauge *state, const char *name) {
  const hcen_series_info *series =
      hcen_catalog_find_series(hcen_profile_catalog(state->profile), name);
  return hcen_frames_in_sight(&state->sight, name) &&
         hcen_find_value(series, "allocated_bytes") < series->value_count;
}

/* The runtime's own count is exact, where samples are not. */
static hcen_status read_allocated(gauge *state, reading *out) {
  hcen_selection selection = state->request.window;
  selection.value = "allocated_bytes";
  selection.series = counts_allocation(state, "gc")             ? "gc"
                     : counts_allocation(state, "cost-centres") ? "cost-centres"
                                                                : "allocations";
  find_cover(state, selection.series, out);
  if (!out->is_measured) return HCEN_OK;
  hcen_snapshot snapshot;
  hcen_status status =
      hcen_take_snapshot(state->profile, &selection, &snapshot, &state->error);
  out->bytes = snapshot.totals[snapshot.ranking_value];
  hcen_snapshot_free(&snapshot);
  return status;
}

static hcen_status read_waste(gauge *state, reading *out) {
  find_cover(state, "waste", out);
  if (!out->is_measured) return HCEN_OK;
  hcen_selection selection = state->request.window;
  selection.series = "waste";
  hcen_snapshot snapshot;
  hcen_status status =
      hcen_take_snapshot(state->profile, &selection, &snapshot, &state->error);
  out->bytes = snapshot.totals[snapshot.ranking_value];
  out->time_ns = snapshot.time_ns;
  hcen_snapshot_free(&snapshot);
  return status;
}

/* With no census, a leak is judged from what the collector found alive. */
static hcen_status read_leaks(gauge *state, reading *out) {
  bool is_by_gauge = !hcen_frames_in_sight(&state->sight, "heap") &&
                     hcen_frames_in_sight(&state->sight, "gc");
  find_cover(state, is_by_gauge ? "gc" : "heap", out);
  return hcen_find(state->profile, &state->request, &state->process->findings,
                   &state->error);
}

static hcen_status take_reading(gauge *state, const limit *asked, size_t i) {
  reading *out = &state->process->readings[i];
  switch (asked->measure) {
    case MEASURE_HOLDER:
      find_cover(state, "holders", out);
      append_nearest(&out->nearest, state->profile, "holders", HCEN_BY_HOLDER,
                     asked->name);
      return read_holder(state, asked->name, out);
    case MEASURE_RESIDENT:
      return read_resident(state, out);
    case MEASURE_WASTE:
      return read_waste(state, out);
    case MEASURE_ALLOCATED:
      return read_allocated(state, out);
    case MEASURE_LEAK:
      return read_leaks(state, out);
    default:
      return read_heap(state, asked, &state->peaks[i], out);
  }
}

/* All the limits on the heap share one pass. */
static hcen_status measure_heap(gauge *state, const limit_list *limits) {
  bool is_wanted = false;
  for (size_t i = 0; i < limits->count; i++) {
    const limit *asked = &limits->items[i];
    if (asked->measure > MEASURE_NAME) continue;
    is_wanted = true;
    state->peaks[i] = (hcen_peak){
        .key = asked->measure == MEASURE_MODULE ? HCEN_BY_MODULE : HCEN_BY_NAME,
        .label = asked->name};
  }
  if (!is_wanted) return HCEN_OK;
  return hcen_measure_peaks(state->profile, &state->request.window,
                            state->peaks, limits->count, &state->heap,
                            &state->error);
}

static bool copy_text(char **copy, const char *text) {
  return !text || (*copy = strdup(text)) != NULL;
}

static bool describe_process(const gauge *state, process_readings *process) {
  const hcen_profile *profile = state->profile;
  process->is_damaged = hcen_profile_damaged(profile);
  process->frame_flags = state->heap.flags;
  bool is_whole = true;
  for (size_t i = 0; i < process->count; i++) {
    const reading *taken = &process->readings[i];
    is_whole &= !taken->blind_spot.failed && !taken->doubt.failed;
  }
  return is_whole && copy_text(&process->file, hcen_profile_name(profile)) &&
         copy_text(&process->job, hcen_profile_note(profile, "job")) &&
         copy_text(&process->runtime, hcen_profile_runtime(profile));
}

static int read_profile(gauge *state, const limit_list *limits) {
  process_readings *process = state->process;
  state->peaks = calloc(limits->count, sizeof *state->peaks);
  process->readings = calloc(limits->count, sizeof *process->readings);
  if (!state->peaks || !process->readings) return fail_memory();
  process->count = limits->count;
  hcen_status status = hcen_take_sight(state->profile, &state->request.window,
                                       &state->sight, &state->error);
  if (status == HCEN_OK) status = measure_heap(state, limits);
  for (size_t i = 0; status == HCEN_OK && i < limits->count; i++) {
    status = take_reading(state, &limits->items[i], i);
  }
  if (status != HCEN_OK) return fail_with(&state->error);
  return describe_process(state, process) ? STATUS_DONE : fail_memory();
}

int take_readings(const invocation *call, const char *path,
                  const limit_list *limits, process_readings *process) {
  *process = (process_readings){0};
  gauge state = {.profile = open_profile(call, path), .process = process};
  if (!state.profile) return STATUS_ERROR;
  int status = read_request(call, state.profile, &state.request);
  if (status == STATUS_DONE) status = read_profile(&state, limits);
  free(state.peaks);
  free_request(&state.request);
  return close_profile(call, state.profile, status);
}

void free_readings(process_readings *process) {
  for (size_t i = 0; i < process->count; i++) {
    hcen_buffer_free(&process->readings[i].blind_spot);
    hcen_buffer_free(&process->readings[i].doubt);
    hcen_buffer_free(&process->readings[i].nearest);
  }
  free(process->readings);
  free(process->file);
  free(process->job);
  free(process->runtime);
  hcen_findings_free(process->findings);
}
