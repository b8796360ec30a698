/* heapcensus: all that a tool needs in order to read a census.
 *
 *   hcen_reader_config config = {.size = sizeof config, .path = "run.census"};
 *   hcen_reader *reader = hcen_reader_open(&config, &error);
 *   const hcen_event *event;
 *   while (hcen_reader_next(reader, &event, &error) == HCEN_OK &&
 *          event->kind != HCEN_EVENT_END) { ... }
 *   hcen_reader_close(reader);
 *
 * The reader streams: its memory follows the number of buckets, not of frames.
 * It owns every struct below. An event and its frame last until the next call;
 * series, buckets, identities and paths last until the reader is closed.
 * Structs that come in arrays (hcen_field, hcen_key, hcen_key_info and
 * hcen_value_column) never change; others may gain fields at their end. Text
 * comes from the file as it is, and may be invalid UTF-8 or hold control bytes.
 */
#ifndef HEAPCENSUS_READ_H
#define HEAPCENSUS_READ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hcen_domain_info {
  size_t index; /* Every `index` is dense, from 0, in order of appearance. */
  const char *name;
  bool addresses;
} hcen_domain_info;

typedef struct hcen_field {
  const char *key;
  const char *value;
} hcen_field;

typedef enum hcen_identity_role {
  HCEN_ROLE_ORDINARY = 0,
  HCEN_ROLE_OVERFLOW = 1,    /* what did not fit under the memory cap */
  HCEN_ROLE_UNATTRIBUTED = 2 /* live bytes that the census did not find */
} hcen_identity_role;

typedef struct hcen_identity {
  size_t index;
  hcen_identity_role role;
  const hcen_domain_info *domain; /* NULL unless the role is ordinary. */
  uint64_t value;
  uint64_t generation; /* How often this value had been forgotten before. */
  const char *id; /* Unique in the file: "0x40a0d0", "site:7", "site:7#1" */
  hcen_lookup lookup;
  const hcen_field *fields;
  size_t field_count;
} hcen_identity;

/* A path is its innermost node. NULL is the empty path. */
typedef struct hcen_path_node {
  size_t index;
  const struct hcen_path_node *parent;
  const hcen_identity *identity;
  size_t depth; /* 1 for an outermost node. */
} hcen_path_node;

typedef struct hcen_key_info {
  const char *name;
  const hcen_domain_info *domain; /* NULL for a column of paths. */
} hcen_key_info;

typedef struct hcen_series_info {
  size_t index;
  const char *name;
  const hcen_key_info *keys;
  size_t key_count;
  const hcen_value_column *values;
  size_t value_count;
} hcen_series_info;

/* One member is set, as its column says; neither for the empty path. */
typedef struct hcen_key {
  const hcen_identity *identity;
  const hcen_path_node *path;
} hcen_key;

/* One combination of keys in one series, the same in every frame. */
typedef struct hcen_bucket {
  size_t index;   /* Within its series. */
  const char *id; /* Unique within its series. */
  const hcen_key *keys;
  /* What the bucket is about: its first identity key, or else the innermost
   * identity of `path`. NULL for a gauge or an empty path. */
  const hcen_identity *identity;
  const hcen_path_node *path; /* Its first path key, if any. */
} hcen_bucket;

/* Row `r` belongs to `buckets[r]`; its values start at
 * `values[r * series->value_count]`. No bucket has two rows. */
typedef struct hcen_frame {
  const hcen_series_info *series;
  uint64_t index; /* Among the frames read from its series. */
  uint64_t time_ns;
  uint64_t cost_ns;
  unsigned flags; /* HCEN_FRAME_ */
  bool has_live_bytes;
  uint64_t live_bytes; /* As the host stated them. */
  size_t row_count;
  const hcen_bucket *const *buckets;
  const uint64_t *values;
} hcen_frame;

/* Later versions may add kinds: skip those that you do not know. */
typedef enum hcen_event_kind {
  HCEN_EVENT_END = 0,     /* `finished`; repeats if asked again */
  HCEN_EVENT_FRAME = 1,   /* `frame` */
  HCEN_EVENT_MARKER = 2,  /* `time_ns`, `text` */
  HCEN_EVENT_MESSAGE = 3, /* `time_ns`, `text`: the program's own log line */
  HCEN_EVENT_NOTE = 4,    /* `key`, `text`: a fact about the whole run */
  HCEN_EVENT_DAMAGE = 5,  /* `text` says what was lost and where */
  HCEN_EVENT_WARNING = 6  /* `text`; nothing whole was lost */
} hcen_event_kind;

typedef struct hcen_event {
  hcen_event_kind kind;
  const hcen_frame *frame;
  uint64_t time_ns;
  const char *key;
  const char *text;
  /* False if the file stops early, as a killed run's does. A warning that
   * says where comes first. */
  bool finished;
} hcen_event;

/* `read` behaves like read(2): it returns how many bytes it gave, zero at the
 * end, or -1 with errno set. */
typedef struct hcen_source {
  ptrdiff_t (*read)(void *context, void *bytes, size_t capacity);
  void *context;
} hcen_source;

/* Zero it and set `size` to its sizeof. */
typedef struct hcen_reader_config {
  size_t size;
  const char *path; /* The file to open; with a source, its name in messages. */
  hcen_source source;
  hcen_allocator allocator;
} hcen_reader_config;

typedef struct hcen_reader hcen_reader;

/* Opens a census. Returns NULL, with the cause in `error` unless that is NULL,
 * if the file is missing, empty, foreign or of a later format version. */
HCEN_API hcen_reader *hcen_reader_open(const hcen_reader_config *config,
                                       hcen_error *error);

/* Reads up to the next event. Damage is an event, after which reading goes on;
 * an error is final. */
HCEN_API hcen_status hcen_reader_next(hcen_reader *reader,
                                      const hcen_event **event,
                                      hcen_error *error);

/* Frees the reader and all that came from it. NULL is allowed. */
HCEN_API void hcen_reader_close(hcen_reader *reader);

/* The value of a provenance field, or NULL. `identity` may be NULL. */
HCEN_API const char *hcen_identity_field(const hcen_identity *identity,
                                         const char *key);

#ifdef __cplusplus
}
#endif

#endif
