/* GHC's eventlogs: hands each event to its reader, and reports what is lost. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "lib/ghc/import/eventlog_gc.h"
#include "lib/ghc/import/eventlog_heap.h"
#include "lib/ghc/import/eventlog_provenance.h"
#include "lib/ghc/import/eventlog_ticky.h"

static const char MAGIC[] = "hdrb";

enum { MAGIC_SIZE = sizeof MAGIC - 1, CAPABILITY_SET_SIZE = 4 };

typedef enum log_stage { AT_HEADER, AT_EVENTS, AT_END, AT_GAUGES } log_stage;

typedef struct log_state {
  log_stage stage;
  hcen_log_heap heap;
  hcen_log_cost_centres centres;
  hcen_log_ticky ticky;
  hcen_log_gc gc;
  hcen_scratch provenance;
  hcen_log_scanner scanner;
} log_state;

typedef enum log_reader { TEXT, HEAP, CENTRES, TICKY, GC, MAP } log_reader;

/* A type that is declared smaller than `least` is another event of that
 * number, from a fork of GHC, and is skipped. */
static const struct {
  bool is_read;
  uint8_t reader;
  uint8_t least;
} EVENTS[] = {
    [HCEN_LOG_BLOCK] = {true, GC, 14},
    [HCEN_LOG_MESSAGE] = {true, TEXT, 0},
    [HCEN_LOG_RUNTIME] = {true, TEXT, CAPABILITY_SET_SIZE},
    [HCEN_LOG_ARGUMENTS] = {true, TEXT, CAPABILITY_SET_SIZE},
    [HCEN_LOG_WALL_CLOCK] = {true, TEXT, 12},
    [HCEN_LOG_ALLOCATED] = {true, GC, 12},
    [HCEN_LOG_HEAP_SIZE] = {true, GC, 12},
    [HCEN_LOG_LIVE] = {true, GC, 12},
    [HCEN_LOG_MARKER] = {true, TEXT, 0},
    [HCEN_LOG_BLOCKS_SIZE] = {true, GC, 12},
    [HCEN_LOG_HEAP_PROFILE] = {true, HEAP, 13},
    [HCEN_LOG_COST_CENTRE] = {true, CENTRES, 7},
    [HCEN_LOG_SAMPLE_BEGIN] = {true, HEAP, 0},
    [HCEN_LOG_SAMPLE_STACK] = {true, HEAP, 10},
    [HCEN_LOG_SAMPLE_BAND] = {true, HEAP, 10},
    [HCEN_LOG_SAMPLE_END] = {true, HEAP, 0},
    [HCEN_LOG_BIOGRAPHY_BEGIN] = {true, HEAP, 16},
    [HCEN_LOG_TIME_SAMPLE] = {true, CENTRES, 13},
    [HCEN_LOG_TIME_PROFILE] = {true, CENTRES, 8},
    [HCEN_LOG_PROVENANCE] = {true, MAP, 14},
    [HCEN_LOG_TOTALS_BEGIN] = {true, CENTRES, 0},
    [HCEN_LOG_TOTALS] = {true, CENTRES, HCEN_LOG_TOTALS_SIZE},
    [HCEN_LOG_TOTALS_END] = {true, CENTRES, 0},
    [HCEN_LOG_BINARY_MESSAGE] = {true, TEXT, 0},
    [HCEN_LOG_TICKY_COUNTER] = {true, TICKY, 12},
    [HCEN_LOG_TICKY_SAMPLE] = {true, TICKY, 32},
    [HCEN_LOG_TICKY_BEGIN] = {true, TICKY, 0},
};

/* Notes strings that each end in a NUL, with spaces between them. */
static void note_words(hcen_import *import, const char *key, hcen_cursor body) {
  hcen_cursor_take(&body, CAPABILITY_SET_SIZE);
  while (body.left > 0 && body.at[body.left - 1] == 0) body.left--;
  hcen_buffer words = {0};
  hcen_buffer_append(&words, body.at, body.left);
  for (size_t i = 0; i < words.length; i++) {
    if (words.bytes[i] == 0) words.bytes[i] = ' ';
  }
  hcen_import_note(import, key, (const char *)words.bytes, words.length);
  hcen_import_allocated(import, !words.failed);
  hcen_buffer_free(&words);
}

