#include "lib/profile/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/ghc/import/executable.h"
#include "lib/import/names.h"
#include "lib/profile/formats.h"
#include "lib/read/reader.h"

struct hcen_input {
  hcen_import import;
  char *name;
  hcen_program *program;
  const hcen_importer *importer; /* NULL for a census. */
  void *state;
  hcen_reader *reader;
  size_t delivered; /* Of the queued events. */
  bool is_summed_up, borrows_catalog;
  hcen_event end;
};

static const hcen_input_options NO_OPTIONS;

static ptrdiff_t read_stream(void *context, void *bytes, size_t capacity) {
  hcen_stream *stream = context;
  if (!hcen_stream_need(stream, 1) && stream->failure.status != HCEN_OK) {
    errno = EIO;
    return -1;
  }
  size_t length = stream->left < capacity ? stream->left : capacity;
  memcpy(bytes, stream->at, length);
  hcen_stream_skip(stream, length);
  return (ptrdiff_t)length;
}

/* A failure to read is the cause of whatever the parser made of it. */
static hcen_status outcome(hcen_import *import, hcen_error *error) {
  const hcen_error *cause = &import->stream.failure;
  if (cause->status != HCEN_OK) {
    hcen_fail(&import->failure, cause->status, "%.200s: %s", import->name,
              cause->message);
  }
  if (error && hcen_import_failed(import)) *error = import->failure;
  return import->failure.status;
}

static void begin_pass(hcen_input *input) {
  hcen_import *import = &input->import;
  if (hcen_import_failed(import)) return;
  if (input->importer) {
    input->state = calloc(1, input->importer->state_size);
    hcen_import_allocated(import, input->state != NULL);
    return;
  }
  hcen_reader_config config = {.size = sizeof config,
                               .path = import->name,
                               .source = {read_stream, &import->stream}};
  input->reader =
      hcen_reader_open_into(&config, import->catalog, &import->failure);
}

static void end_pass(hcen_input *input) {
  if (input->state && input->importer->release) {
    input->importer->release(input->state);
  }
  free(input->state);
  hcen_reader_close(input->reader);
  input->state = NULL;
  input->reader = NULL;
  input->delivered = 0;
  input->is_summed_up = false;

  hcen_import *import = &input->import;
  import->place_unit = NULL;
  import->place = import->damage_count = import->frame_count = 0;
  import->done = import->finished = false;
  import->queued = 0;
}

static hcen_input *open_file(const char *name, hcen_raw_file file,
                             const hcen_input_options *options,
                             hcen_error *error) {
  hcen_input *input = calloc(1, sizeof *input);
  if (!input) {
    hcen_raw_file_close(&file);
    hcen_fail_memory(error);
    return NULL;
  }
  input->borrows_catalog = options->same_recording != NULL;
  hcen_import *import = &input->import;
  *import =
      (hcen_import){.name = input->name = strdup(name),
                    .executable = options->executable,
                    .wanted_id = options->wanted_id,
                    .catalog = input->borrows_catalog
                                   ? options->same_recording->import.catalog
                                   : hcen_catalog_new(NULL),
                    .stream = {.file = file}};
  if (!import->name || !import->catalog) {
    hcen_fail_memory(&import->failure);
  } else if (options->executable) {
    input->program = hcen_program_open(options->executable, &import->failure);
  }
  if (!hcen_import_failed(import)) {
    hcen_stream_restart(&import->stream);
    input->importer = hcen_choose_importer(import);
  }
  if (!hcen_import_failed(import)) hcen_stream_take_all(&import->stream);
  begin_pass(input);
  if (outcome(import, error) == HCEN_OK) return input;
  hcen_input_close(input);
  return NULL;
}

hcen_input *hcen_input_open(const char *path, const hcen_input_options *options,
                            hcen_error *error) {
  const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
  if (!options) options = &NO_OPTIONS;
  hcen_raw_file file = {.progress = options->progress,
                        .context = options->context};
  hcen_error cause;
  if (hcen_raw_file_open(&file, path, &cause) != HCEN_OK) {
    hcen_fail(error, cause.status, "%.300s: %s", name, cause.message);
    return NULL;
  }
  return open_file(name, file, options, error);
}

