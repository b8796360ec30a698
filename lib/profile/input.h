/* A profile in any format that we read, told by content, gzip included. It
 * yields the census reader's events, with each series' frames in time order.
 * Markers may come in any order, and provenance after the frames that use it:
 * read names at the end, or in a second pass. */
#ifndef HCEN_PROFILE_INPUT_H
#define HCEN_PROFILE_INPUT_H

#include "heapcensus/read.h"
#include "lib/read/catalog.h"

typedef struct hcen_input hcen_input;

/* The strings must outlive the input. */
typedef struct hcen_input_options {
  /* A program whose symbols name -hi bands that have no provenance. */
  const char *executable;
  /* An id such as "0x40a0d0" to describe even if no frame uses it. An eventlog
   * holds its program's whole map, of which we keep only what is used. */
  const char *wanted_id;
  /* Called now and then with the bytes read; `total` is 0 if unknown. */
  void (*progress)(void *context, uint64_t done, uint64_t total);
  void *context;
  /* Of a census of the same recording, which outlives this one and whose
   * catalog this one fills. */
  hcen_input *same_recording;
} hcen_input_options;

/* "-" is standard input. `options` may be NULL. Returns NULL on failure. */
hcen_input *hcen_input_open(const char *path, const hcen_input_options *options,
                            hcen_error *error);
/* Reads a copy of the bytes. `name` is for messages. */
hcen_input *hcen_input_open_memory(const char *name, const void *bytes,
                                   size_t length, hcen_error *error);
void hcen_input_close(hcen_input *input);

/* As hcen_reader_next. Messages start with the file's name. */
hcen_status hcen_input_next(hcen_input *input, const hcen_event **event,
                            hcen_error *error);

/* Starts again, pipes too, with the same catalog and so the same pointers.
 * Every event repeats, warnings included. */
hcen_status hcen_input_rewind(hcen_input *input, hcen_error *error);

const hcen_catalog *hcen_input_catalog(const hcen_input *input);

/* "census", "eventlog", "hp" or "folded". */
const char *hcen_input_format(const hcen_input *input);

#endif
