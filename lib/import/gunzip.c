#include "lib/import/gunzip.h"

#include <stdlib.h>
#include <zlib.h>

#include "lib/base/error.h"

enum { GZIP_WRAPPER = 16, MOST_PER_CALL = 1 << 20 };

struct hcen_gunzip {
  hcen_raw_file *file;
  z_stream zlib;
  bool between_members;
  hcen_gunzip_state state;
  uint64_t produced;
  uint8_t input[1 << 16];
};

bool hcen_looks_like_gzip(const uint8_t *bytes, size_t length) {
  return length >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b;
}

hcen_gunzip *hcen_gunzip_new(hcen_raw_file *file) {
  hcen_gunzip *gunzip = calloc(1, sizeof *gunzip);
  if (!gunzip) return NULL;
  gunzip->file = file;
  if (inflateInit2(&gunzip->zlib, MAX_WBITS + GZIP_WRAPPER) != Z_OK) {
    free(gunzip);
    return NULL;
  }
  return gunzip;
}

void hcen_gunzip_free(hcen_gunzip *gunzip) {
  if (gunzip) inflateEnd(&gunzip->zlib);
  free(gunzip);
}

static uint64_t consumed(const hcen_gunzip *gunzip) {
  return gunzip->file->offset - gunzip->zlib.avail_in;
}

/* Tapes and some copying tools pad a file with zeros. */
static bool skip_padding(z_stream *zlib) {
  for (; zlib->avail_in > 0 && *zlib->next_in == 0; zlib->avail_in--) {
    zlib->next_in++;
  }
  return zlib->avail_in > 0;
}

/* Returns false when no more can come. */
static bool inflate_some(hcen_gunzip *gunzip, hcen_error *error) {
  z_stream *zlib = &gunzip->zlib;
  bool ended = false;
  if (zlib->avail_in == 0) {
    zlib->next_in = gunzip->input;
    zlib->avail_in = (uInt)hcen_raw_file_read(gunzip->file, gunzip->input,
                                              sizeof gunzip->input, error);
    ended = zlib->avail_in == 0;
  }
  if (gunzip->between_members && !skip_padding(zlib)) return !ended;

  int result = inflate(zlib, Z_NO_FLUSH);
  gunzip->between_members = result == Z_STREAM_END;
  if (result == Z_STREAM_END) return inflateReset(zlib) == Z_OK;
  if (result == Z_MEM_ERROR) {
    hcen_fail_memory(error);
  } else if (result != Z_OK) {
    gunzip->state =
        result == Z_BUF_ERROR ? HCEN_GUNZIP_CUT : HCEN_GUNZIP_DAMAGED;
  }
  return result == Z_OK;
}

size_t hcen_gunzip_read(hcen_gunzip *gunzip, void *bytes, size_t capacity,
                        hcen_error *error) {
  z_stream *zlib = &gunzip->zlib;
  uInt room = capacity < MOST_PER_CALL ? (uInt)capacity : MOST_PER_CALL;
  zlib->next_out = bytes;
  zlib->avail_out = room;
  while (zlib->avail_out == room && gunzip->state == HCEN_GUNZIP_SOUND &&
         inflate_some(gunzip, error)) {
  }
  gunzip->produced += room - zlib->avail_out;
  if (gunzip->produced > HCEN_GZIP_FREE_BYTES &&
      gunzip->produced / HCEN_GZIP_MAX_RATIO > consumed(gunzip)) {
    hcen_fail(error, HCEN_ERROR_LIMIT,
              "the gzip data expands past the limit of %d times its size; if "
              "it is a real profile, decompress it first",
              HCEN_GZIP_MAX_RATIO);
    return 0;
  }
  return room - zlib->avail_out;
}

hcen_gunzip_state hcen_gunzip_outcome(const hcen_gunzip *gunzip,
                                      uint64_t *offset) {
  *offset = consumed(gunzip);
  return gunzip->state;
}
