/* The contents of a gzip file of one or more members. */
#ifndef HCEN_IMPORT_GUNZIP_H
#define HCEN_IMPORT_GUNZIP_H

#include "lib/import/raw_file.h"

/* Past its first 64 MiB, the output may be this many times the input. Very
 * steady profiles reach about 200; one byte repeated reaches 1,000. */
enum { HCEN_GZIP_MAX_RATIO = 400, HCEN_GZIP_FREE_BYTES = 64 << 20 };

typedef struct hcen_gunzip hcen_gunzip;

typedef enum hcen_gunzip_state {
  HCEN_GUNZIP_SOUND,
  HCEN_GUNZIP_CUT,
  HCEN_GUNZIP_DAMAGED
} hcen_gunzip_state;

bool hcen_looks_like_gzip(const uint8_t *bytes, size_t length);

/* Reads `file` from where it stands. NULL without memory. */
hcen_gunzip *hcen_gunzip_new(hcen_raw_file *file);
void hcen_gunzip_free(hcen_gunzip *gunzip);

/* Returns 0 at the end, which the state explains, and on failure, which sets
 * `error`. */
size_t hcen_gunzip_read(hcen_gunzip *gunzip, void *bytes, size_t capacity,
                        hcen_error *error);

/* Also gives how far into the compressed file the reading came. */
hcen_gunzip_state hcen_gunzip_outcome(const hcen_gunzip *gunzip,
                                      uint64_t *offset);

#endif
