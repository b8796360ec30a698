/* heapcensus: all that a runtime needs in order to record a census.
 *
 *   hcen_config config = {.size = sizeof config, .out = "run.census"};
 *   hcen_recorder *recorder = hcen_open(&config, NULL);
 *   hcen_census *census = hcen_begin_heap(recorder);
 *   for (each live object) hcen_add(census, identity, bytes);
 *   hcen_end(census);
 *   hcen_close(recorder, NULL);
 *
 * Rules that hold for every call, unless its comment says otherwise:
 *
 * - A NULL recorder, series, census or trace makes the call do nothing, so a
 *   host needs no checks of its own when recording is off or has failed.
 * - Strings and structs are borrowed for the call only. A `context` must last
 *   as long as the thing that it was given to.
 * - A struct with a `size` may gain fields. Zero it and set `size` to its
 *   sizeof; zero always means the default. Other structs never change.
 * - One thread at a time uses a recorder; hcen_split is the way to count in
 *   parallel. Recorders share nothing.
 * - A call may use the allocator. Only those marked "Writes" may block or call
 *   `describe`; all others are fit for a collector's pause.
 * - `describe` and the sink must not call the recorder; that is refused.
 * - A failed allocation or write stops the recording and is reported once;
 *   frames already written stay readable. A misused call is reported and
 *   refused, and the recording goes on. */
#ifndef HEAPCENSUS_RECORD_H
#define HEAPCENSUS_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/common.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hcen_recorder hcen_recorder;
typedef struct hcen_domain hcen_domain;
typedef struct hcen_series hcen_series;
typedef struct hcen_census hcen_census;
typedef struct hcen_provenance hcen_provenance;
typedef struct hcen_options hcen_options;

/* ---- Opening and closing ---- */

/* Says what an identity is, through hcen_provenance_set. Called once for each
 * identity that was seen. Fields are kept whatever the answer. */
typedef hcen_lookup (*hcen_describe_fn)(void *context, uint64_t identity,
                                        hcen_provenance *out);

/* Receives one line of text for a person, with no newline. */
typedef void (*hcen_report_fn)(void *context, const char *message);

/* Takes the file's bytes. `write` behaves like write(2): it returns how many
 * bytes it took, or -1 with errno set. Short writes and EINTR are retried. */
typedef struct hcen_sink {
  ptrdiff_t (*write)(void *context, const void *bytes, size_t length);
  void *context;
} hcen_sink;

typedef struct hcen_config {
  size_t size;
  /* The user's options, which supply `out` and `memory_limit` where those are
   * left zero here. */
  const hcen_options *options;
  /* A regular file; "%p" stands for the process id and "%%" for "%". An
   * earlier census there is replaced. If another recorder holds the file, or
   * it holds something else, we write beside it and report the name. */
  const char *out;
  const char *runtime; /* Such as "tiny-vm 1.0". */
  const char *job;     /* The program and its arguments. */
  /* Describes the identities of hcen_begin_heap. */
  hcen_describe_fn describe;
  /* Hears of errors and of a changed file name. NULL keeps silent. */
  hcen_report_fn report;
  /* Nanoseconds since the run began. The default is the monotonic clock. */
  uint64_t (*clock)(void *context);
  void *context;  /* For `describe`, `report` and `clock`. */
  hcen_sink sink; /* Replaces `out`. */
  hcen_allocator allocator;
  /* Caps, in bytes, the tables of counts, identities and paths. Past the cap,
   * new identities go to the overflow bucket: totals stay exact and the frame
   * is flagged. Provenance text and unflushed frames come on top. */
  size_t memory_limit;
} hcen_config;

/* Starts a recording. Returns NULL on failure, which is reported and put in
 * `error` unless that is NULL. Writes. */
HCEN_API hcen_recorder *hcen_open(const hcen_config *config, hcen_error *error);

/* Flushes, marks the run as finished and frees the recorder with all that came
 * from it; censuses still open are dropped. Returns the failure that stopped
 * the recording, if one did. In a forked child it only frees. Writes. */
HCEN_API hcen_status hcen_close(hcen_recorder *recorder, hcen_error *error);

/* Describes new identities and hands every ended frame to the sink, so that a
 * killed process keeps it. In a forked child it writes nothing and stops the
 * child's recorder with HCEN_ERROR_FORKED, unreported. Writes. */
HCEN_API hcen_status hcen_flush(hcen_recorder *recorder);