static void note_date(hcen_import *import, hcen_cursor body) {
  hcen_cursor_take(&body, CAPABILITY_SET_SIZE);
  time_t seconds = (time_t)hcen_cursor_big_endian(&body, 8);
  struct tm date;
  char text[64];
  if (!body.failed && gmtime_r(&seconds, &date) &&
      strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &date)) {
    hcen_import_note(import, "date", text, strlen(text));
  }
}

static void read_text(hcen_import *import, const hcen_log_event *event) {
  hcen_cursor body = event->body;
  if (event->type == HCEN_LOG_RUNTIME) {
    note_words(import, "runtime", body);
  } else if (event->type == HCEN_LOG_ARGUMENTS) {
    note_words(import, "job", body);
  } else if (event->type == HCEN_LOG_WALL_CLOCK) {
    note_date(import, body);
  } else {
    if (event->type != HCEN_LOG_BINARY_MESSAGE && body.left > 0 &&
        body.at[body.left - 1] == 0) {
      body.left--;
    }
    hcen_import_text(
        import,
        event->type == HCEN_LOG_MARKER ? HCEN_EVENT_MARKER : HCEN_EVENT_MESSAGE,
        event->time_ns, body.at, body.left);
  }
}

static void dispatch(hcen_import *import, log_state *log,
                     hcen_log_event *event) {
  switch ((log_reader)EVENTS[event->type].reader) {
    case TEXT:
      read_text(import, event);
      break;
    case HEAP:
      hcen_log_heap_read(import, &log->heap, event);
      break;
    case CENTRES:
      hcen_log_cost_centres_read(import, &log->centres, event);
      break;
    case TICKY:
      hcen_log_ticky_read(import, &log->ticky, event);
      break;
    case GC:
      hcen_log_gc_read(import, &log->gc, event);
      break;
    case MAP:
      hcen_log_provenance_read(import, &log->provenance, &event->body);
  }
}

/* Drops what is unfinished, and says what that was. */
static void drop_unfinished(log_state *log, char *text, size_t capacity) {
  *text = 0;
  if (log->heap.is_open) {
    snprintf(text, capacity,
             "; dropped the heap sample that begins at byte %" PRIu64,
             log->heap.open_place);
  } else if (log->centres.totals_are_open) {
    snprintf(text, capacity, "; dropped a set of cost-centre totals");
  }
  hcen_log_heap_drop_sample(&log->heap);
  log->centres.totals_are_open = false;
}

static void warn_of_cut(hcen_import *import, log_state *log, const char *lost) {
  hcen_import_warn(import,
                   "the log stops without its end marker%s; was the program "
                   "killed, or is it still running?",
                   lost);
  log->stage = AT_END;
}

static const char *fault_of(const log_state *log, hcen_log_step step,
                            unsigned type) {
  if (step == HCEN_LOG_STEP_END) return "is an end marker, but more follows";
  if (step == HCEN_LOG_STEP_CUT) return "is longer than the rest of the file";
  if (step == HCEN_LOG_STEP_EVENT) return "is malformed";
  return hcen_log_declares(&log->scanner, type)
             ? "has an impossible time"
             : "is not declared in the header";
}

/* A length that is damaged looks like a cut, until events turn up after it. */
static void recover(hcen_import *import, log_state *log, hcen_log_step step,
                    unsigned type) {
  char lost[96];
  bool resumed = hcen_log_recover(import, &log->scanner);
  /* A cut event may happen to end in the two bytes of an end marker. */
  if (step == HCEN_LOG_STEP_CUT && import->stream.left == 2) resumed = false;
  if (!resumed && step == HCEN_LOG_STEP_END) {
    hcen_import_warn(import, "ignored the bytes after the end marker");
    import->finished = true;
    log->stage = AT_END;
    return;
  }
  drop_unfinished(log, lost, sizeof lost);
  if (resumed) {
    hcen_import_damage(import, "event %u %s%s; resumed at byte %" PRIu64, type,
                       fault_of(log, step, type), lost,
                       hcen_stream_offset(&import->stream));
  } else if (step == HCEN_LOG_STEP_CUT) {
    warn_of_cut(import, log, lost);
  } else {
    hcen_import_damage(import, "event %u %s%s; nothing after it can be read",
                       type, fault_of(log, step, type), lost);
    log->stage = AT_END;
  }
}

