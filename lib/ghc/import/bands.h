/* The bands of GHC's heap profiles, which .hp files and eventlogs spell alike.
 */
#ifndef HCEN_GHC_IMPORT_BANDS_H
#define HCEN_GHC_IMPORT_BANDS_H

#include "lib/ghc/import/eventlog_format.h"
#include "lib/import/names.h"

/* Zeroed for each pass. */
typedef struct hcen_bands {
  hcen_breakdown breakdown;
  const hcen_series_info *series; /* "heap", once there is a band. */
  hcen_named *previous;
  uint64_t latest_ns;
  bool warned_of_order;
} hcen_bands;

/* The series "heap" with one key of `domain`, and a key of paths if asked. */
const hcen_series_info *hcen_heap_series(hcen_import *import,
                                         const hcen_domain_info *domain,
                                         bool with_stacks);

/* The band's bucket. `text` holds no NUL. */
const hcen_bucket *hcen_band(hcen_import *import, hcen_bands *bands,
                             const char *text, size_t length);

/* Queues the rows so far as a frame, no earlier than the one before it. */
void hcen_queue_heap_frame(hcen_import *import, hcen_bands *bands,
                           uint64_t time_ns);

/* Sets the breakdown and queues a note of it, unless it is unknown. */
void hcen_note_breakdown(hcen_import *import, hcen_bands *bands,
                         uint64_t breakdown);

/* Warns of a sound profile without samples. A NULL `reason` is for a run that
 * was profiled, and finished. */
void hcen_explain_no_samples(hcen_import *import, const char *reason);

/* Reads an address as -hi prints it. */
bool hcen_parse_band_address(const char *text, uint64_t *address);

const hcen_domain_info *hcen_info_table_domain(hcen_import *import);
bool hcen_is_info_table(const hcen_identity *identity);

#endif
