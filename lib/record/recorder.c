/* A recorder's life: opening, failing and closing. */
#include "lib/record/recorder.h"

#include <time.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/record/census.h"
#include "lib/record/declarations.h"
#include "lib/record/names.h"
#include "lib/record/queue.h"

static void report_message(const hcen_config *config, const char *message) {
  if (config->report) config->report(config->context, message);
}

hcen_status hcen_recorder_stop(hcen_recorder *recorder,
                               const hcen_error *cause) {
  if (!recorder->stopped) {
    recorder->stopped = true;
    hcen_fail(&recorder->error, cause->status, "%.480s; recording stopped",
              cause->message);
    if (cause->status != HCEN_ERROR_FORKED) {
      report_message(&recorder->config, recorder->error.message);
      if (!recorder->is_clone) hcen_tell_of_failure();
    }
  }
  return recorder->error.status;
}

hcen_status hcen_recorder_starve(hcen_recorder *recorder) {
  hcen_error cause;
  hcen_fail_memory(&cause);
  return hcen_recorder_stop(recorder, &cause);
}

hcen_status hcen_recorder_check_budgets(hcen_recorder *recorder) {
  if (atomic_load(&recorder->counting_budget.starved) ||
      atomic_load(&recorder->naming_budget.starved) ||
      atomic_load(&recorder->uncapped_budget.starved)) {
    return hcen_recorder_starve(recorder);
  }
  return hcen_recorder_status(recorder);
}

hcen_status hcen_recorder_refuse(hcen_recorder *recorder, const char *format,
                                 ...) {
  if (recorder->stopped || recorder->refusing) return HCEN_ERROR_ARGUMENT;
  va_list arguments;
  va_start(arguments, format);
  hcen_vfail(&recorder->error, HCEN_ERROR_ARGUMENT, format, arguments);
  va_end(arguments);
  recorder->refusing = true;
  report_message(&recorder->config, recorder->error.message);
  recorder->refusing = false;
  return HCEN_ERROR_ARGUMENT;
}

bool hcen_is_recording(hcen_recorder *recorder) {
  if (recorder && recorder->writing) {
    hcen_recorder_refuse(recorder, "called from inside `describe` or the sink");
  }
  return recorder && !recorder->stopped && !recorder->writing;
}

const hcen_error *hcen_last_error(const hcen_recorder *recorder) {
  static const hcen_error none = {HCEN_OK, ""};
  return recorder ? &recorder->error : &none;
}

uint64_t hcen_now(const hcen_recorder *recorder) {
  if (!recorder) return 0;
  const hcen_config *config = &recorder->config;
  return config->clock ? config->clock(config->context)
                       : hcen_read_clock(CLOCK_MONOTONIC) - recorder->start_ns;
}

static void create_recorder_lock(hcen_recorder *recorder) {
  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&recorder->lock, &recursive);
  pthread_mutexattr_destroy(&recursive);
}

void hcen_lock(hcen_recorder *recorder) {
  if (recorder) pthread_mutex_lock(&recorder->lock);
}

void hcen_unlock(hcen_recorder *recorder) {
  if (recorder) pthread_mutex_unlock(&recorder->lock);
}

static void fill_defaults(hcen_config *config, hcen_options *options) {
  hcen_copy_sized(options, sizeof *options, config->options);
  options->out[sizeof options->out - 1] = 0;
  options->run[sizeof options->run - 1] = 0;
  if (!config->out || !config->out[0]) {
    config->out = options->out[0] ? options->out : "heapcensus.%p.census";
  }
  if (!config->memory_limit) {
    config->memory_limit = options->memory_limit < SIZE_MAX
                               ? (size_t)options->memory_limit
                               : SIZE_MAX;
  }
}

static hcen_recorder *new_recorder(const hcen_config *config,
                                   const hcen_options *options,
                                   hcen_origin origin) {
  hcen_recorder *recorder = hcen_allocate(&config->allocator, sizeof *recorder);
  if (!recorder) return NULL;
  recorder->config = *config;
  recorder->config.report = NULL; /* Until hcen_open has succeeded. */
  create_recorder_lock(recorder);
  recorder->process = getpid();
  recorder->start_ns = hcen_read_clock(CLOCK_MONOTONIC);
  const hcen_allocator *allocator = &recorder->config.allocator;
  size_t half = config->memory_limit - config->memory_limit / 2;
  hcen_budget_init(&recorder->counting_budget, allocator, half);
  hcen_budget_init(&recorder->naming_budget, allocator, half);
  hcen_budget_init(&recorder->uncapped_budget, allocator, 0);
  hcen_names_init(recorder);
  recorder->queue.allocator = allocator;
  recorder->descriptions.allocator = allocator;
  hcen_writer_init(&recorder->writer, allocator);
  recorder->output.disk_limit = options->disk_limit;
  recorder->room.is_unlimited = options->interval_ns != 0;
  /* A host with its own clock may be replaying an earlier run. */
  recorder->is_live = origin.is_live || (!config->clock && !config->sink.write);
  if (recorder->is_live) {
    hcen_sources_init(&recorder->sources, &recorder->naming_budget,
                      origin.is_compiled);
  }
  return recorder;
}

