#include "lib/read/scanner.h"

#include <errno.h>

enum { READ_SIZE = 64 << 10 };

static bool read_more(hcen_scanner *scanner) {
  hcen_buffer *window = &scanner->window;
  if (scanner->consumed > 0) {
    window->length -= scanner->consumed;
    memmove(window->bytes, window->bytes + scanner->consumed, window->length);
    scanner->consumed = 0;
  }
  if (!hcen_buffer_reserve(window, READ_SIZE)) return false;
  errno = 0;
  ptrdiff_t given = scanner->source.read(
      scanner->source.context, window->bytes + window->length, READ_SIZE);
  if (given < 0 && errno != EINTR) {
    scanner->read_errno = errno ? errno : EIO;
    return false;
  }
  if (given > 0) window->length += (size_t)given;
  scanner->at_end = given == 0;
  return true;
}

hcen_cursor hcen_scanner_peek(hcen_scanner *scanner, size_t length) {
  const hcen_buffer *window = &scanner->window;
  while (window->length - scanner->consumed < length && !scanner->at_end) {
    if (!read_more(scanner)) return (hcen_cursor){.failed = true};
  }
  size_t available = window->length - scanner->consumed;
  return hcen_cursor_over(window->bytes + scanner->consumed,
                          available < length ? available : length);
}

static void consume(hcen_scanner *scanner, size_t length) {
  scanner->consumed += length;
  scanner->offset += length;
}

static bool is_header(const uint8_t *bytes, hcen_header *header) {
  return hcen_header_decode(bytes, header) &&
         header->length <= HCEN_MAX_PAYLOAD;
}

static hcen_scan_result skip_to_next_header(hcen_scanner *scanner) {
  for (;;) {
    consume(scanner, 1);
    hcen_cursor next = hcen_scanner_peek(scanner, HCEN_HEADER_SIZE);
    if (next.failed) return HCEN_SCAN_FAILED;
    if (next.left < HCEN_HEADER_SIZE) {
      consume(scanner, next.left);
      return HCEN_SCAN_DAMAGE;
    }
    hcen_header header;
    if (is_header(next.at, &header)) return HCEN_SCAN_DAMAGE;
  }
}

hcen_scan_result hcen_scanner_next(hcen_scanner *scanner, hcen_header *header,
                                   hcen_cursor *payload) {
  hcen_cursor next = hcen_scanner_peek(scanner, HCEN_HEADER_SIZE);
  if (next.failed) return HCEN_SCAN_FAILED;
  if (next.left < HCEN_HEADER_SIZE) return HCEN_SCAN_END;
  if (!is_header(next.at, header)) return skip_to_next_header(scanner);

  size_t size = HCEN_HEADER_SIZE + (size_t)header->length;
  *payload = hcen_scanner_peek(scanner, size);
  if (payload->failed) return HCEN_SCAN_FAILED;
  if (payload->left < size) return HCEN_SCAN_END;
  consume(scanner, size);
  hcen_cursor_take(payload, HCEN_HEADER_SIZE);
  bool intact = header->is_sync ||
                hcen_checksum(payload->at, payload->left) == header->checksum;
  return intact ? HCEN_SCAN_RECORD : HCEN_SCAN_DAMAGE;
}
