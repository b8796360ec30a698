#include "lib/ghc/import/eventlog_scanner.h"

#include <string.h>

enum {
  SIZE_MASK = (1 << 20) - 1,
  IS_VARIABLE = 1 << 20,
  IS_WANTED = 1 << 21,
  IS_SUSPECT = 1 << 22,
  SUSPECT_ZEROS = 28,
  VARIABLE_HEADER = HCEN_LOG_EVENT_HEADER + 2,
  LARGEST_EVENT = VARIABLE_HEADER + 0xffff,
  LONGEST_DESCRIPTION = 1 << 16,
  PROVENANCE_STRINGS = 6,
  EVENTS_TO_TRUST = 4,
  /* About an hour: how far apart in time neighbours may be, after damage. */
  NEARBY_NS_BITS = 42
};

static unsigned u16_at(const uint8_t *bytes) {
  return (unsigned)bytes[0] << 8 | bytes[1];
}

/* Times are below 2^56 ns, which is over two years. Bytes read out of step
 * seldom pass this test. */
static bool has_sane_time(const uint8_t *event) { return event[2] == 0; }

/* ---- The header ---- */

static hcen_log_step expect(hcen_import *import, const char *tag) {
  hcen_stream *stream = &import->stream;
  size_t length = strlen(tag) + (strlen(tag) == 3);
  import->place = hcen_stream_offset(stream);
  if (!hcen_stream_need(stream, length)) return HCEN_LOG_STEP_CUT;
  if (memcmp(stream->at, tag, length) != 0) return HCEN_LOG_STEP_DAMAGE;
  hcen_stream_skip(stream, length);
  return HCEN_LOG_STEP_EVENT;
}

static hcen_log_step skip_description(hcen_stream *stream) {
  if (!hcen_stream_need(stream, 4)) return HCEN_LOG_STEP_CUT;
  hcen_cursor cursor = hcen_cursor_over(stream->at, 4);
  uint64_t length = hcen_cursor_big_endian(&cursor, 4);
  if (length > LONGEST_DESCRIPTION) return HCEN_LOG_STEP_DAMAGE;
  if (!hcen_stream_need(stream, 4 + (size_t)length)) return HCEN_LOG_STEP_CUT;
  hcen_stream_skip(stream, 4 + (size_t)length);
  return HCEN_LOG_STEP_EVENT;
}

static hcen_log_step read_declaration(hcen_import *import,
                                      hcen_log_scanner *scanner) {
  hcen_stream *stream = &import->stream;
  if (!hcen_stream_need(stream, 4)) return HCEN_LOG_STEP_CUT;
  unsigned type = u16_at(stream->at);
  unsigned size = u16_at(stream->at + 2);
  hcen_stream_skip(stream, 4);
  if (type != HCEN_LOG_END) {
    scanner->types[type] = size == HCEN_LOG_VARIABLE
                               ? VARIABLE_HEADER | IS_VARIABLE
                               : HCEN_LOG_EVENT_HEADER + size;
  }
  if (type == 0) scanner->types[type] |= IS_SUSPECT;
  hcen_log_step step = skip_description(stream);
  if (step == HCEN_LOG_STEP_EVENT) step = skip_description(stream);
  return step == HCEN_LOG_STEP_EVENT ? expect(import, "ete") : step;
}

hcen_log_step hcen_log_read_header(hcen_import *import,
                                   hcen_log_scanner *scanner) {
  import->place_unit = "byte";
  hcen_log_step step = expect(import, "hdrbhetb");
  while (step == HCEN_LOG_STEP_EVENT) {
    if (expect(import, "etb") != HCEN_LOG_STEP_EVENT) {
      return expect(import, "hetehdredatb");
    }
    step = read_declaration(import, scanner);
  }
  return step;
}

bool hcen_log_declares(const hcen_log_scanner *scanner, unsigned type) {
  return scanner->types[type] != 0;
}

void hcen_log_want(hcen_log_scanner *scanner, unsigned type, size_t least) {
  uint32_t *entry = &scanner->types[type];
  if ((*entry & IS_VARIABLE) || *entry >= HCEN_LOG_EVENT_HEADER + least) {
    *entry |= IS_WANTED;
  }
}

/* ---- Events ---- */

static bool could_start_event(const hcen_log_scanner *scanner,
                              const uint8_t *at, size_t left) {
  if (left < 3) return left == 0 || (left == 2 && u16_at(at) == HCEN_LOG_END);
  return scanner->types[u16_at(at)] && has_sane_time(at);
}

/* GHC 9.6 to 9.10 declare one byte more than a provenance event has. */
static size_t provenance_size(const hcen_log_scanner *scanner,
                              const uint8_t *at, size_t left, size_t declared) {
  size_t shorter = declared - 1;
  if (shorter > left || shorter < VARIABLE_HEADER) return declared;
  hcen_cursor body =
      hcen_cursor_over(at + VARIABLE_HEADER, shorter - VARIABLE_HEADER);
  hcen_cursor_take(&body, 8);
  for (int i = 0; i < PROVENANCE_STRINGS; i++) hcen_cursor_string(&body);
  if (body.failed) return declared;
  if (could_start_event(scanner, at + shorter, left - shorter)) return shorter;
  return declared <= left &&
                 could_start_event(scanner, at + declared, left - declared)
             ? declared
             : shorter;
}

/* A crash can leave a hole of zeros, which would pass for events of type 0. */
static bool is_hole(const uint8_t *at, size_t left) {
  static const uint8_t ZEROS[SUSPECT_ZEROS] = {0};
  return left >= sizeof ZEROS && memcmp(at, ZEROS, sizeof ZEROS) == 0;
}

/* The size of the event at `at`, which may be more than is `left`; or 0 if no
 * event can start there. */
