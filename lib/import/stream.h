/* A window that slides over a file's contents, with gzip and UTF-16 undone. */
#ifndef HCEN_IMPORT_STREAM_H
#define HCEN_IMPORT_STREAM_H

#include "lib/import/gunzip.h"
#include "lib/import/utf16.h"

typedef struct hcen_stream {
  const uint8_t *at; /* The unread part of the window. */
  size_t left;
  uint64_t delivered; /* The offset of the window's end. */
  bool ended;         /* Nothing follows the window. */
  hcen_error failure; /* Why it ended, if that was not the end of the file. */
  hcen_raw_file file;
  hcen_gunzip *gunzip; /* NULL for a plain file. */
  bool is_utf16;
  hcen_utf16 utf16;
  hcen_buffer window;
  void (*progress)(void *context, uint64_t done, uint64_t total);
  void *context;
} hcen_stream;

/* Goes to the start of `stream->file`; needed before the first read too. */
void hcen_stream_restart(hcen_stream *stream);
void hcen_stream_close(hcen_stream *stream);

void hcen_stream_refill(hcen_stream *stream, size_t wanted);

/* Whether `wanted` bytes are in the window now; if not, all the rest are.
 * Pointers into the window are no longer valid. */
static inline bool hcen_stream_need(hcen_stream *stream, size_t wanted) {
  if (stream->left < wanted && !stream->ended) {
    hcen_stream_refill(stream, wanted);
  }
  return stream->left >= wanted;
}

/* The bytes must be in the window. */
static inline void hcen_stream_skip(hcen_stream *stream, size_t length) {
  stream->at += length;
  stream->left -= length;
}

static inline uint64_t hcen_stream_offset(const hcen_stream *stream) {
  return stream->delivered - stream->left;
}

#endif
