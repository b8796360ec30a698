#include "lib/monitor/life.h"

#include <errno.h>
#include <stdio.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/monitor/allocators.h"
#include "lib/monitor/figures.h"
#include "lib/monitor/forks.h"
#include "lib/monitor/frames.h"
#include "lib/monitor/notes.h"
#include "lib/monitor/plan.h"
#include "lib/monitor/snapshot.h"
#include "lib/monitor/thread.h"
#include "lib/monitor/visits.h"
#include "lib/record/options.h"

/* ---- Options ---- */

/* Says which options this runtime cannot honour, and clears them. */
static void fit_options_to_host(const hcen_host *host, hcen_options *options) {
  unsigned traits = host->traits;
  bool samples = host->sampler || (traits & HCEN_CAN_SAMPLE_TIME);
  bool counts = host->count != NULL;
  if (options->snapshots == HCEN_SNAPSHOTS_OFF) traits |= HCEN_CAN_SNAPSHOT;
  const struct {
    const char *name;
    uint64_t *value;
    bool is_honoured;
  } all[] = {
      {"holders=on", &options->holders, counts && (traits & HCEN_CAN_TRACE)},
      {"sample", &options->sample_ns, samples},
      {"clock=wall", &options->wall_clock, samples},
      {"depth", &options->depth,
       samples || (traits & HCEN_CAN_SAMPLE_ALLOCATIONS)},
      {"allocations=on", &options->allocations,
       traits & HCEN_CAN_SAMPLE_ALLOCATIONS},
      {"hugepages=on", &options->huge_pages, traits & HCEN_CAN_USE_HUGE_PAGES},
      {"snapshots=on", &options->snapshots, traits & HCEN_CAN_SNAPSHOT},
      {"interval", &options->interval_ns, counts},
      {"signal", &options->signal, counts}};
  for (size_t i = 0; i < HCEN_COUNT_OF(all); i++) {
    if (!*all[i].value || all[i].is_honoured) continue;
    *all[i].value = 0;
    hcen_error line;
    hcen_fail(&line, HCEN_OK,
              "HEAPCENSUS: %.100s cannot honour %s; recording without it",
              host->runtime ? host->runtime : "this runtime", all[i].name);
    host->report(host->context, line.message);
  }
}

static bool read_options(const hcen_host *host, hcen_options *options,
                         hcen_error *error) {
  if (host->options) {
    hcen_copy_sized(options, sizeof *options, host->options);
    options->size = sizeof *options;
    return true;
  }
  options->size = sizeof *options;
  bool records = hcen_options_read_variable(options, host->own_options,
                                            host->own_option_count, error);
  if (error->status != HCEN_OK) host->report(host->context, error->message);
  return records;
}

/* ---- Opening ---- */

static void begin_span(hcen_monitor *monitor) {
  if (!monitor->sampler_keeps_time || !monitor->options.sample_ns) return;
  hcen_span_config span = {.size = sizeof span,
                           .interval_ns = monitor->options.sample_ns,
                           .wall_clock = monitor->options.wall_clock != 0,
                           .no_histogram = true};
  hcen_error error;
  monitor->span = hcen_span_begin(monitor->sampler, &span, &error);
  if (!monitor->span)
    hcen_monitor_missed(monitor, "stacks.timer", error.message);
}

static void end_span(hcen_monitor *monitor) {
  hcen_span_end(monitor->span);
  monitor->span = NULL;
  hcen_sampler_flush(monitor->sampler);
}

static bool open_sampler(hcen_monitor *monitor, const hcen_host *host) {
  hcen_sampler_config config;
  if (!hcen_copy_sized(&config, sizeof config, host->sampler)) return true;
  config.size = sizeof config;
  config.recorder = monitor->recorder;
  config.allocator = hcen_uncapped_allocator(monitor);
  if (monitor->options.depth) {
    config.depth =
        (size_t)hcen_least(monitor->options.depth, HCEN_MAX_PATH_DEPTH);
  }
  monitor->sampler_keeps_time = config.request != NULL;
  monitor->sampler = hcen_sampler_open(&config, NULL);
  return monitor->sampler != NULL;
}

