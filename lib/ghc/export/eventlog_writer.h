/* The framing of an eventlog: its header, blocks and events. */
#ifndef HCEN_GHC_EXPORT_EVENTLOG_WRITER_H
#define HCEN_GHC_EXPORT_EVENTLOG_WRITER_H

#include <stdio.h>

#include "lib/base/buffer.h"
#include "lib/ghc/import/eventlog_format.h"

typedef struct hcen_log_writer {
  FILE *out;
  hcen_buffer block;  /* `failed` if memory has run out. */
  size_t length_at;   /* Of the open event's length, if it has one. */
  uint64_t latest_ns; /* Of any event so far. */
} hcen_log_writer;

/* Writes the header. The writer starts zeroed but for `out`. */
void hcen_log_start(hcen_log_writer *writer);

/* Begins an event, and ends the one before it. */
void hcen_log_begin(hcen_log_writer *writer, hcen_log_type type,
                    uint64_t time_ns);

void hcen_log_put(hcen_log_writer *writer, uint64_t value, size_t width);

/* Puts valid UTF-8, as ghc-events demands, cut to at most `limit` bytes. */
void hcen_log_put_text(hcen_log_writer *writer, const char *text, size_t limit);

/* The same and a NUL, cut so that an event's strings all fit. NULL is "". */
void hcen_log_put_string(hcen_log_writer *writer, const char *text);

/* Writes what is left, with the end marker if asked, and frees the writer.
 * False if memory ran out at any time. */
bool hcen_log_finish(hcen_log_writer *writer, bool with_end_marker);

#endif
