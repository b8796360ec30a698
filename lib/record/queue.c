#include "lib/record/queue.h"

#include <errno.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/record/declarations.h"
#include "lib/record/provenance.h"

enum { LONG_QUEUE = 1 << 20 };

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
  hcen_buffer_append_varint(queue, HCEN_QUEUED_FRAME_START);
  hcen_buffer_append_varint(queue, series->number);
  return start;
}

void hcen_queue_row(const hcen_series *series, const uint64_t *keys,
                    const uint64_t *values) {
  hcen_buffer *queue = &series->recorder->queue;
  hcen_buffer_append_varint(queue, HCEN_QUEUED_ROW);
  for (size_t i = 0; i < series->key_count; i++) {
    hcen_buffer_append_varint(queue, keys[i]);
  }
  for (size_t i = 0; i < series->value_count; i++) {
    hcen_buffer_append_varint(queue, values[i]);
  }
}

void hcen_queue_special_row(const hcen_series *series, uint64_t number,
                            const uint64_t *values) {
  uint64_t keys[HCEN_MAX_KEY_COLUMNS];
  for (size_t i = 0; i < HCEN_MAX_KEY_COLUMNS; i++) keys[i] = number;
  hcen_queue_row(series, keys, values);
}

hcen_status hcen_queue_end_frame(const hcen_series *series, size_t start,
                                 const hcen_frame_facts *facts) {
  hcen_buffer *queue = &series->recorder->queue;
  hcen_buffer_append_varint(queue, HCEN_QUEUED_FRAME_END);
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
  hcen_buffer_append_varint(&recorder->queue, HCEN_QUEUED_MARKER);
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
  hcen_buffer_append_varint(&recorder->queue, HCEN_QUEUED_NOTE);
  hcen_put_text(&recorder->queue, key);
  return queue_commit_text(recorder, start, value);
}

hcen_frame_facts hcen_queue_take_facts(hcen_cursor *cursor) {
  hcen_frame_facts facts = {0};
  const uint8_t *bytes = hcen_cursor_take(cursor, sizeof facts);
  if (bytes) memcpy(&facts, bytes, sizeof facts);
  return facts;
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

static void write_queued_frame(hcen_recorder *recorder, hcen_cursor *cursor) {
  hcen_writer *writer = &recorder->writer;
  hcen_writer_begin_frame(writer, (uint32_t)hcen_cursor_varint(cursor));
  while (hcen_cursor_varint(cursor) == HCEN_QUEUED_ROW) {
    write_queued_row(writer, cursor);
  }
  hcen_frame_facts facts = hcen_queue_take_facts(cursor);
  hcen_writer_end_frame(writer, &facts);
  hcen_room_take(hcen_series_numbered(recorder, writer->series), facts.time_ns,
                 writer->out.length);
}

static void write_queued_item(hcen_recorder *recorder, hcen_cursor *cursor) {
  uint64_t tag = hcen_cursor_varint(cursor);
  if (tag == HCEN_QUEUED_FRAME_START) {
    write_queued_frame(recorder, cursor);
  } else if (tag == HCEN_QUEUED_MARKER) {
    uint64_t time_ns = hcen_cursor_varint(cursor);
    hcen_writer_timed_text(&recorder->writer, HCEN_RECORD_MARKER, time_ns,
                           hcen_cursor_string(cursor));
  } else {
    const char *key = hcen_cursor_string(cursor);
    hcen_output_note(recorder, key, hcen_cursor_string(cursor));
  }
}

static void write_queue(hcen_recorder *recorder) {
  hcen_error error;
  if (getpid() != recorder->process) {
    hcen_file_close(&recorder->output.file, false);
    hcen_fail(&error, HCEN_ERROR_FORKED, "the census belongs to the parent");
    hcen_output_break(recorder, &error);
    return;
  }
  if (!hcen_describe_newcomers(recorder)) {
    hcen_fail_memory(&error);
    hcen_output_break(recorder, &error);
    return;
  }
  hcen_output_drain(recorder); /* The file's first bytes wait there. */
  hcen_cursor cursor =
      hcen_cursor_over(recorder->queue.bytes, recorder->queue.length);
  if (cursor.left > 0) hcen_output_prepare(recorder);
  while (cursor.left > 0 && !recorder->output.is_broken) {
    write_queued_item(recorder, &cursor);
    hcen_output_drain(recorder);
  }
}

hcen_status hcen_flush(hcen_recorder *recorder) {
  if (!recorder) return HCEN_OK;
  if (recorder->writing && !hcen_is_recording(recorder)) {
    return hcen_rejection(recorder);
  }
  if (recorder->is_clone) return hcen_recorder_check_budgets(recorder);
  int saved_errno = errno;
  /* A recorder that ran out of memory still tries to save what it had. */
  recorder->writing = true;
  if (!recorder->output.is_broken) write_queue(recorder);
  recorder->writing = false;
  hcen_buffer_truncate(&recorder->queue, 0);
  errno = saved_errno;
  return hcen_recorder_check_budgets(recorder);
}

void hcen_queue_flush_if_long(hcen_recorder *recorder) {
  if (recorder->queue.length > LONG_QUEUE) hcen_flush(recorder);
}
