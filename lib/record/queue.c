#include "lib/record/queue.h"

#include <errno.h>
#include <unistd.h>

#include "lib/base/cursor.h"
#include "lib/base/error.h"
#include "lib/record/provenance.h"

enum { LONG_QUEUE = 1 << 20 };

/* Each item starts with one of these, as a varint. */
typedef enum queue_tag {
  QUEUED_FRAME_START, /* series */
  QUEUED_ROW,         /* keys, values */
  QUEUED_FRAME_END,   /* a hcen_frame_facts */
  QUEUED_MARKER,      /* time, text */
  QUEUED_NOTE         /* key, value */
} queue_tag;

/* Keeps what was queued since `start`, or on a failure takes it back. */
static hcen_status queue_commit(hcen_recorder *recorder, size_t start) {
  if (recorder->queue.failed) hcen_recorder_starve(recorder);
  hcen_status status = hcen_recorder_check_budgets(recorder);
  if (status != HCEN_OK) hcen_buffer_truncate(&recorder->queue, start);
  return status;
}

size_t hcen_queue_begin_frame(const hcen_series *series) {
  hcen_buffer *queue = &series->recorder->queue;
  size_t start = queue->length;
  hcen_buffer_append_varint(queue, QUEUED_FRAME_START);
  hcen_buffer_append_varint(queue, series->number);
  return start;
}

void hcen_queue_row(const hcen_series *series, const uint64_t *keys,
                    const uint64_t *values) {
  hcen_buffer *queue = &series->recorder->queue;
  hcen_buffer_append_varint(queue, QUEUED_ROW);
  for (size_t i = 0; i < series->key_count; i++) {
    hcen_buffer_append_varint(queue, keys[i]);
  }
  for (size_t i = 0; i < series->value_count; i++) {
    hcen_buffer_append_varint(queue, values[i]);
  }
}

hcen_status hcen_queue_end_frame(const hcen_series *series, size_t start,
                                 const hcen_frame_facts *facts) {
  hcen_buffer *queue = &series->recorder->queue;
  hcen_buffer_append_varint(queue, QUEUED_FRAME_END);
  hcen_buffer_append(queue, facts, sizeof *facts);
  return queue_commit(series->recorder, start);
}

static hcen_status queue_commit_text(hcen_recorder *recorder, size_t start,
                                     const char *text) {
  bool whole = hcen_put_text(&recorder->queue, text);
  hcen_status status = queue_commit(recorder, start);
  return status == HCEN_OK && !whole ? HCEN_ERROR_LIMIT : status;
}

hcen_status hcen_marker(hcen_recorder *recorder, const char *text) {
  if (!hcen_is_recording(recorder)) return hcen_rejection(recorder);
  if (!text) return hcen_recorder_refuse(recorder, "hcen_marker: no text");
  size_t start = recorder->queue.length;
  hcen_buffer_append_varint(&recorder->queue, QUEUED_MARKER);
  hcen_buffer_append_varint(&recorder->queue, hcen_now(recorder));
  return queue_commit_text(recorder, start, text);
}

hcen_status hcen_note(hcen_recorder *recorder, const char *key,
                      const char *value) {
  if (!hcen_is_recording(recorder)) return hcen_rejection(recorder);
  if (!key || !key[0] || !value) {
    return hcen_recorder_refuse(recorder, "hcen_note: no key or no value");
  }
  size_t start = recorder->queue.length;
  hcen_buffer_append_varint(&recorder->queue, QUEUED_NOTE);
  hcen_put_text(&recorder->queue, key);
  return queue_commit_text(recorder, start, value);
}

static void break_output(hcen_recorder *recorder, const hcen_error *cause) {
  recorder->output_broken = true;
  hcen_recorder_stop(recorder, cause);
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
      const char *path = recorder->file.path;
      return hcen_fail_errno(error, errno ? errno : EIO, "cannot write %s",
                             path[0] ? path : "the census");
    }
  }
  return HCEN_OK;
}

