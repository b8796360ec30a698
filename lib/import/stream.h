/* A window that slides over a file's contents, with gzip and UTF-16 undone. */
#ifndef HCEN_IMPORT_STREAM_H
#define HCEN_IMPORT_STREAM_H

#include <zlib.h>

#include "lib/import/encoding.h"
#include "lib/import/raw_file.h"

/* Past its first 64 MiB, the output may be this many times the input. Very
 * steady profiles reach about 200; one byte repeated reaches 1,000. */
enum { HCEN_GZIP_MAX_RATIO = 400, HCEN_GZIP_FREE_BYTES = 64 << 20 };

typedef enum hcen_gzip_state {
  HCEN_GZIP_SOUND,
  HCEN_GZIP_CUT,
  HCEN_GZIP_DAMAGED
} hcen_gzip_state;

typedef struct hcen_stream {
  const uint8_t *at; /* The unread part of the window. */
  size_t left;
  uint64_t delivered; /* The offset of the window's end. */
  bool ended;         /* Nothing follows the window. */
  hcen_error failure; /* Why it ended, if that was not the end of the file. */
  hcen_raw_file file;
  gzFile gzip; /* It reads a plain file too. */
  bool is_compressed;
  hcen_gzip_state gzip_state;
  uint64_t unpacked;
  /* Once the end is seen, `total` holds, so that every pass over the file of a
   * running program reads the same bytes. */
  bool end_seen;
  uint64_t total;
  hcen_encoding *encoding; /* NULL if the bytes need no converting. */
  hcen_buffer window;
} hcen_stream;

/* Goes to the start of `stream->file`; needed before the first read too. */
void hcen_stream_restart(hcen_stream *stream);
void hcen_stream_close(hcen_stream *stream);

/* Until this is called, a long pipe gives only its start. It restarts. */
void hcen_stream_take_all(hcen_stream *stream);

/* How far into the file itself, compressed or not, the reading has come. */
uint64_t hcen_stream_file_offset(const hcen_stream *stream);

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