/* The failure that stopped the recording, or else the last refusal, or else
 * HCEN_OK. Never NULL; owned by the recorder. */
HCEN_API const hcen_error *hcen_last_error(const hcen_recorder *recorder);

/* A hcen_report_fn that prints "heapcensus: MESSAGE" on standard error. */
HCEN_API void hcen_report_to_stderr(void *context, const char *message);

/* ---- Counting ---- */

/* Begins a frame of the series "heap": bytes and objects by the identities
 * that the config's `describe` knows. See hcen_begin. */
HCEN_API hcen_census *hcen_begin_heap(hcen_recorder *recorder);

/* Counts one object. Any identity is allowed, zero too. This call, the batch
 * and the blocks need a series with one identity key and the default values. */
HCEN_API void hcen_add(hcen_census *census, uint64_t identity, uint64_t bytes);

/* Finishes the frame and queues it for the next flush. The census and its
 * splits are no longer valid, whatever the result. */
HCEN_API hcen_status hcen_end(hcen_census *census);

/* Drops the census and its splits without recording a frame. */
HCEN_API void hcen_cancel(hcen_census *census);

typedef struct hcen_object {
  uint64_t identity;
  uint64_t bytes;
} hcen_object;

/* Counts many objects; faster than one call for each. */
HCEN_API void hcen_add_batch(hcen_census *census, const hcen_object *objects,
                             size_t count);

/* Memory packed with objects, from `start` up to but excluding `end`. */
typedef struct hcen_block {
  const void *start;
  const void *end;
} hcen_block;

enum {
  /* Objects of this identity differ in size: ask again for each. */
  HCEN_SIZE_VARIES = 1,
  /* Step over these bytes without counting them: padding, or a filter. */
  HCEN_NOT_COUNTED = 2
};

typedef struct hcen_layout {
  size_t size;
  /* The identity is the uintptr_t at this offset in an object, under this
   * mask. A zero mask keeps every bit. */
  size_t header_offset;
  uintptr_t header_mask;
  /* Returns the distance in bytes from `object` to the next one, and may set
   * the bits above in `*traits`. Asked once for each identity in a census or
   * split, or for each object after HCEN_SIZE_VARIES. */
  size_t (*size_of)(void *context, const void *object, uint64_t identity,
                    unsigned *traits);
  void *context;
} hcen_layout;

/* Counts every object in the blocks, walking several blocks at once: the
 * fastest way in. Use one layout throughout a census. An object whose size is
 * zero or overruns its block ends that block and flags the frame incomplete. */
HCEN_API void hcen_add_blocks(hcen_census *census, const hcen_layout *layout,
                              const hcen_block *blocks, size_t count);

/* Returns a further counter for the same frame, for one other thread to add
 * to without locks. hcen_end on `census` merges it, once that thread is done.
 * A split takes only the hcen_add calls, hcen_set_flags and hcen_total. The
 * allocator must then be thread-safe. NULL on failure. */
HCEN_API hcen_census *hcen_split(hcen_census *census);

/* States the collector's own figure. Bytes that were not counted go to the
 * unattributed bucket; an excess flags the frame HCEN_FRAME_OVERCOUNTED. The
 * series' first value must be bytes. */
HCEN_API void hcen_set_live_bytes(hcen_census *census, uint64_t live_bytes);

/* The sum so far of the series' first value, splits included. */
HCEN_API uint64_t hcen_total(const hcen_census *census);

/* Adds HCEN_FRAME_ flags to the frame. */
HCEN_API void hcen_set_flags(hcen_census *census, unsigned flags);

/* Replace the frame's time, by default that of hcen_begin, and its cost, by
 * default the time from hcen_begin to hcen_end. */
HCEN_API void hcen_set_time(hcen_census *census, uint64_t time_ns);
HCEN_API void hcen_set_cost(hcen_census *census, uint64_t cost_ns);

/* The recorder's clock: nanoseconds since the run began. */
HCEN_API uint64_t hcen_now(const hcen_recorder *recorder);

/* ---- Provenance, markers and notes ---- */

/* Set a field, inside `describe` only; the last value of a key wins. The
 * well-known keys are "name", "kind", "type", "label", "module", "file",
 * "line", "column", "end_line" and "end_column". A NULL or empty value is
 * ignored. Text past HCEN_MAX_TEXT is cut, with HCEN_ERROR_LIMIT. */
HCEN_API hcen_status hcen_provenance_set(hcen_provenance *provenance,
                                         const char *key, const char *value);
