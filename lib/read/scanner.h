/* Cuts a stream of bytes into checked records, stepping over damage. */
#ifndef HCEN_READ_SCANNER_H
#define HCEN_READ_SCANNER_H

#include "heapcensus/read.h"
#include "lib/base/buffer.h"
#include "lib/base/cursor.h"
#include "lib/format/wire.h"

/* Zero it, then set `source` and `window.allocator`. */
typedef struct hcen_scanner {
  hcen_source source;
  hcen_buffer window;
  size_t consumed; /* Of the window. */
  uint64_t offset; /* In the file, of the first byte not yet consumed. */
  bool at_end;
  int read_errno;
} hcen_scanner;

typedef enum hcen_scan_result {
  HCEN_SCAN_RECORD,
  HCEN_SCAN_DAMAGE, /* The bytes up to the scanner's offset were skipped. */
  HCEN_SCAN_END,    /* What is left, if anything, is a cut record. */
  HCEN_SCAN_FAILED  /* See `read_errno`; if that is zero, memory ran out. */
} hcen_scan_result;

/* Up to `length` of the next bytes, fewer at the end; valid until the next
 * call. The cursor has `failed` set in place of HCEN_SCAN_FAILED. */
hcen_cursor hcen_scanner_peek(hcen_scanner *scanner, size_t length);

/* `payload` is valid until the next call. */
hcen_scan_result hcen_scanner_next(hcen_scanner *scanner, hcen_header *header,
                                   hcen_cursor *payload);

#endif
