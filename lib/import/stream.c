#include "lib/import/stream.h"

#include <string.h>

#include "lib/base/error.h"

/* Small enough that the parser finds the bytes still in the cache. */
enum { READ_SIZE = 1 << 17 };

static void empty_window(hcen_stream *stream) {
  stream->file.offset = 0;
  stream->at = (const uint8_t *)"";
  stream->left = 0;
  stream->delivered = 0;
  stream->ended = stream->failure.status != HCEN_OK;
}

void hcen_stream_restart(hcen_stream *stream) {
  hcen_gunzip_free(stream->gunzip);
  stream->gunzip = NULL;
  empty_window(stream);
  hcen_stream_need(stream, 2);
  if (!hcen_looks_like_gzip(stream->at, stream->left)) return;
  stream->gunzip = hcen_gunzip_new(&stream->file);
  if (!stream->gunzip) hcen_fail_memory(&stream->failure);
  empty_window(stream);
}

void hcen_stream_close(hcen_stream *stream) {
  hcen_gunzip_free(stream->gunzip);
  hcen_buffer_free(&stream->window);
  hcen_raw_file_close(&stream->file);
}

static size_t read_some(hcen_stream *stream, uint8_t *bytes) {
  hcen_error *failure = &stream->failure;
  size_t length =
      stream->gunzip
          ? hcen_gunzip_read(stream->gunzip, bytes, READ_SIZE, failure)
          : hcen_raw_file_read(&stream->file, bytes, READ_SIZE, failure);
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
    size_t length = 0;
    if (hcen_buffer_reserve(window, READ_SIZE)) {
      length = read_some(stream, window->bytes + window->length);
    } else {
      hcen_fail_memory(&stream->failure);
    }
    window->length += length;
    stream->delivered += length;
    stream->ended = length == 0 || stream->failure.status != HCEN_OK;
  }
  if (window->bytes) stream->at = window->bytes;
  stream->left = window->length;
}
