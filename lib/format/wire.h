/* The constants and the record header of docs/format.md. */
#ifndef HCEN_FORMAT_WIRE_H
#define HCEN_FORMAT_WIRE_H

#include <stdbool.h>
#include <stdint.h>

#include "heapcensus/common.h"

#define HCEN_MAGIC "\x89HCEN\r\n\x1a"

enum {
  HCEN_FORMAT_VERSION = 1,
  HCEN_MAGIC_SIZE = 8,
  HCEN_HEADER_SIZE = 16, /* Of a record, and of a sync marker. */
  HCEN_MAX_PAYLOAD = 16 << 20,
  HCEN_MAX_SEGMENT = 1 << 30
};

typedef enum hcen_record_type {
  HCEN_RECORD_DOMAIN = 1,
  HCEN_RECORD_SERIES = 2,
  HCEN_RECORD_IDENTITY = 3,
  HCEN_RECORD_PATHS = 4,
  HCEN_RECORD_ROWS = 5,
  HCEN_RECORD_FRAME = 6,
  HCEN_RECORD_MARKER = 7,
  HCEN_RECORD_MESSAGE = 8,
  HCEN_RECORD_NOTE = 9,
  HCEN_RECORD_END = 10,
  HCEN_RECORD_GAPS = 11
} hcen_record_type;

enum { HCEN_RECORD_REQUIRED = 1 };

/* Identities and paths are each numbered like this. */
enum {
  HCEN_REF_EMPTY = 0, /* Paths only. */
  HCEN_REF_OVERFLOW = 1,
  HCEN_REF_UNATTRIBUTED = 2,
  HCEN_REF_FIRST = 3
};

typedef struct hcen_header {
  bool is_sync;
  uint32_t version; /* Of a sync marker; the rest is a record's. */
  unsigned type;
  unsigned flags;
  uint32_t length;
  uint32_t checksum;
} hcen_header;

/* What a frame record says, beside its rows. */
typedef struct hcen_frame_facts {
  uint64_t time_ns;
  uint64_t cost_ns;
  unsigned flags;
  bool has_live_bytes;
  uint64_t live_bytes;
} hcen_frame_facts;

uint32_t hcen_checksum(const void *bytes, size_t length);

void hcen_header_encode(const hcen_header *header,
                        uint8_t bytes[HCEN_HEADER_SIZE]);

/* False if the header's own checksum is wrong. */
bool hcen_header_decode(const uint8_t bytes[HCEN_HEADER_SIZE],
                        hcen_header *header);

#endif
