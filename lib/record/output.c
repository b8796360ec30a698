#include "lib/record/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/clock.h"
#include "lib/base/cursor.h"
#include "lib/base/error.h"
#include "lib/base/hash.h"
#include "lib/record/claim.h"
#include "lib/record/recorder.h"

/* So that three quarters of the cap always hold history. */
enum { PARTS_IN_CAP = 4 };

void hcen_output_break(hcen_recorder *recorder, const hcen_error *cause) {
  recorder->output.is_broken = true;
  hcen_recorder_stop(recorder, cause);
}

/* ---- Writing ---- */

static bool name_part(const hcen_output *output, uint64_t part,
                      char path[HCEN_FILE_PATH_SIZE]) {
  char infix[64];
  snprintf(infix, sizeof infix, "part-%s-%" PRIu64, output->profile, part);
  return hcen_name_beside(output->file.path, infix, path);
}

static void make_room_on_disk(hcen_output *output, size_t bytes) {
  while (output->oldest_part < output->part &&
         output->closed_bytes + output->file.length + bytes >
             output->disk_limit) {
    char path[HCEN_FILE_PATH_SIZE];
    struct stat status;
    if (name_part(output, output->oldest_part++, path) &&
        stat(path, &status) == 0 && unlink(path) == 0 &&
        (uint64_t)status.st_size <= output->closed_bytes) {
      output->closed_bytes -= (uint64_t)status.st_size;
    }
  }
  if (output->oldest_part == output->part) output->closed_bytes = 0;
}

static hcen_status write_to_sink(const hcen_recorder *recorder,
                                 const hcen_buffer *out, hcen_error *error) {
  const hcen_sink *sink = &recorder->config.sink;
  for (size_t done = 0; done < out->length;) {
    errno = 0;
    ptrdiff_t taken =
        sink->write(sink->context, out->bytes + done, out->length - done);
    if (taken > 0) {
      done += (size_t)taken;
    } else if (taken == 0 || errno != EINTR) {
      const char *path = recorder->output.file.path;
      return hcen_fail_errno(error, errno ? errno : EIO, "cannot write %s",
                             path[0] ? path : "the census");
    }
  }
  return HCEN_OK;
}

void hcen_output_drain(hcen_recorder *recorder) {
  hcen_output *output = &recorder->output;
  hcen_writer *writer = &recorder->writer;
  if (output->disk_limit) make_room_on_disk(output, writer->out.length);
  hcen_error error;
  if (!output->is_broken &&
      (hcen_writer_status(writer, &error) != HCEN_OK ||
       write_to_sink(recorder, &writer->out, &error) != HCEN_OK)) {
    hcen_output_break(recorder, &error);
  }
  hcen_buffer_truncate(&writer->out, 0);
}

void hcen_output_note(hcen_recorder *recorder, const char *key,
                      const char *value) {
  hcen_fields *notes = &recorder->output.notes;
  const char *before = hcen_fields_get(notes, key);
  if (before && strcmp(before, value) == 0) return;
  if (hcen_fields_set(notes, key, value, HCEN_MAX_DECLARATIONS) ==
      HCEN_ERROR_MEMORY) {
    recorder->writer.starved = true;
  }
  hcen_writer_note(&recorder->writer, key, value);
}

/* ---- Parts ---- */

static void write_head(hcen_recorder *recorder) {
  const hcen_output *output = &recorder->output;
  hcen_writer *writer = &recorder->writer;
  if (recorder->is_live || output->disk_limit || output->run.is_given) {
    hcen_writer_note(writer, "run", output->run.id);
    hcen_writer_note(writer, "profile", output->profile);
  }
  if (output->part > 1) {
    char number[24];
    snprintf(number, sizeof number, "%" PRIu64, output->part);
    hcen_writer_note(writer, "part", number);
  }
  const hcen_buffer *notes = &output->notes.text;
  hcen_cursor cursor = hcen_cursor_over(notes->bytes, notes->length);
  while (cursor.left > 0) {
    const char *key = hcen_cursor_string(&cursor);
    hcen_writer_note(writer, key, hcen_cursor_string(&cursor));
  }
}

