/* Turns a census file's records into events. */
#include "lib/read/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/read/frames.h"
#include "lib/read/scanner.h"

typedef enum reader_stage {
  READING,
  AFTER_END_RECORD,
  COUNTING_LOSSES,
  DONE
} reader_stage;

struct hcen_reader {
  hcen_allocator allocator;
  char name[256];
  int descriptor; /* -1 with the host's source. */
  hcen_catalog *own_catalog;
  hcen_scanner scanner;
  hcen_definitions definitions;
  hcen_assembler assembler;

  reader_stage stage;
  uint64_t record_offset;
  bool damaged;
  bool finished;
  uint64_t frames_written; /* As far as the file tells. */
  hcen_event event;
  hcen_error remark; /* Holds the text of a warning or of damage. */
  hcen_error failure;
};

static ptrdiff_t read_descriptor(void *context, void *bytes, size_t capacity) {
  return read(*(const int *)context, bytes, capacity);
}

bool hcen_looks_like_census(const void *bytes, size_t length) {
  static const uint8_t magic[] = HCEN_MAGIC;
  size_t compared = length < HCEN_MAGIC_SIZE ? length : HCEN_MAGIC_SIZE;
  size_t wrong = 0;
  for (size_t i = 0; i < compared; i++) {
    wrong += ((const uint8_t *)bytes)[i] != magic[i];
  }
  /* One damaged byte in the magic must not cost the whole file. */
  return compared == HCEN_MAGIC_SIZE ? wrong <= 1 : wrong == 0 && length > 0;
}

static void fail_scanning(hcen_reader *reader) {
  if (reader->scanner.read_errno) {
    hcen_fail_errno(&reader->failure, reader->scanner.read_errno, "%s",
                    reader->name);
  } else {
    hcen_fail_memory(&reader->failure);
  }
}

static void check_version(hcen_reader *reader, const hcen_header *header) {
  if (header->version == HCEN_FORMAT_VERSION) return;
  hcen_fail(&reader->failure, HCEN_ERROR_FORMAT,
            "%s: format version %" PRIu32
            " needs a later heapcensus; this one reads version %d",
            reader->name, header->version, HCEN_FORMAT_VERSION);
}

static void check_start(hcen_reader *reader) {
  hcen_cursor start = hcen_scanner_peek(&reader->scanner, HCEN_HEADER_SIZE);
  hcen_header header;
  if (start.failed) {
    fail_scanning(reader);
  } else if (!hcen_looks_like_census(start.at, start.left)) {
    hcen_fail(&reader->failure, HCEN_ERROR_FORMAT, "%s: %s", reader->name,
              start.left ? "not a census file" : "the file is empty");
  } else if (start.left == HCEN_HEADER_SIZE &&
             hcen_header_decode(start.at, &header) && header.is_sync) {
    check_version(reader, &header);
  }
}

static void start_reading(hcen_reader *reader, const hcen_reader_config *config,
                          hcen_catalog *catalog) {
  reader->allocator = config->allocator;
  snprintf(reader->name, sizeof reader->name, "%s",
           config->path ? config->path : "census");
  reader->descriptor = -1;
  reader->scanner.source = config->source;
  reader->scanner.window.allocator = &reader->allocator;
  reader->definitions.arena.allocator = &reader->allocator;
  reader->assembler.definitions = &reader->definitions;

  if (!catalog)
    catalog = reader->own_catalog = hcen_catalog_new(&reader->allocator);
  reader->definitions.catalog = catalog;
  if (!catalog) {
    hcen_fail_memory(&reader->failure);
    return;
  }
  if (!config->source.read && config->path) {
    reader->descriptor = open(config->path, O_RDONLY | O_CLOEXEC);
    if (reader->descriptor < 0) {
      hcen_fail_errno(&reader->failure, errno, "%s", reader->name);
      return;
    }
    reader->scanner.source =
        (hcen_source){read_descriptor, &reader->descriptor};
  }
  check_start(reader);
}

