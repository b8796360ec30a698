#include "lib/import/stream.h"

#include <string.h>

#include "lib/base/error.h"

/* Small enough that the parser finds the bytes still in the cache. */
enum { READ_SIZE = 1 << 17 };

/* Fills the window with the first bytes, as they are decoded so far. */
static void read_start(hcen_stream *stream, bool as_gzip) {
  hcen_gunzip_free(stream->gunzip);
  stream->gunzip = as_gzip ? hcen_gunzip_new(&stream->file) : NULL;
  if (as_gzip && !stream->gunzip) hcen_fail_memory(&stream->failure);
  stream->file.offset = 0;
  stream->at = (const uint8_t *)"";
  stream->left = 0;
  stream->delivered = 0;
  stream->ended = stream->failure.status != HCEN_OK;
  hcen_stream_need(stream, 2);
}

void hcen_stream_restart(hcen_stream *stream) {
  stream->is_utf16 = false;
  read_start(stream, false);
  bool is_gzip = hcen_looks_like_gzip(stream->at, stream->left);
  if (is_gzip) read_start(stream, true);
  stream->is_utf16 =
      hcen_utf16_detect(&stream->utf16, stream->at, stream->left);
  if (stream->is_utf16) read_start(stream, is_gzip);
}

void hcen_stream_close(hcen_stream *stream) {
  hcen_gunzip_free(stream->gunzip);
  hcen_buffer_free(&stream->window);
  hcen_buffer_free(&stream->utf16.pending);
  hcen_raw_file_close(&stream->file);
}

static size_t read_size(const hcen_stream *stream) {
  bool is_small =
      !stream->gunzip && stream->file.end_seen && stream->file.size < READ_SIZE;
  return is_small ? (size_t)stream->file.size + 1 : READ_SIZE;
}

static size_t read_some(hcen_stream *stream, uint8_t *bytes, size_t capacity) {
  hcen_error *failure = &stream->failure;
  size_t length =
      stream->gunzip
          ? hcen_gunzip_read(stream->gunzip, bytes, capacity, failure)
          : hcen_raw_file_read(&stream->file, bytes, capacity, failure);
  if (stream->progress) {
    uint64_t done = stream->file.offset;
    stream->progress(stream->context, done,
                     done <= stream->file.size ? stream->file.size : 0);
  }
  return length;
}

void hcen_stream_refill(hcen_stream *stream, size_t wanted) {
  hcen_buffer *window = &stream->window;
  if (stream->left > 0) memmove(window->bytes, stream->at, stream->left);
  window->length = stream->left;
  while (window->length < wanted && !stream->ended) {
    size_t start = window->length;
    size_t size = read_size(stream);
    size_t length = hcen_buffer_reserve(window, size)
                        ? read_some(stream, window->bytes + start, size)
                        : 0;
    window->length += length;
    if (stream->is_utf16) hcen_utf16_convert(&stream->utf16, window, start);
    if (window->failed) hcen_fail_memory(&stream->failure);
    stream->delivered += window->length - start;
    stream->ended = length == 0 || stream->failure.status != HCEN_OK;
  }
  if (window->bytes) stream->at = window->bytes;
  stream->left = window->length;
}