HCEN_API hcen_status hcen_provenance_set_number(hcen_provenance *provenance,
                                                const char *key,
                                                uint64_t value);

/* Queues a marker at the present time. Long text is cut, as above. */
HCEN_API hcen_status hcen_marker(hcen_recorder *recorder, const char *text);

/* Queues a fact about the whole run; the last value of a key wins. */
HCEN_API hcen_status hcen_note(hcen_recorder *recorder, const char *key,
                               const char *value);

/* ---- Domains, series and paths ---- */

typedef struct hcen_domain_config {
  size_t size;
  const char *name; /* Unique in the recording, such as "info-table". */
  hcen_describe_fn describe; /* NULL: this domain has no map. */
  void *context;
  /* Identities are real addresses, and are shown as 0x... after
   * `address_offset` has been taken off. */
  bool addresses;
  uint64_t address_offset;
} hcen_domain_config;

/* Declares a space of identities, owned by the recorder. NULL on failure. */
HCEN_API hcen_domain *hcen_declare_domain(hcen_recorder *recorder,
                                          const hcen_domain_config *config);

/* Ends the identities from `first` to `last`, inclusive: a value seen again is
 * a new identity. Call it before code is unloaded or its addresses reused,
 * with no census of the domain open. It frees no memory. Writes. */
HCEN_API hcen_status hcen_forget(hcen_domain *domain, uint64_t first,
                                 uint64_t last);

/* A key column holds identities of `domain`, or paths if that is NULL. */
typedef struct hcen_key_column {
  const char *name;
  hcen_domain *domain;
} hcen_key_column;

typedef struct hcen_series_config {
  size_t size;
  /* Unique in the recording. The command knows "heap", "holders", "stacks",
   * "cost-centres", "ticky" and "gc"; see docs/format.md. */
  const char *name;
  const hcen_key_column *keys; /* None makes a gauge. */
  size_t key_count;
  /* None gives the default values: the levels "bytes" and "objects". */
  const hcen_value_column *values;
  size_t value_count;
} hcen_series_config;

/* Declares a table over time, owned by the recorder. NULL on failure. */
HCEN_API hcen_series *hcen_declare_series(hcen_recorder *recorder,
                                          const hcen_series_config *config);

/* Begins a frame. Several may be open at once, so one walk can feed several
 * series. NULL once the recording has stopped. Writes only if the host has let
 * more than a megabyte of frames wait for a flush. */
HCEN_API hcen_census *hcen_begin(hcen_series *series);

/* Adds to a row of any series: one key for each key column, which is an
 * identity or a path's `key`, and one value for each value column. */
HCEN_API void hcen_add_row(hcen_census *census, const uint64_t *keys,
                           const uint64_t *values);

/* Records a whole frame of a series that has no key column. Like hcen_begin,
 * it writes only if much is waiting. */
HCEN_API hcen_status hcen_gauge(hcen_series *series, const uint64_t *values);

/* An interned list of identities, valid until its recorder is closed. A zeroed
 * hcen_path is the empty path. */
typedef struct hcen_path {
  uint64_t key;
} hcen_path;

/* Returns `parent` followed by `identities`, outermost first. Equal lists give
 * equal paths. Past the memory cap or HCEN_MAX_PATH_DEPTH it returns the path
 * of the overflow bucket. Costs one lookup for each identity. */
HCEN_API hcen_path hcen_path_extend(hcen_domain *domain, hcen_path parent,
                                    const uint64_t *identities, size_t count);

/* ---- Holders: who keeps each object alive ---- */

/* A trace walks the heap from its roots, without recursion, and records bytes
 * and objects by identity and by chain: the root, then the distinct holders
 * between it and the object. The first chain to reach an object claims it. */
typedef struct hcen_trace hcen_trace;

typedef struct hcen_trace_config {
  size_t size;
  hcen_domain *domain; /* Of objects and roots alike. */
  /* Called once for each object, with `position` zero. It calls
   * hcen_trace_count and then names the children. An object made of parts,
   * such as a stack of frames, may repeat that for each part. */
  void (*visit)(void *context, hcen_trace *trace, const void *object,
                uint32_t position);
  /* Whether an identity deserves a place in chains; say no for library
   * internals. Asked once for each identity in a trace. NULL: all do. */
  bool (*is_holder)(void *context, uint64_t identity);
  void *context;
  /* No two objects start closer together than this power of two (default 8).
   * The trace keeps one bit for each such stretch of the heap. */
  size_t granule;
  /* The longest chain, root included (default 6). A longer one keeps its start
   * and its nearest holder. */
  unsigned chain_limit;
  /* Caps the trace's own memory, in bytes: half for its bits and its queue,
   * half for chains. What does not fit is left out and the frame is flagged. */
  size_t memory_limit;
} hcen_trace_config;