hcen_reader *hcen_reader_open_into(const hcen_reader_config *host_config,
                                   hcen_catalog *catalog, hcen_error *error) {
  hcen_reader_config config;
  hcen_copy_sized(&config, sizeof config, host_config);
  if (!config.path && !config.source.read) {
    hcen_fail(error, HCEN_ERROR_ARGUMENT,
              "hcen_reader_open needs `size`, and a path or a source");
    return NULL;
  }
  hcen_reader *reader = hcen_allocate(&config.allocator, sizeof *reader);
  if (!reader) {
    hcen_fail_memory(error);
    return NULL;
  }
  start_reading(reader, &config, catalog);
  if (error) *error = reader->failure;
  if (reader->failure.status == HCEN_OK) return reader;
  hcen_reader_close(reader);
  return NULL;
}

hcen_reader *hcen_reader_open(const hcen_reader_config *config,
                              hcen_error *error) {
  return hcen_reader_open_into(config, NULL, error);
}

void hcen_reader_close(hcen_reader *reader) {
  if (!reader) return;
  if (reader->descriptor >= 0) close(reader->descriptor);
  hcen_buffer_free(&reader->scanner.window);
  hcen_definitions_free(&reader->definitions);
  hcen_catalog_free(reader->own_catalog);
  hcen_allocator allocator = reader->allocator;
  hcen_release(&allocator, reader, sizeof *reader);
}

/* Here and below, true means that `reader->event` is ready. */
static bool remark(hcen_reader *reader, hcen_event_kind kind,
                   const char *what) {
  hcen_fail(&reader->remark, HCEN_OK, "%s: byte %" PRIu64 ": %s", reader->name,
            reader->record_offset, what);
  reader->event = (hcen_event){.kind = kind, .text = reader->remark.message};
  if (kind == HCEN_EVENT_DAMAGE) reader->damaged = true;
  return true;
}

static bool fail_at_record(hcen_reader *reader, hcen_status status,
                           const char *what) {
  hcen_fail(&reader->failure, status, "%s: byte %" PRIu64 ": %s", reader->name,
            reader->record_offset, what);
  return false;
}

static bool handle_problem(hcen_reader *reader, hcen_decoded problem) {
  const hcen_error *cause = hcen_catalog_error(reader->definitions.catalog);
  switch (problem) {
    case HCEN_DECODED:
      break;
    case HCEN_MALFORMED:
      return remark(reader, HCEN_EVENT_DAMAGE, "skipped a malformed record");
    case HCEN_UNDEFINED:
      /* After damage this is only to be expected; the losses are counted. */
      return !reader->damaged &&
             remark(reader, HCEN_EVENT_DAMAGE,
                    "skipped a record that depends on a missing one");
    case HCEN_CONTRADICTED:
      reader->stage = COUNTING_LOSSES;
      return remark(reader, HCEN_EVENT_DAMAGE,
                    "another recording seems to begin here; skipped the rest");
    case HCEN_NO_MEMORY:
      return fail_at_record(reader, HCEN_ERROR_MEMORY, "out of memory");
    case HCEN_CATALOG_FAILED:
      return fail_at_record(reader, cause->status, cause->message);
  }
  return false;
}

static bool read_text_event(hcen_reader *reader, hcen_event_kind kind,
                            hcen_cursor *payload) {
  reader->event = (hcen_event){.kind = kind};
  if (kind == HCEN_EVENT_NOTE) {
    reader->event.key = hcen_read_text(payload);
  } else {
    reader->event.time_ns = hcen_cursor_varint(payload);
  }
  reader->event.text = hcen_read_text(payload);
  return !payload->failed || handle_problem(reader, HCEN_MALFORMED);
}

static bool read_frame(hcen_reader *reader, hcen_cursor *payload) {
  hcen_cursor start = *payload;
  uint64_t number = hcen_cursor_varint(&start);
  if (number >= reader->frames_written) reader->frames_written = number + 1;

  const hcen_frame *frame = NULL;
  hcen_decoded result =
      hcen_assemble_frame(&reader->assembler, payload, &frame);
  if (result != HCEN_DECODED) return handle_problem(reader, result);
  reader->event = (hcen_event){
      .kind = HCEN_EVENT_FRAME, .frame = frame, .time_ns = frame->time_ns};
  return true;
}

static bool read_end(hcen_reader *reader, hcen_cursor *payload) {
  uint64_t frames_written = hcen_cursor_varint(payload);
  if (payload->failed) return handle_problem(reader, HCEN_MALFORMED);
  reader->frames_written = frames_written;
  reader->finished = true;
  reader->stage = AFTER_END_RECORD;
  return false;
}