static void start_keeping_time(hcen_monitor *monitor) {
  monitor->pace = hcen_pace_start(&monitor->options);
  monitor->born_ns = monitor->last_census_ns = hcen_now(monitor->recorder);
  monitor->figures.next_ns = monitor->options.periodic_off
                                 ? UINT64_MAX
                                 : monitor->born_ns + 10 * HCEN_MILLISECOND;
  monitor->next_tending_ns = monitor->born_ns + 100 * HCEN_MILLISECOND;
  hcen_notes_of_process(monitor);
  begin_span(monitor);
  hcen_notes_flush(monitor);
  hcen_plan_ahead(monitor);
  hcen_thread_start(monitor);
}

static bool open_recorder(hcen_monitor *monitor, hcen_error *error) {
  const hcen_host *host = &monitor->host;
  char job[HCEN_FILE_PATH_SIZE];
  hcen_spell_job(host, &monitor->options, job, sizeof job);
  hcen_config config = {.size = sizeof config,
                        .options = &monitor->options,
                        .runtime = host->runtime,
                        .job = job,
                        .report = host->report,
                        .clock = host->clock,
                        .context = host->context,
                        .allocator = hcen_uncapped_allocator(monitor)};
  hcen_origin origin = {
      .is_live = true, .is_compiled = hcen_host_has(monitor, HCEN_IS_COMPILED)};
  monitor->recorder = hcen_recorder_open(&config, origin, error);
  if (!monitor->recorder) return false;
  monitor->notes.text.allocator = &monitor->recorder->config.allocator;
  if (hcen_frames_declare(monitor, host) && open_sampler(monitor, host)) {
    return true;
  }
  if (hcen_rejection(monitor->recorder) == HCEN_OK) {
    hcen_recorder_starve(monitor->recorder);
  }
  *error = *hcen_last_error(monitor->recorder);
  hcen_tell_of_failure();
  return false;
}

static void free_monitor(hcen_monitor *monitor) {
  hcen_sampler_close(monitor->sampler);
  hcen_buffer_free(&monitor->notes.text);
  hcen_allocator ours = hcen_uncapped_allocator(monitor);
  hcen_release(&ours, monitor->probe, HCEN_PROBE_BYTES);
  hcen_close(monitor->recorder, NULL);
  hcen_allocator allocator = monitor->host.allocator;
  hcen_release(&allocator, monitor, sizeof *monitor);
}

static hcen_monitor *open_monitor(const hcen_host *given, hcen_error *error) {
  hcen_host host;
  if (!hcen_copy_sized(&host, sizeof host, given)) {
    hcen_fail(error, HCEN_ERROR_ARGUMENT,
              "hcen_monitor_open: host.size is not set");
    return NULL;
  }
  if (!host.report) host.report = hcen_report_to_stderr;
  hcen_options options;
  if (!read_options(&host, &options, error)) return NULL;
  fit_options_to_host(&host, &options);

  hcen_monitor *monitor = hcen_allocate(&host.allocator, sizeof *monitor);
  if (!monitor) {
    hcen_fail_memory(error);
    host.report(host.context, error->message);
    hcen_tell_of_failure();
    return NULL;
  }
  monitor->host = host;
  monitor->options = options;
  if (!open_recorder(monitor, error)) {
    free_monitor(monitor);
    return NULL;
  }
  hcen_enlist_monitor(monitor);
  hcen_lock(monitor->recorder);
  start_keeping_time(monitor);
  hcen_unlock(monitor->recorder);
  return monitor;
}

hcen_monitor *hcen_monitor_open(const hcen_host *host, hcen_error *error) {
  int saved_errno = errno;
  hcen_error outcome = {0};
  hcen_monitor *monitor = open_monitor(host, &outcome);
  if (error) *error = outcome;
  errno = saved_errno;
  return monitor;
}

