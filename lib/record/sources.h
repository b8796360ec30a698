/* The provenance "source_hash", by which a reader knows that a file still holds
 * the text that the program came from. */
#ifndef HCEN_RECORD_SOURCES_H
#define HCEN_RECORD_SOURCES_H

#include "lib/count/map.h"
#include "lib/record/fields.h"
#include "lib/record/naming.h"

typedef struct hcen_sources {
  char directory[HCEN_FILE_PATH_SIZE]; /* Where the program started. */
  /* A file that changed after this, in nanoseconds since 1970, may not be what
   * the program came from. */
  uint64_t trusted_until_ns;
  bool is_compiled;
  hcen_map known; /* From the hash of a file's name to what was found. */
} hcen_sources;

/* Compiled code is as old as the executable, and any other no older than the
 * process. */
void hcen_sources_init(hcen_sources *sources, hcen_budget *budget,
                       bool is_compiled);

/* Adds "source_hash" to provenance that has none, if its "file" can be read.
 * False without memory. */
bool hcen_sources_add_hash(hcen_sources *sources, hcen_fields *fields);

#endif