static size_t size_of_event(const hcen_log_scanner *scanner, const uint8_t *at,
                            size_t left) {
  if (left < 3) return HCEN_LOG_EVENT_HEADER;
  uint32_t entry = scanner->types[u16_at(at)];
  size_t size = entry & SIZE_MASK;
  if (!has_sane_time(at) || ((entry & IS_SUSPECT) && is_hole(at, left)))
    return 0;
  if (!(entry & IS_VARIABLE) || left < size) return size;
  size += u16_at(at + HCEN_LOG_EVENT_HEADER);
  return u16_at(at) == HCEN_LOG_PROVENANCE
             ? provenance_size(scanner, at, left, size)
             : size;
}

/* The hot loop. Most of a log is small scheduler events of fixed size. */
static void skip_unwanted(hcen_stream *stream, const uint32_t *types) {
  const uint8_t *at = stream->at;
  size_t left = stream->left;
  while (left > HCEN_LOG_EVENT_HEADER) {
    size_t size = types[u16_at(at)];
    /* One test turns away an undeclared type, any flag and a cut event. */
    if (size - 1 >= (left < SIZE_MASK ? left : SIZE_MASK) ||
        !has_sane_time(at)) {
      break;
    }
    at += size;
    left -= size;
  }
  stream->at = at;
  stream->left = left;
}

static void open_event(const hcen_log_scanner *scanner, const uint8_t *at,
                       hcen_log_event *event) {
  event->body = hcen_cursor_over(at + 2, scanner->event_size - 2);
  event->time_ns = hcen_cursor_big_endian(&event->body, 8);
  if (scanner->types[event->type] & IS_VARIABLE) {
    hcen_cursor_take(&event->body, 2);
  }
}

hcen_log_step hcen_log_next(hcen_import *import, hcen_log_scanner *scanner,
                            hcen_log_event *event) {
  hcen_stream *stream = &import->stream;
  for (;;) {
    hcen_stream_skip(stream, scanner->event_size);
    scanner->event_size = 0;
    skip_unwanted(stream, scanner->types);
    hcen_stream_need(stream, SUSPECT_ZEROS);
    import->place = hcen_stream_offset(stream);
    if (stream->left < 2) return HCEN_LOG_STEP_CUT;
    event->type = u16_at(stream->at);
    if (event->type == HCEN_LOG_END) return HCEN_LOG_STEP_END;

    size_t size = size_of_event(scanner, stream->at, stream->left);
    if (size == 0) return HCEN_LOG_STEP_DAMAGE;
    if (stream->left < size + VARIABLE_HEADER && !stream->ended) {
      /* A provenance event's size depends on what follows it. */
      hcen_stream_refill(stream, size + VARIABLE_HEADER);
      size = size_of_event(scanner, stream->at, stream->left);
    }
    if (size > stream->left) return HCEN_LOG_STEP_CUT;
    scanner->event_size = size;
    if (scanner->types[event->type] & IS_WANTED) {
      open_event(scanner, stream->at, event);
      return HCEN_LOG_STEP_EVENT;
    }
  }
}

/* ---- Recovery ---- */

/* Events that mean something without those before them. */
static bool is_fresh_start(unsigned type) {
  switch (type) {
    case HCEN_LOG_BLOCK:
    case HCEN_LOG_SAMPLE_BEGIN:
    case HCEN_LOG_BIOGRAPHY_BEGIN:
    case HCEN_LOG_TOTALS_BEGIN:
    case HCEN_LOG_TICKY_BEGIN:
    case HCEN_LOG_HEAP_PROFILE:
    case HCEN_LOG_COST_CENTRE:
    case HCEN_LOG_PROVENANCE:
    case HCEN_LOG_TICKY_COUNTER:
    case HCEN_LOG_TIME_SAMPLE:
    case HCEN_LOG_MARKER:
      return true;
    default:
      return false;
  }
}

static uint64_t time_at(const uint8_t *event) {
  hcen_cursor cursor = hcen_cursor_over(event + 2, 8);
  return hcen_cursor_big_endian(&cursor, 8);
}

static bool are_nearby(uint64_t a, uint64_t b) {
  return (a < b ? b - a : a - b) >> NEARBY_NS_BITS == 0;
}

/* Whether several events of about one time start here, or fewer and then the
 * end marker. A block's own time says nothing about its first event's. */
static bool starts_sound_events(const hcen_log_scanner *scanner,
                                const uint8_t *at, size_t left) {
  const uint8_t *previous = NULL;
  for (int i = 0; i < EVENTS_TO_TRUST; i++) {
    if (left == 2 && u16_at(at) == HCEN_LOG_END) return true;
    size_t size = size_of_event(scanner, at, left);
    if (size == 0 || size > left ||
        (previous && !are_nearby(time_at(previous), time_at(at)))) {
      return false;
    }
    previous = u16_at(at) == HCEN_LOG_BLOCK ? NULL : at;
    at += size;
    left -= size;
  }
  return true;
}

bool hcen_log_recover(hcen_import *import, hcen_log_scanner *scanner) {
  hcen_stream *stream = &import->stream;
  const size_t lookahead = EVENTS_TO_TRUST * (size_t)LARGEST_EVENT + 3;
  scanner->event_size = 0;
  while (hcen_stream_need(stream, 3)) {
    hcen_stream_skip(stream, 1);
    unsigned type = u16_at(stream->at);
    if (type == HCEN_LOG_END && !hcen_stream_need(stream, 3)) return true;
    if (!is_fresh_start(type)) continue;
    if (stream->left < lookahead) hcen_stream_need(stream, 2 * lookahead);
    if (starts_sound_events(scanner, stream->at, stream->left)) return true;
  }
  return false;
}