hcen_input *hcen_input_open_memory(const char *name, const void *bytes,
                                   size_t length, hcen_error *error) {
  hcen_raw_file file = {0};
  if (hcen_raw_file_copy(&file, bytes, length, error) != HCEN_OK) return NULL;
  return open_file(name, file, &NO_OPTIONS, error);
}

void hcen_input_close(hcen_input *input) {
  if (!input) return;
  hcen_import *import = &input->import;
  end_pass(input);
  hcen_free_names(import->names);
  hcen_free_names(import->stacks);
  if (!input->borrows_catalog) hcen_catalog_free(import->catalog);
  hcen_stream_close(&import->stream);
  hcen_buffer_free(&import->texts);
  hcen_program_close(input->program);
  free(import->queue);
  free(input->name);
  free(input);
}

static void report_gzip_fault(hcen_import *import) {
  hcen_stream *stream = &import->stream;
  if (!stream->is_compressed) return;
  /* The checksum comes last. */
  while (hcen_stream_need(stream, 1)) hcen_stream_skip(stream, stream->left);
  uint64_t offset = hcen_stream_file_offset(stream);
  if (stream->gzip_state == HCEN_GZIP_CUT) {
    import->finished = false;
    hcen_import_warn(import, "the gzip data stops early, at byte %" PRIu64,
                     offset);
  } else if (stream->gzip_state == HCEN_GZIP_DAMAGED) {
    hcen_import_damage(import,
                       "the gzip data is damaged at or before byte %" PRIu64
                       ", so what was read may be wrong too",
                       offset);
  }
}

static void sum_up(hcen_input *input) {
  hcen_import *import = &input->import;
  uint64_t damage_count = import->damage_count;
  import->place_unit = NULL;
  import->damage_count = 0;
  if (damage_count > HCEN_IMPORT_MAX_REPORTS) {
    hcen_import_damage(import, "skipped damage in %" PRIu64 " more places",
                       damage_count - HCEN_IMPORT_MAX_REPORTS);
  }
  report_gzip_fault(import);
  if (input->program && input->importer) {
    hcen_name_from_executable(import, input->program);
  } else if (input->program) {
    hcen_import_warn(import, "--exe is of no use here: a census has its names");
  }
  input->end =
      (hcen_event){.kind = HCEN_EVENT_END, .finished = import->finished};
  input->is_summed_up = true;
}

/* Gives NULL at the end of the census, and on failure. */
static const hcen_event *next_of_census(hcen_input *input) {
  hcen_import *import = &input->import;
  const hcen_event *event = NULL;
  hcen_error error;
  if (hcen_reader_next(input->reader, &event, &error) != HCEN_OK) {
    import->failure = error;
    return NULL;
  }
  if (event->kind != HCEN_EVENT_END) return event;
  import->done = true;
  import->finished = event->finished;
  return NULL;
}

static const hcen_event *next_event(hcen_input *input) {
  hcen_import *import = &input->import;
  while (input->delivered == import->queued) {
    if (input->is_summed_up) return &input->end;
    input->delivered = import->queued = 0;
    hcen_buffer_truncate(&import->texts, 0);
    if (import->done) {
      sum_up(input);
    } else if (input->importer) {
      input->importer->advance(import, input->state);
    } else {
      const hcen_event *event = next_of_census(input);
      if (event) return event;
    }
    if (hcen_import_failed(import)) return NULL;
  }
  hcen_queued_event *next = &import->queue[input->delivered++];
  next->event.text = (const char *)import->texts.bytes + next->text;
  return &next->event;
}

hcen_status hcen_input_next(hcen_input *input, const hcen_event **event,
                            hcen_error *error) {
  if (!hcen_import_failed(&input->import)) *event = next_event(input);
  return outcome(&input->import, error);
}

hcen_status hcen_input_rewind(hcen_input *input, hcen_error *error) {
  hcen_import *import = &input->import;
  end_pass(input);
  hcen_catalog_rewind(import->catalog);
  hcen_stream_restart(&import->stream);
  begin_pass(input);
  return outcome(import, error);
}

const hcen_catalog *hcen_input_catalog(const hcen_input *input) {
  return input->import.catalog;
}

const char *hcen_input_format(const hcen_input *input) {
  return input->importer ? input->importer->format : "census";
}