static void begin_next_part(hcen_recorder *recorder) {
  recorder->output.part++;
  hcen_writer_restart(&recorder->writer);
  write_head(recorder);
  hcen_output_drain(recorder);
}

static void rotate(hcen_recorder *recorder) {
  hcen_output *output = &recorder->output;
  hcen_file *file = &output->file;
  hcen_writer_note(&recorder->writer, "continued", "yes");
  hcen_writer_end(&recorder->writer);
  hcen_output_drain(recorder);
  char closed[HCEN_FILE_PATH_SIZE];
  if (hcen_file_is_in_place(file) && name_part(output, output->part, closed) &&
      rename(file->path, closed) == 0) {
    output->closed_bytes += file->length;
  }
  hcen_file_close(file, true);
  hcen_error error;
  int next = hcen_open_for_appending(file->path, O_CREAT | O_EXCL, file->mode);
  if (hcen_file_adopt(file, next) ||
      hcen_claim_beside(file, output->wanted, &error) == HCEN_OK) {
    begin_next_part(recorder);
  } else {
    hcen_output_break(recorder, &error);
  }
}

void hcen_output_prepare(hcen_recorder *recorder) {
  hcen_output *output = &recorder->output;
  if (hcen_file_was_cut(&output->file)) {
    begin_next_part(recorder);
  } else if (output->disk_limit && recorder->writer.frame_count > 0 &&
             output->file.length >= output->disk_limit / PARTS_IN_CAP) {
    rotate(recorder);
  }
}

void hcen_output_end(hcen_recorder *recorder) {
  if (hcen_file_was_cut(&recorder->output.file)) begin_next_part(recorder);
  hcen_writer_end(&recorder->writer);
  hcen_output_drain(recorder);
}

/* ---- Opening ---- */

/* The program may change its directory before the next part begins. */
static void resolve_path(char path[HCEN_FILE_PATH_SIZE]) {
  char resolved[HCEN_FILE_PATH_SIZE];
  if (realpath(path, resolved)) memcpy(path, resolved, strlen(resolved) + 1);
}

static void begin_profile(hcen_recorder *recorder) {
  hcen_output *output = &recorder->output;
  resolve_path(output->file.path);
  uint64_t id = hcen_hash(output->file.path, strlen(output->file.path),
                          hcen_read_clock(CLOCK_REALTIME));
  snprintf(output->profile, sizeof output->profile, "%016" PRIx64, id);
  output->part = output->oldest_part = 1;
  output->closed_bytes = 0;
  write_head(recorder);
}

hcen_status hcen_output_open(hcen_recorder *recorder, const char *pattern,
                             const char *run, hcen_error *outcome) {
  hcen_output *output = &recorder->output;
  output->notes.text.allocator = &recorder->config.allocator;
  if (recorder->config.sink.write) {
    output->disk_limit = 0;
    return HCEN_OK;
  }
  if (!hcen_expand_pattern(pattern, output->wanted)) {
    return hcen_fail_errno(outcome, ENAMETOOLONG, "cannot write %s", pattern);
  }
  output->run = hcen_this_run(run);
  if (hcen_claim(&output->file, output->wanted, &output->run, outcome) !=
      HCEN_OK) {
    hcen_retire(pattern, &output->run);
    return outcome->status;
  }
  recorder->config.sink = (hcen_sink){hcen_file_write, &output->file};
  resolve_path(output->wanted);
  begin_profile(recorder);
  return HCEN_OK;
}

void hcen_output_open_again(hcen_recorder *recorder) {
  hcen_output *output = &recorder->output;
  hcen_error error;
  if (hcen_claim_beside(&output->file, output->wanted, &error) != HCEN_OK) {
    hcen_output_break(recorder, &error);
    return;
  }
  hcen_writer_restart(&recorder->writer);
  begin_profile(recorder);
  hcen_output_drain(recorder);
}
