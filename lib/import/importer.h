/* What the importers share: their input, the catalog that they fill, and the
 * queue of events that they produce. The first failure sticks, and the driver
 * checks for it, so a function that fails need only return. */
#ifndef HCEN_IMPORT_IMPORTER_H
#define HCEN_IMPORT_IMPORTER_H

#include "lib/import/stream.h"
#include "lib/read/catalog.h"

enum {
  /* Bands, stack frames' names, cost centres and counters, together. */
  HCEN_IMPORT_MAX_NAMES = 1200000,
  /* Later damage is still skipped, but only counted. */
  HCEN_IMPORT_MAX_REPORTS = 100,
  /* How much of a file is looked at to tell its format. */
  HCEN_SNIFFED_BYTES = 1 << 17
};

typedef struct hcen_named hcen_named;

typedef struct hcen_queued_event {
  hcen_event event;
  size_t text; /* Its offset in `texts`. */
} hcen_queued_event;

typedef struct hcen_import {
  /* These last through every pass. */
  const char *name;
  const char *executable;
  const char *wanted_id;
  hcen_stream stream;
  hcen_catalog *catalog;
  hcen_named *names;
  hcen_named *stacks; /* Of cost centres, as the eventlog spells them. */
  bool provenance_done;
  hcen_error failure;

  /* Where the importer is: "byte" or "line", and its number. */
  const char *place_unit;
  uint64_t place;
  uint64_t damage_count;
  uint64_t frame_count;
  bool done;
  bool finished;

  hcen_queued_event *queue;
  size_t queue_capacity;
  size_t queued;
  hcen_buffer texts;
} hcen_import;

typedef struct hcen_importer {
  const char *format;
  size_t state_size; /* The state starts zeroed in each pass. */
  /* Sees the first bytes of a file, of which there is at least one. */
  bool (*recognises)(const uint8_t *bytes, size_t length);
  /* Reads on until an event is queued, `done` is set or something fails. It
   * queues at most one frame of each series. */
  void (*advance)(hcen_import *import, void *state);
  void (*release)(void *state); /* Frees what the state holds; may be NULL. */
} hcen_importer;

extern const hcen_importer hcen_eventlog_importer;
extern const hcen_importer hcen_hp_importer;
extern const hcen_importer hcen_folded_importer;

static inline bool hcen_import_failed(const hcen_import *import) {
  return import->failure.status != HCEN_OK;
}

static inline bool hcen_import_should_yield(const hcen_import *import) {
  return import->queued > 0 || import->done || hcen_import_failed(import);
}

/* Each message is given the file's name and the present place. */
void hcen_import_fail(hcen_import *import, hcen_status status,
                      const char *format, ...) HCEN_PRINTF(3, 4);
void hcen_import_damage(hcen_import *import, const char *format, ...)
    HCEN_PRINTF(2, 3);
void hcen_import_warn(hcen_import *import, const char *format, ...)
    HCEN_PRINTF(2, 3);

/* Each passes `succeeded` on, and if it is false fails for its own reason. */
static inline bool hcen_import_allocated(hcen_import *import, bool succeeded) {
  if (!succeeded) hcen_import_fail(import, HCEN_ERROR_MEMORY, "out of memory");
  return succeeded;
}
bool hcen_import_catalogued(hcen_import *import, bool succeeded);
/* The same for a call that filled `error`. */
bool hcen_import_check(hcen_import *import, hcen_status status,
                       const hcen_error *error);

/* A NUL in the text becomes "\x00". */
void hcen_import_text(hcen_import *import, hcen_event_kind kind,
                      uint64_t time_ns, const void *text, size_t length);
/* `key` must be static. */
void hcen_import_note(hcen_import *import, const char *key, const char *text,
                      size_t length);
void hcen_import_number_note(hcen_import *import, const char *key,
                             uint64_t value);

/* These do nothing, and give NULL, if an earlier failure made an argument
 * NULL. */
const hcen_domain_info *hcen_import_domain(hcen_import *import,
                                           const char *name, bool addresses);
const hcen_series_info *hcen_import_series(hcen_import *import,
                                           hcen_series_info shape);
const hcen_identity *hcen_import_identity(hcen_import *import,
                                          const hcen_domain_info *domain,
                                          uint64_t value);
/* NULL is also the empty path: check for failure. */
const hcen_path_node *hcen_import_path(hcen_import *import,
                                       const hcen_path_node *parent,
                                       const hcen_identity *identity);
const hcen_bucket *hcen_import_bucket(hcen_import *import,
                                      const hcen_series_info *series,
                                      const hcen_key *keys);
/* An empty value is left out. */
void hcen_import_field(hcen_import *import, const hcen_identity *identity,
                       const char *key, const char *value, size_t length);
void hcen_import_text_field(hcen_import *import, const hcen_identity *identity,
                            const char *key, const char *value);
void hcen_import_number_field(hcen_import *import,
                              const hcen_identity *identity, const char *key,
                              uint64_t value);

static inline void hcen_import_row(hcen_import *import,
                                   const hcen_series_info *series,
                                   const hcen_bucket *bucket,
                                   const uint64_t *values) {
  if (bucket &&
      !hcen_catalog_add_row(import->catalog, series, bucket, values)) {
    hcen_import_catalogued(import, false);
  }
}

/* Queues the series' rows as a frame, unless there are none. */
void hcen_import_frame(hcen_import *import, const hcen_series_info *series,
                       uint64_t time_ns, unsigned flags);

/* The series "stacks", of samples by path. */
const hcen_series_info *hcen_import_stacks_series(hcen_import *import);

#endif