static bool read_record(hcen_reader *reader, const hcen_header *header,
                        hcen_cursor *payload) {
  if (header->is_sync) {
    check_version(reader, header);
    return false;
  }
  switch (header->type) {
    case HCEN_RECORD_DOMAIN:
    case HCEN_RECORD_SERIES:
    case HCEN_RECORD_IDENTITY:
    case HCEN_RECORD_PATHS:
    case HCEN_RECORD_GAPS:
      return handle_problem(
          reader,
          hcen_definitions_read(&reader->definitions, header->type, payload));
    case HCEN_RECORD_ROWS:
      return handle_problem(reader,
                            hcen_assemble_rows(&reader->assembler, payload));
    case HCEN_RECORD_FRAME:
      return read_frame(reader, payload);
    case HCEN_RECORD_MARKER:
      return read_text_event(reader, HCEN_EVENT_MARKER, payload);
    case HCEN_RECORD_MESSAGE:
      return read_text_event(reader, HCEN_EVENT_MESSAGE, payload);
    case HCEN_RECORD_NOTE:
      return read_text_event(reader, HCEN_EVENT_NOTE, payload);
    case HCEN_RECORD_END:
      return read_end(reader, payload);
    default:
      return (header->flags & HCEN_RECORD_REQUIRED) &&
             fail_at_record(reader, HCEN_ERROR_FORMAT,
                            "this record needs a later heapcensus");
  }
}

static bool read_on(hcen_reader *reader) {
  hcen_header header;
  hcen_cursor payload;
  char what[64];
  reader->record_offset = reader->scanner.offset;
  switch (hcen_scanner_next(&reader->scanner, &header, &payload)) {
    case HCEN_SCAN_RECORD:
      return read_record(reader, &header, &payload);
    case HCEN_SCAN_DAMAGE:
      snprintf(what, sizeof what, "skipped %" PRIu64 " damaged bytes",
               reader->scanner.offset - reader->record_offset);
      return remark(reader, HCEN_EVENT_DAMAGE, what);
    case HCEN_SCAN_END:
      reader->stage = COUNTING_LOSSES;
      return remark(reader, HCEN_EVENT_WARNING,
                    "the file stops early: the run was killed or is still "
                    "going, or the file was cut");
    case HCEN_SCAN_FAILED:
      fail_scanning(reader);
  }
  return false;
}

static bool check_nothing_follows(hcen_reader *reader) {
  reader->stage = COUNTING_LOSSES;
  reader->record_offset = reader->scanner.offset;
  hcen_cursor rest = hcen_scanner_peek(&reader->scanner, 1);
  if (rest.failed) fail_scanning(reader);
  return rest.left > 0 && remark(reader, HCEN_EVENT_DAMAGE,
                                 "skipped what follows the end of the run");
}

static bool count_losses(hcen_reader *reader) {
  reader->stage = DONE;
  uint64_t delivered = reader->assembler.delivered;
  if (delivered >= reader->frames_written) return false;
  hcen_fail(&reader->remark, HCEN_OK,
            "%s: lost %" PRIu64 " of %" PRIu64 " frames to damage",
            reader->name, reader->frames_written - delivered,
            reader->frames_written);
  reader->event =
      (hcen_event){.kind = HCEN_EVENT_DAMAGE, .text = reader->remark.message};
  return true;
}

static bool advance(hcen_reader *reader) {
  switch (reader->stage) {
    case READING:
      return read_on(reader);
    case AFTER_END_RECORD:
      return check_nothing_follows(reader);
    case COUNTING_LOSSES:
      return count_losses(reader);
    case DONE:
      break;
  }
  reader->event =
      (hcen_event){.kind = HCEN_EVENT_END, .finished = reader->finished};
  return true;
}

hcen_status hcen_reader_next(hcen_reader *reader, const hcen_event **event,
                             hcen_error *error) {
  if (!reader || !event) {
    return hcen_fail(
        error, HCEN_ERROR_ARGUMENT,
        "hcen_reader_next needs a reader and a place for the event");
  }
  while (reader->failure.status == HCEN_OK) {
    if (advance(reader)) {
      *event = &reader->event;
      return HCEN_OK;
    }
  }
  *event = NULL;
  if (error) *error = reader->failure;
  return reader->failure.status;
}