/* ---- Forking ---- */

void hcen_start_in_child(hcen_monitor *monitor) {
  hcen_recorder *recorder = monitor->recorder;
  /* The samples that wait are the parent's, so they are queued and dropped. */
  end_span(monitor);
  hcen_fields_remove(&recorder->output.notes, "pid");
  hcen_fields_remove(&recorder->output.notes, "peak_resident_bytes");
  hcen_recorder_start_child(recorder);

  hcen_pace parents = monitor->pace;
  monitor->our_cpu_ns = 0;
  monitor->failed_snapshots = 0;
  monitor->peak = (hcen_peak){0};
  monitor->owes_census = monitor->has_census = false;
  monitor->most_counted_bytes = monitor->most_traced_bytes = 0;
  monitor->figures.most_live_bytes = monitor->figures.most_used_bytes = 0;
  monitor->figures.most_resident_bytes = 0;
  atomic_store(&monitor->charged_ns, 0);
  start_keeping_time(monitor);
  for (size_t i = 0; i < HCEN_WORKS; i++)
    monitor->pace.last[i] = parents.last[i];
}

/* ---- Stopping ---- */

void hcen_finish_profile(hcen_monitor *monitor) {
  hcen_recorder *recorder = monitor->recorder;
  atomic_store(&monitor->thread.must_end, true);
  if (!recorder->writing) {
    hcen_snapshot_finish(monitor, 0);
    if (monitor->failed_snapshots > 1) {
      hcen_monitor_missed(
          monitor, "heap.snapshots",
          "The last snapshots all failed, so the end of the run was not "
          "counted: give it more memory, or set snapshots=off.");
    }
    end_span(monitor);
    hcen_figures_note_peak(monitor, 0);
    hcen_notes_flush(monitor);
    hcen_recorder_finish(recorder);
  }
  atomic_store(&monitor->has_ended, true);
}

hcen_status hcen_monitor_stop(hcen_monitor *monitor) {
  if (!monitor || monitor->is_torn) return HCEN_OK;
  int saved_errno = errno;
  hcen_thread_join(monitor);
  hcen_visit_last(monitor);
  hcen_lock(monitor->recorder);
  hcen_finish_profile(monitor);
  hcen_status status = hcen_recorder_status(monitor->recorder);
  hcen_unlock(monitor->recorder);
  errno = saved_errno;
  return status;
}

void hcen_monitor_close(hcen_monitor *monitor) {
  if (!monitor) return;
  hcen_monitor_stop(monitor);
  hcen_dismiss_monitor(monitor);
  if (!monitor->is_torn) free_monitor(monitor);
}

/* ---- Its parts ---- */

bool hcen_monitor_is_recording(const hcen_monitor *monitor) {
  return monitor && !atomic_load(&monitor->has_ended) &&
         !monitor->recorder->stopped;
}

bool hcen_monitor_has_counted(hcen_monitor *monitor) {
  if (!monitor || atomic_load(&monitor->has_forked)) return false;
  hcen_lock(monitor->recorder);
  const hcen_snapshot *snapshot = &monitor->snapshot;
  bool has_counted =
      monitor->has_census || (snapshot->is_under_way && !snapshot->was_ended);
  hcen_unlock(monitor->recorder);
  return has_counted;
}

const hcen_options *hcen_monitor_options(const hcen_monitor *monitor) {
  static const hcen_options none;
  return monitor ? &monitor->options : &none;
}

hcen_recorder *hcen_monitor_recorder(const hcen_monitor *monitor) {
  return monitor ? monitor->recorder : NULL;
}

hcen_domain *hcen_monitor_domain(const hcen_monitor *monitor) {
  return monitor ? monitor->domain : NULL;
}

hcen_sampler *hcen_monitor_sampler(const hcen_monitor *monitor) {
  return monitor ? monitor->sampler : NULL;
}