static void read_end(hcen_import *import, log_state *log) {
  hcen_stream *stream = &import->stream;
  bool second_log = hcen_stream_need(stream, 2 + MAGIC_SIZE) &&
                    memcmp(stream->at + 2, MAGIC, MAGIC_SIZE) == 0;
  if (second_log) {
    import->place += 2;
    hcen_import_damage(import,
                       "a second log begins here and was not read; split the "
                       "file");
  } else if (stream->left > 2) {
    recover(import, log, HCEN_LOG_STEP_END, HCEN_LOG_END);
    return;
  }
  import->finished = true;
  log->stage = AT_END;
}

static void read_event(hcen_import *import, log_state *log) {
  hcen_log_event event = {0};
  hcen_log_step step = hcen_log_next(import, &log->scanner, &event);
  if (step == HCEN_LOG_STEP_EVENT) {
    dispatch(import, log, &event);
    if (!event.body.failed) return;
  }
  if (step == HCEN_LOG_STEP_END) {
    read_end(import, log);
  } else {
    recover(import, log, step, event.type);
  }
}

static void read_header(hcen_import *import, log_state *log) {
  hcen_log_step step = hcen_log_read_header(import, &log->scanner);
  log->stage = AT_EVENTS;
  if (step == HCEN_LOG_STEP_CUT) {
    warn_of_cut(import, log, ", inside its header");
  } else if (step == HCEN_LOG_STEP_DAMAGE) {
    hcen_import_fail(import, HCEN_ERROR_FORMAT,
                     "the eventlog's header is damaged, and no event can be "
                     "read without it; was the file copied as text?");
  }
  for (unsigned type = 0; type < HCEN_COUNT_OF(EVENTS); type++) {
    if (EVENTS[type].is_read) {
      hcen_log_want(&log->scanner, type, EVENTS[type].least);
    }
  }
  log->ticky.samples_have_begin =
      hcen_log_declares(&log->scanner, HCEN_LOG_TICKY_BEGIN);
}

static const char *why_no_samples(const hcen_import *import,
                                  const log_state *log) {
  if (!import->finished) {
    return "the program was probably killed before the log was flushed; let "
           "it exit, or run it with +RTS --eventlog-flush-interval=1";
  }
  return log->heap.is_profiled ? NULL
                               : "the program was run with no -h flag; run it "
                                 "with +RTS -hT -l, or -hi -l";
}

static void finish_samples(hcen_import *import, log_state *log) {
  import->place_unit = NULL;
  /* Before GHC 8.10 a sample has no end of its own. */
  hcen_log_heap_end_sample(import, &log->heap);
  if (import->queued > 0 || hcen_log_heap_drain(import, &log->heap)) return;

  hcen_log_cost_centres_finish(import, &log->centres);
  hcen_log_ticky_finish(import, &log->ticky);
  if (!import->provenance_done) {
    hcen_log_provenance_apply(import, &log->provenance);
    hcen_log_ticky_describe(import);
    import->provenance_done = true;
  }
  bool wants_heap = log->heap.is_profiled || import->frame_count == 0;
  if (wants_heap && !log->heap.bands.series && import->damage_count == 0) {
    hcen_explain_no_samples(import, why_no_samples(import, log));
  }
  log->stage = AT_GAUGES;
}

static void advance(hcen_import *import, void *state) {
  log_state *log = state;
  while (!hcen_import_should_yield(import)) {
    switch (log->stage) {
      case AT_HEADER:
        read_header(import, log);
        break;
      case AT_EVENTS:
        read_event(import, log);
        break;
      case AT_END:
        finish_samples(import, log);
        break;
      case AT_GAUGES:
        import->done = !hcen_log_gc_drain(import, &log->gc);
    }
  }
}

static void release(void *state) {
  log_state *log = state;
  hcen_log_heap_free(&log->heap);
  hcen_log_cost_centres_free(&log->centres);
  hcen_log_gc_free(&log->gc);
  hcen_scratch_free(&log->provenance);
}

static bool recognises(const uint8_t *bytes, size_t length) {
  return length >= MAGIC_SIZE && memcmp(bytes, MAGIC, MAGIC_SIZE) == 0;
}

const hcen_importer hcen_eventlog_importer = {"eventlog", sizeof(log_state),
                                              recognises, advance, release};