static void free_recorder(hcen_recorder *recorder) {
  while (recorder->open_censuses) hcen_cancel(recorder->open_censuses);
  hcen_declarations_free(recorder);
  hcen_names_free(recorder);
  hcen_buffer_free(&recorder->queue);
  hcen_writer_free(&recorder->writer);
  hcen_buffer_free(&recorder->descriptions);
  hcen_buffer_free(&recorder->output.notes.text);
  if (recorder->is_live) hcen_map_free(&recorder->sources.known);
  hcen_file_close(&recorder->output.file, recorder->process == getpid());
  hcen_allocator allocator = recorder->config.allocator;
  hcen_release(&allocator, recorder, sizeof *recorder);
}

static void note_job(hcen_recorder *recorder, const hcen_config *config) {
  if (config->runtime) hcen_note(recorder, "runtime", config->runtime);
  if (config->job) hcen_note(recorder, "job", config->job);
  if (recorder->sources.directory[0]) {
    hcen_note(recorder, "directory", recorder->sources.directory);
  }
  if (config->clock) return;
  time_t now = time(NULL);
  struct tm parts;
  char date[32];
  if (gmtime_r(&now, &parts) &&
      strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts)) {
    hcen_note(recorder, "date", date);
  }
}

static hcen_status start_recording(hcen_recorder *recorder,
                                   const hcen_config *config, const char *run,
                                   hcen_error *outcome) {
  if (hcen_output_open(recorder, config->out, run, outcome) != HCEN_OK) {
    return outcome->status;
  }
  note_job(recorder, config);
  if (hcen_flush(recorder) != HCEN_OK) *outcome = recorder->error;
  return outcome->status;
}

hcen_recorder *hcen_recorder_open(const hcen_config *host_config,
                                  hcen_origin origin, hcen_error *error) {
  hcen_config config;
  if (!hcen_copy_sized(&config, sizeof config, host_config)) {
    hcen_fail(error, HCEN_ERROR_ARGUMENT, "hcen_open: config.size is not set");
    return NULL;
  }
  hcen_options options;
  fill_defaults(&config, &options);

  hcen_error outcome = {0};
  hcen_recorder *recorder = new_recorder(&config, &options, origin);
  if (!recorder) {
    hcen_fail_memory(&outcome);
  } else if (start_recording(recorder, &config, options.run, &outcome) ==
             HCEN_OK) {
    recorder->config.report = config.report;
  } else {
    free_recorder(recorder);
    recorder = NULL;
  }
  if (outcome.message[0]) report_message(&config, outcome.message);
  if (!recorder) hcen_tell_of_failure();
  if (error) *error = outcome;
  return recorder;
}

hcen_recorder *hcen_open(const hcen_config *config, hcen_error *error) {
  return hcen_recorder_open(config, (hcen_origin){0}, error);
}

void hcen_recorder_leave_parent(hcen_recorder *recorder) {
  create_recorder_lock(recorder);
  hcen_file_close(&recorder->output.file, false);
  recorder->is_clone = true;
}

void hcen_recorder_start_child(hcen_recorder *recorder) {
  recorder->is_clone = false;
  hcen_buffer_truncate(&recorder->queue, 0);
  if (recorder->stopped) return;
  recorder->process = getpid();
  hcen_room_reset(recorder);
  hcen_output_open_again(recorder);
}

hcen_status hcen_recorder_finish(hcen_recorder *recorder) {
  if (!recorder->is_finished && hcen_flush(recorder) == HCEN_OK) {
    recorder->writing = true;
    hcen_output_end(recorder);
    recorder->writing = false;
  }
  if (!recorder->stopped) recorder->error = (hcen_error){0};
  recorder->is_finished = true;
  recorder->stopped = true;
  recorder->output.is_broken = true;
  hcen_file_close(&recorder->output.file, recorder->process == getpid());
  return recorder->error.status;
}

hcen_status hcen_close(hcen_recorder *recorder, hcen_error *error) {
  if (error) *error = (hcen_error){0};
  if (!recorder) return HCEN_OK;
  if (recorder->writing) {
    return hcen_fail(error, HCEN_ERROR_ARGUMENT,
                     "hcen_close: called from inside `describe` or the sink");
  }
  hcen_status status = hcen_recorder_finish(recorder);
  if (error && status != HCEN_OK) *error = recorder->error;
  free_recorder(recorder);
  return status;
}