/* Begins a trace for a census whose series has an identity key, then a path
 * key, and the default values. NULL on failure. */
HCEN_API hcen_trace *hcen_trace_begin(hcen_census *census,
                                      const hcen_trace_config *config);

/* Queues `object`, if it is new, with a chain that starts at the identity
 * `root`. `visit` may call this too. */
HCEN_API void hcen_trace_root(hcen_trace *trace, uint64_t root,
                              const void *object);

/* Visits all that is queued and all that it reaches. Call it between groups of
 * roots to give the earlier ones first claim. */
HCEN_API void hcen_trace_run(hcen_trace *trace);

/* Runs the trace, adds its rows to the census and frees it. The census stays
 * open. To give a trace up, cancel its census instead. */
HCEN_API hcen_status hcen_trace_end(hcen_trace *trace);

/* Inside `visit`: counts the object, or a part of it, under `identity`, which
 * becomes the holder of the children named next. */
HCEN_API void hcen_trace_count(hcen_trace *trace, uint64_t identity,
                               uint64_t bytes, uint64_t objects);

/* Inside `visit`: queues the children not seen before. NULLs are skipped. */
HCEN_API void hcen_trace_children(hcen_trace *trace,
                                  const void *const *children, size_t count);

/* Inside `visit`, before naming children: asks for another visit of this
 * object with a non-zero `position`. Giving a huge array in slices keeps the
 * queue small; count each later slice as zero bytes and zero objects. */
HCEN_API void hcen_trace_resume(hcen_trace *trace, uint32_t position);

/* For a host that walks its heap itself and has no spare mark bit: true the
 * first time that this census is shown an address, to within 8 bytes. It keeps
 * one bit for every 8 bytes of heap, outside the memory cap, until hcen_end. */
HCEN_API bool hcen_first_visit(hcen_census *census, const void *object);

/* ---- Options ---- */

/* The options that every adapter accepts. Set `size`; parsing fills the rest,
 * with zero for what the user did not give. */
struct hcen_options {
  size_t size;
  char out[4096];
  uint64_t interval_ns;  /* interval=30ms: between heap censuses. */
  uint64_t budget_ppm;   /* budget=10%, in parts per million. */
  uint64_t memory_limit; /* memory=64M */
  uint64_t sample_ns;    /* sample=1ms: between stack samples. */
  uint64_t depth;        /* depth=500: where a sampled stack is cut. */
  uint64_t holders;      /* holders=on gives 1. */
  uint64_t wall_clock;   /* clock=wall gives 1, clock=cpu 0. */
};

typedef enum hcen_option_kind {
  HCEN_OPTION_SWITCH = 0,   /* on or off: 1 or 0 */
  HCEN_OPTION_COUNT = 1,    /* a whole number from 1 */
  HCEN_OPTION_DURATION = 2, /* 30ms, 1.5s: nanoseconds */
  HCEN_OPTION_BYTES = 3,    /* 512K, 64M: bytes */
  HCEN_OPTION_PERCENT = 4,  /* 10%: parts per million */
  HCEN_OPTION_CHOICE = 5    /* one of `choices`: its place, from 0 */
} hcen_option_kind;

/* An option of the host's own. `*value` is set only if the user gives it. It
 * hides a common option of the same name. */
typedef struct hcen_option {
  const char *name;
  hcen_option_kind kind;
  const char *choices; /* Such as "all|thunks". */
  uint64_t *value;
} hcen_option;

/* Parses a list such as "out=run.census,interval=30ms". Empty items are
 * ignored. On HCEN_ERROR_ARGUMENT, `error` names the bad option. */
HCEN_API hcen_status hcen_options_parse(const char *text, hcen_options *options,
                                        const hcen_option *own,
                                        size_t own_count, hcen_error *error);

/* Parses the HEAPCENSUS variable and returns whether to record: false if it is
 * unset, if the process is setuid, or if an option is bad, in which case this
 * prints one line on standard error. */
HCEN_API bool hcen_options_from_env(hcen_options *options,
                                    const hcen_option *own, size_t own_count);

#ifdef __cplusplus
}
#endif

#endif
