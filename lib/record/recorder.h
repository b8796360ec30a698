/* What the parts of the recorder share. */
#ifndef HCEN_RECORD_RECORDER_H
#define HCEN_RECORD_RECORDER_H

#include <pthread.h>

#include "heapcensus/record.h"
#include "lib/count/map.h"
#include "lib/format/writer.h"
#include "lib/record/interned.h"
#include "lib/record/output.h"
#include "lib/record/room.h"
#include "lib/record/sources.h"

struct hcen_domain {
  hcen_recorder *recorder;
  hcen_domain *previous;
  uint32_t number;
  hcen_describe_fn describe;
  void *context;
  uint64_t address_offset;
  char name[];
};

struct hcen_series {
  hcen_recorder *recorder;
  hcen_series *previous;
  uint32_t number;
  size_t key_count;
  hcen_domain *key_domains[HCEN_MAX_KEY_COLUMNS]; /* NULL for paths. */
  size_t value_count;
  bool has_default_values;
  bool asks_for_room;
  uint64_t next_room_ns;      /* When the file has room for its next frame. */
  size_t last_identity_count; /* Sizes the next frame's table. */
  char name[];
};

/* An identity that has its number and waits for `describe`. */
typedef struct hcen_newcomer {
  hcen_domain *domain;
  uint64_t value;
  uint64_t generation;
  size_t description; /* Its offset in `descriptions`, plus one; or zero. */
} hcen_newcomer;

struct hcen_recorder {
  hcen_config config; /* Its strings and options are not kept. */
  pthread_mutex_t lock;
  pid_t process;
  uint64_t start_ns;
  hcen_error error;
  atomic_bool stopped;
  bool is_finished;
  bool is_live;  /* It writes a file of this very process, not a replay. */
  bool is_clone; /* It only queues; see transfer.h. */
  bool writing;  /* The host's `describe` or sink may be running. */
  bool refusing; /* The host's `report` may be running. */

  /* Apart, so that a full counting table leaves room to name its rows. */
  hcen_budget counting_budget;
  hcen_budget naming_budget;
  hcen_budget uncapped_budget;

  hcen_domain *last_domain;
  hcen_series *last_series;
  hcen_domain *heap_domain;
  hcen_series *heap_series;
  hcen_census *open_censuses;

  hcen_interned interned;
  hcen_map identities;
  hcen_map paths;
  hcen_newcomer *newcomers;
  size_t newcomer_count, newcomer_capacity;

  /* Of newcomers that a clone described: a lookup, a count, and that many keys
   * and values. */
  hcen_buffer descriptions;
  hcen_sources sources;

  hcen_buffer queue;
  hcen_writer writer;
  hcen_output output;
  hcen_room room;
};

/* What a monitor knows of the program, beyond the config. */
typedef struct hcen_origin {
  bool is_live;
  bool is_compiled;
} hcen_origin;

hcen_recorder *hcen_recorder_open(const hcen_config *config, hcen_origin origin,
                                  hcen_error *error);

/* All of hcen_close but the freeing. Later calls do nothing. */
hcen_status hcen_recorder_finish(hcen_recorder *recorder);

/* In a child that was forked with the lock held: frees the lock and lets go of
 * the parent's file. Nothing is written for now. Async-signal-safe. */
void hcen_recorder_leave_parent(hcen_recorder *recorder);

/* Then starts the child's own profile, and drops what is queued. All that was
 * declared stays. */
void hcen_recorder_start_child(hcen_recorder *recorder);

static inline hcen_status hcen_recorder_status(const hcen_recorder *recorder) {
  return recorder && recorder->stopped ? recorder->error.status : HCEN_OK;
}

/* Whether a call may change the recorder: not if it is NULL or has stopped, nor
 * from inside a flush, which is refused. hcen_rejection then gives the status.
 */
bool hcen_is_recording(hcen_recorder *recorder);

static inline hcen_status hcen_rejection(const hcen_recorder *recorder) {
  return hcen_last_error(recorder)->status;
}

/* Each stops the recording and returns the status that first stopped it. */
hcen_status hcen_recorder_stop(hcen_recorder *recorder,
                               const hcen_error *cause);
hcen_status hcen_recorder_starve(hcen_recorder *recorder);

/* Stops the recording if a table's allocation has failed. */
hcen_status hcen_recorder_check_budgets(hcen_recorder *recorder);

/* Reports a misused call; returns HCEN_ERROR_ARGUMENT. */
hcen_status hcen_recorder_refuse(hcen_recorder *recorder, const char *format,
                                 ...) HCEN_PRINTF(2, 3);

#endif
