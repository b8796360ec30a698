#include "lib/import/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/error.h"

/* Small enough that the parser finds the bytes still in the cache. */
enum { READ_SIZE = 1 << 17 };

static void close_decoders(hcen_stream *stream) {
  if (stream->gzip) gzclose(stream->gzip);
  hcen_encoding_close(stream->encoding);
  stream->gzip = NULL;
  stream->encoding = NULL;
}

static void open_gzip(hcen_stream *stream) {
  const hcen_raw_file *file = &stream->file;
  int own = fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0);
  if (own >= 0 && lseek(own, (off_t)file->start, SEEK_SET) >= 0) {
    stream->gzip = gzdopen(own, "rb");
  }
  if (stream->gzip) {
    stream->is_compressed = !gzdirect(stream->gzip);
    return;
  }
  hcen_fail_errno(&stream->failure, errno, "cannot read");
  if (own >= 0) close(own);
}

static void skip_mark(hcen_stream *stream) {
  hcen_buffer *window = &stream->window;
  stream->encoding = hcen_encoding_open(window, &stream->failure);
  stream->at = window->bytes;
  stream->delivered = stream->left = window->length;
}

void hcen_stream_restart(hcen_stream *stream) {
  close_decoders(stream);
  open_gzip(stream);
  stream->at = (const uint8_t *)"";
  stream->left = 0;
  stream->delivered = stream->unpacked = 0;
  stream->ended = stream->failure.status != HCEN_OK;
  if (hcen_stream_need(stream, 1)) skip_mark(stream);
}

void hcen_stream_take_all(hcen_stream *stream) {
  if (stream->file.pipe < 0) return;
  hcen_raw_file_drain(&stream->file, &stream->failure);
  stream->end_seen = false;
  stream->gzip_state = HCEN_GZIP_SOUND;
  hcen_stream_restart(stream);
}

void hcen_stream_close(hcen_stream *stream) {
  close_decoders(stream);
  hcen_buffer_free(&stream->window);
  hcen_raw_file_close(&stream->file);
}

uint64_t hcen_stream_file_offset(const hcen_stream *stream) {
  return (uint64_t)gzoffset(stream->gzip) - stream->file.start;
}

static size_t unpack(hcen_stream *stream, uint8_t *bytes, size_t capacity) {
  if (stream->is_compressed) memset(bytes, 0, capacity);
  size_t length = gzfread(bytes, 1, capacity, stream->gzip);
  int fault = Z_OK;
  gzerror(stream->gzip, &fault);
  if (fault == Z_ERRNO) hcen_fail_errno(&stream->failure, errno, "cannot read");
  if (fault == Z_MEM_ERROR) hcen_fail_memory(&stream->failure);
  if (fault == Z_BUF_ERROR) stream->gzip_state = HCEN_GZIP_CUT;
  if (fault == Z_DATA_ERROR) {
    /* zlib gives no length for what it wrote before the damage. */
    stream->gzip_state = HCEN_GZIP_DAMAGED;
    for (length = capacity; length > 0 && bytes[length - 1] == 0;) length--;
  }
  return length;
}

static size_t read_some(hcen_stream *stream, uint8_t *bytes) {
  size_t length = unpack(stream, bytes, READ_SIZE);
  if (stream->end_seen && length > stream->total - stream->unpacked) {
    length = (size_t)(stream->total - stream->unpacked);
  }
  stream->unpacked += length;
  if (length == 0) {
    stream->end_seen = true;
    stream->total = stream->unpacked;
  }
  const hcen_raw_file *file = &stream->file;
  uint64_t done = hcen_stream_file_offset(stream);
  if (stream->unpacked > HCEN_GZIP_FREE_BYTES &&
      stream->unpacked / HCEN_GZIP_MAX_RATIO > done) {
    hcen_fail(&stream->failure, HCEN_ERROR_LIMIT,
              "the gzip data expands past the limit of %d times its size; if "
              "it is a real profile, decompress it first",
              HCEN_GZIP_MAX_RATIO);
  }
  if (file->progress) {
    file->progress(file->context, done, done <= file->size ? file->size : 0);
  }
  return length;
}

void hcen_stream_refill(hcen_stream *stream, size_t wanted) {
  hcen_buffer *window = &stream->window;
  if (stream->left > 0) memmove(window->bytes, stream->at, stream->left);
  window->length = stream->left;
  while (window->length < wanted && !stream->ended) {
    size_t start = window->length;
    size_t length = hcen_buffer_reserve(window, READ_SIZE)
                        ? read_some(stream, window->bytes + start)
                        : 0;
    window->length += length;
    if (stream->encoding)
      hcen_encoding_convert(stream->encoding, window, start);
    if (window->failed) hcen_fail_memory(&stream->failure);
    stream->delivered += window->length - start;
    stream->ended = length == 0 || stream->failure.status != HCEN_OK;
  }
  if (window->bytes) stream->at = window->bytes;
  stream->left = window->length;
}
