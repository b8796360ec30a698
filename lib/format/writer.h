/* Turns frames, markers and notes into the bytes of docs/format.md, starting
 * segments and restating definitions as needed. The caller defines things in
 * `dictionary`, and after each call checks hcen_writer_status and empties
 * `out`. */
#ifndef HCEN_FORMAT_WRITER_H
#define HCEN_FORMAT_WRITER_H

#include "lib/format/dictionary.h"

/* It must not be copied. */
typedef struct hcen_writer {
  hcen_dictionary dictionary;
  hcen_buffer out;
  hcen_buffer payload;  /* Of a small record. */
  hcen_buffer rows;     /* The next ROWS record. */
  hcen_buffer paths;    /* The next PATHS record. */
  hcen_buffer gaps;     /* The next GAPS record. */
  hcen_buffer ancestry; /* The path numbers that wait for their parents. */
  uint32_t segment;
  uint64_t segment_bytes;
  uint64_t definition_bytes; /* The part of those that restates. */
  uint64_t frame_count;
  uint32_t series; /* Of the frame being written. */
  uint64_t row_count;
  bool starved;
} hcen_writer;

/* Puts the first sync marker in `out`. */
void hcen_writer_init(hcen_writer *writer, const hcen_allocator *allocator);
/* Drops `out` and begins another file, which restates what it uses. */
void hcen_writer_restart(hcen_writer *writer);
void hcen_writer_free(hcen_writer *writer);

/* After a failure, `out` must not be used. */
hcen_status hcen_writer_status(const hcen_writer *writer, hcen_error *error);

void hcen_writer_begin_frame(hcen_writer *writer, uint32_t series);
/* `keys` are the numbers of identities and paths, all defined. */
void hcen_writer_row(hcen_writer *writer, const uint64_t *keys,
                     const uint64_t *values);
void hcen_writer_end_frame(hcen_writer *writer, const hcen_frame_facts *facts);

/* `type` is HCEN_RECORD_MARKER or HCEN_RECORD_MESSAGE. */
void hcen_writer_timed_text(hcen_writer *writer, hcen_record_type type,
                            uint64_t time_ns, const char *text);
void hcen_writer_note(hcen_writer *writer, const char *key, const char *value);
void hcen_writer_end(hcen_writer *writer);

#endif