static void drain_writer(hcen_recorder *recorder) {
  hcen_writer *writer = &recorder->writer;
  hcen_error error;
  if (hcen_writer_status(writer, &error) != HCEN_OK ||
      write_to_sink(recorder, &writer->out, &error) != HCEN_OK) {
    break_output(recorder, &error);
  }
  hcen_buffer_truncate(&writer->out, 0);
}

static void write_queued_row(hcen_writer *writer, hcen_cursor *cursor) {
  const hcen_series_definition *series =
      &writer->dictionary.series[writer->series];
  uint64_t row[HCEN_MAX_KEY_COLUMNS + HCEN_MAX_VALUE_COLUMNS];
  for (size_t i = 0; i < series->key_count + series->value_count; i++) {
    row[i] = hcen_cursor_varint(cursor);
  }
  hcen_writer_row(writer, row, row + series->key_count);
}

/* Returns whether the item completes something, which can then be written. */
static bool write_queued_item(hcen_writer *writer, hcen_cursor *cursor) {
  switch ((queue_tag)hcen_cursor_varint(cursor)) {
    case QUEUED_FRAME_START:
      hcen_writer_begin_frame(writer, (uint32_t)hcen_cursor_varint(cursor));
      return false;
    case QUEUED_ROW:
      write_queued_row(writer, cursor);
      return false;
    case QUEUED_FRAME_END: {
      hcen_frame_facts facts = {0};
      const uint8_t *bytes = hcen_cursor_take(cursor, sizeof facts);
      if (bytes) memcpy(&facts, bytes, sizeof facts);
      hcen_writer_end_frame(writer, &facts);
      break;
    }
    case QUEUED_MARKER: {
      uint64_t time_ns = hcen_cursor_varint(cursor);
      hcen_writer_timed_text(writer, HCEN_RECORD_MARKER, time_ns,
                             hcen_cursor_string(cursor));
      break;
    }
    case QUEUED_NOTE: {
      const char *key = hcen_cursor_string(cursor);
      hcen_writer_note(writer, key, hcen_cursor_string(cursor));
      break;
    }
  }
  return true;
}

static void write_queue(hcen_recorder *recorder) {
  hcen_error error;
  if (getpid() != recorder->process) {
    hcen_file_close(&recorder->file, false);
    hcen_fail(&error, HCEN_ERROR_FORKED, "the census belongs to the parent");
    break_output(recorder, &error);
    return;
  }
  if (!hcen_describe_newcomers(recorder)) {
    hcen_fail_memory(&error);
    break_output(recorder, &error);
    return;
  }
  drain_writer(recorder); /* The file's first bytes wait there. */
  hcen_cursor cursor =
      hcen_cursor_over(recorder->queue.bytes, recorder->queue.length);
  while (cursor.left > 0 && !recorder->output_broken) {
    if (write_queued_item(&recorder->writer, &cursor)) drain_writer(recorder);
  }
}

hcen_status hcen_flush(hcen_recorder *recorder) {
  if (!recorder) return HCEN_OK;
  if (recorder->writing && !hcen_is_recording(recorder)) {
    return hcen_rejection(recorder);
  }
  int saved_errno = errno;
  /* A recorder that ran out of memory still tries to save what it had. */
  recorder->writing = true;
  if (!recorder->output_broken) write_queue(recorder);
  recorder->writing = false;
  hcen_buffer_truncate(&recorder->queue, 0);
  errno = saved_errno;
  return hcen_recorder_check_budgets(recorder);
}

void hcen_queue_flush_if_long(hcen_recorder *recorder) {
  if (recorder->queue.length > LONG_QUEUE) hcen_flush(recorder);
}

void hcen_queue_write_end(hcen_recorder *recorder) {
  recorder->writing = true;
  hcen_writer_end(&recorder->writer);
  drain_writer(recorder);
}
