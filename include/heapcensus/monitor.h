/* heapcensus: all that an adapter needs beside a walk of its heap.
 *
 * A monitor reads HEAPCENSUS, decides when a census is due, keeps the budget,
 * records the series "gc" and "process", and looks after signals, fork and the
 * size of the file. The host says how to count, and calls it at safe points:
 *
 *   hcen_host host = {.size = sizeof host, .runtime = "tiny-vm 1.0",
 *                     .describe = describe, .count = count, .context = vm};
 *   hcen_monitor *monitor = hcen_monitor_open(&host, NULL);
 *   while (running) {
 *     ...
 *     if (hcen_monitor_due(monitor, vm->used_bytes)) {
 *       hcen_monitor_poll(monitor);
 *     }
 *   }
 *   hcen_monitor_close(monitor);
 *
 * The rules of record.h hold, and a NULL monitor makes a call do nothing. Any
 * thread may call a monitor. A call that would count does nothing from inside
 * a callback, or while another thread is counting. Linux only. */
#ifndef HEAPCENSUS_MONITOR_H
#define HEAPCENSUS_MONITOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/record.h"
#include "heapcensus/sampler.h"
#include "heapcensus/trace.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hcen_monitor hcen_monitor;

/* ---- What the host supplies ---- */

typedef enum hcen_cause {
  HCEN_BY_TIME = 0,
  HCEN_BY_GROWTH = 1,
  HCEN_BY_CALL = 2,
  HCEN_BY_SIGNAL = 3,
  HCEN_BY_END = 4 /* The last census. */
} hcen_cause;

/* The open frames of one census, which share a time. The monitor ends them,
 * and drops any but `heap` and `holders` that is left empty. The last three are
 * NULL unless a trace is due, as after a signal even without holders=on.
 * docs/format.md has their columns. */
typedef struct hcen_frames {
  hcen_monitor *monitor;
  hcen_domain *domain; /* Of every identity and path in them. */
  uint64_t time_ns;
  hcen_cause cause;
  bool collected;   /* A full collection has just ended. */
  bool in_snapshot; /* See HCEN_CAN_SNAPSHOT. */
  hcen_census *heap;
  hcen_census *holders;
  hcen_census *origins;
  hcen_census *waste;
} hcen_frames;

/* The collector's own figures. It arrives zeroed; leave what is not known. */
typedef struct hcen_heap_sizes {
  /* After the last full collection. The default is the last census's total. */
  uint64_t live_bytes;
  uint64_t used_bytes; /* In objects now, dead ones included. */
  uint64_t heap_bytes; /* All that the collector holds: used and free. */
  /* The part of `heap_bytes` that is resident, if not all of it is. */
  uint64_t resident_bytes;
  uint64_t malloc_bytes; /* The part of `heap_bytes` that came from malloc. */
  uint64_t stack_bytes;  /* Resident stacks in neither the heap nor C's. */
  uint64_t block_bytes;  /* See HCEN_HAS_BLOCKS. */
  uint64_t allocated_bytes; /* Since the run began. */
} hcen_heap_sizes;

/* What `request` asks for. A host that has no HCEN_COLLECTS_ON_REQUEST answers
 * each in the same way: with hcen_monitor_poll at its next safe point. */
typedef enum hcen_need {
  HCEN_NEED_FIGURES = 0,   /* Only `measure` or `describe`; not urgent. */
  HCEN_NEED_PAUSE = 1,     /* A census that needs no full collection. */
  HCEN_NEED_COLLECTION = 2 /* A census after a full collection. */
} hcen_need;

/* What a host can do. An option that it cannot honour gets one line. */
enum {
  HCEN_CAN_TRACE = 1 << 0,              /* holders=on */
  HCEN_CAN_SAMPLE_TIME = 1 << 1,        /* sample=, clock= */
  HCEN_CAN_SAMPLE_ALLOCATIONS = 1 << 2, /* allocations=on */
  HCEN_CAN_USE_HUGE_PAGES = 1 << 3,     /* hugepages=on */
  /* `count` can run in a clone of the process, made at a safe point or after
   * any collection, with no collection before it. The clone has one thread and
   * no descriptors. There, `count` must take no lock, start no thread and get
   * memory only from hcen_monitor_allocator; it may write to the heap, at the
   * price of a copy. An identity must mean the same in every clone and in the
   * host: use an address, a hash or hcen_intern, not a counter. */
  HCEN_CAN_SNAPSHOT = 1 << 4,
  /* Identities that a clone finds can be described only there. Without this,
   * the host describes them later, at a safe point. */
  HCEN_DESCRIBES_IN_SNAPSHOT = 1 << 5,
  /* Outside a snapshot, `count` is right only just after a full collection. */
  HCEN_NEEDS_COLLECTION = 1 << 6,
  /* The host has no `collect`, and counts only within hcen_monitor_settled and
   * hcen_monitor_collected: `request` brings the collection about. */
  HCEN_COLLECTS_ON_REQUEST = 1 << 7,
  /* `describe` may run on the monitor's thread, so that a snapshot is written
   * even while the program is idle. */
  HCEN_DESCRIBES_ANYWHERE = 1 << 8,
  HCEN_HAS_BLOCKS = 1 << 9,      /* "gc" gets the column "block_bytes". */
  HCEN_NO_LAST_CENSUS = 1 << 10, /* hcen_monitor_stop does not count. */
  /* The sources were read when the executable was built, not as it runs. */
  HCEN_IS_COMPILED = 1 << 11,
  /* `measure` may run on the monitor's thread, with the recorder locked, so
   * that "process" is right in the middle of a long collection. */
  HCEN_MEASURES_ANYWHERE = 1 << 12
};

typedef struct hcen_host {
  size_t size;
  const char *runtime; /* Its name, then its version: "tiny-vm 1.0". */
  /* The note "job" is the program's name, then this. Its arguments are
   * recorded only with data=on, and the monitor finds them itself. */
  const char *script;
  unsigned traits; /* The bits above. */
  void *context;   /* For every callback. */

  /* Fills the frames, with the program stopped; false drops them, in silence.
   * The monitor does not call hcen_set_live_bytes. NULL: this runtime has no
   * census. */
  bool (*count)(void *context, const hcen_frames *frames);
  hcen_describe_fn describe;

  /* ---- All that follows is optional. ---- */

  /* Runs a full collection before a census, and returns whether it did. */
  bool (*collect)(void *context);
  /* Gives the figures for "gc" and "process". It runs within a call from the
   * host, and must not collect. */
  void (*measure)(void *context, hcen_heap_sizes *sizes);
  /* Asks for a safe point, again and again until it comes. Giving this starts
   * the monitor's thread, which blocks all signals. It runs there with no lock
   * held, so it may block, collect and call the monitor, but not stop it. */
  void (*request)(void *context, hcen_need need);
  /* Runs a few times a second or less, and at the end, within a call from the
   * host and with the recorder locked: the time to hand over samples. */
  void (*tend)(void *context);
  /* Runs on the monitor's thread as that ends. */
  void (*leave_thread)(void *context);
  /* Runs in the host just before it is cloned, and with false just after: the
   * time to keep free memory out of the clone. */
  void (*cloning)(void *context, bool begins);

  /* For the domain's name (by default "object") and addresses. Its `describe`
   * and `context`, if it has a `describe`, replace those above. */
  const hcen_domain_config *domain;
  /* Gives "heap" a second key of this name, which is a path. */
  const char *heap_path;
  /* The monitor opens this sampler on its recorder, with the user's `depth`,
   * and drops the ticks of a census. If it has a `request`, the monitor keeps a
   * span open for `sample=`, also after a fork. It implies
   * HCEN_CAN_SAMPLE_TIME. */
  const hcen_sampler_config *sampler;

  const hcen_option *own_options; /* As for hcen_options_parse. */
  size_t own_option_count;
  const hcen_options *options; /* Parsed already: HEAPCENSUS is not read. */
  hcen_report_fn report;       /* The default is hcen_report_to_stderr. */
  hcen_allocator allocator;    /* It must be thread-safe. */
  /* For tests: nanoseconds since the run began, and of the process's CPU. */
  uint64_t (*clock)(void *context);
  uint64_t (*cpu_clock)(void *context);
} hcen_host;

/* ---- Opening and closing ---- */

/* Starts recording if HEAPCENSUS is set. Otherwise it returns NULL, with
 * HCEN_OK in `error` unless that is NULL. A failure is reported too. With
 * `signal=` it installs a handler, which also calls the one that was there.
 *
 * A child of fork gets a profile of its own, and a thread if there was one,
 * once it calls the monitor; all that came from the recorder stays valid. If
 * the process exits first, the profile is finished with no last census. */
HCEN_API hcen_monitor *hcen_monitor_open(const hcen_host *host,
                                         hcen_error *error);

/* At a safe point: takes the last census, unless periodic=off, joins the thread
 * and finishes the profile. Other threads may go on calling the monitor, to no
 * effect. Returns the failure that stopped the recording, if one did. */
HCEN_API hcen_status hcen_monitor_stop(hcen_monitor *monitor);

/* Stops the monitor, if need be, and frees it with its recorder. */
HCEN_API void hcen_monitor_close(hcen_monitor *monitor);

/* ---- While the program runs ---- */

/* Whether to call hcen_monitor_poll. `used_bytes` is the heap's size with its
 * garbage, or zero: growth makes a census due, as time does. It takes no lock
 * and calls nothing of the host's but `clock`, so an allocator may call it. It
 * reads the clock, unless the monitor has a thread. */
HCEN_API bool hcen_monitor_due(hcen_monitor *monitor, uint64_t used_bytes);

/* What `request` would ask for now, or else HCEN_NEED_FIGURES. Safe in a signal
 * handler. */
HCEN_API hcen_need hcen_monitor_need(const hcen_monitor *monitor);

/* At a safe point: does whatever is due. Writes. */
HCEN_API void hcen_monitor_poll(hcen_monitor *monitor);

/* At a safe point: takes a census now, outside the budget, with a trace if
 * holders are on. Returns whether it was recorded. Writes. */
HCEN_API bool hcen_monitor_census(hcen_monitor *monitor);

/* Makes a census due, outside the budget, for the next safe point or full
 * collection. Safe in a signal handler. */
HCEN_API void hcen_monitor_ask(hcen_monitor *monitor);

/* Whether a census that a signal or that call asked for is still to be taken.
 * Safe in a signal handler. */
HCEN_API bool hcen_monitor_is_asked(const hcen_monitor *monitor);

typedef struct hcen_collection {
  size_t size;
  bool full;
  bool forced;         /* In answer to `request`, so the budget pays for it. */
  uint64_t cpu_ns;     /* With any hcen_monitor_settled inside it; or zero. */
  uint64_t used_bytes; /* After it; or zero. */
} hcen_collection;

/* At a safe point just after a collection, other than one by `collect`: counts
 * if that is due or a bargain, and does whatever else is due. Writes. */
HCEN_API void hcen_monitor_collected(hcen_monitor *monitor,
                                     const hcen_collection *collection);

/* For a heap that can be walked only inside a full collection: counts now, if
 * hcen_monitor_collected would. The frames stay open until that call, which
 * must follow; its `measure` may still use them, as to set the live bytes.
 * Writes the frames of an earlier snapshot, if they are waiting. */
HCEN_API void hcen_monitor_settled(hcen_monitor *monitor);

/* Records a marker. It is written now if `describe` need not run. */
HCEN_API hcen_status hcen_monitor_marker(hcen_monitor *monitor,
                                         const char *text);

/* States what could not be recorded, as the note "missed.WHAT". `what` is a
 * series and a cause, such as "heap.hook"; `sentence` also says what to do.
 * Repeating it costs nothing more. It works in a snapshot too. */
HCEN_API void hcen_monitor_missed(hcen_monitor *monitor, const char *what,
                                  const char *sentence);

/* The same for "skipped.WHAT": why single frames were left out. */
HCEN_API void hcen_monitor_skipped(hcen_monitor *monitor, const char *what,
                                   const char *sentence);

/* Charges the budget with CPU time that the adapter spent outside callbacks. */
HCEN_API void hcen_monitor_charge(hcen_monitor *monitor, uint64_t cpu_ns);

/* Ends a snapshot that is being counted, as before a collection that would make
 * the kernel copy the whole heap for it. Its frames are skipped. */
HCEN_API void hcen_monitor_end_snapshot(hcen_monitor *monitor);

/* ---- The monitor's parts, which last until it is closed ---- */

/* False once it has stopped or failed. */
HCEN_API bool hcen_monitor_is_recording(const hcen_monitor *monitor);

/* Whether this process has recorded a census, or has a snapshot under way. */
HCEN_API bool hcen_monitor_has_counted(hcen_monitor *monitor);

/* Never NULL: all is zero for a NULL monitor. */
HCEN_API const hcen_options *hcen_monitor_options(const hcen_monitor *monitor);

/* For notes and series of the adapter's own. Outside a callback, put hcen_lock
 * and hcen_unlock around each use of these two. */
HCEN_API hcen_recorder *hcen_monitor_recorder(const hcen_monitor *monitor);
HCEN_API hcen_domain *hcen_monitor_domain(const hcen_monitor *monitor);

/* NULL unless the host described one. */
HCEN_API hcen_sampler *hcen_monitor_sampler(const hcen_monitor *monitor);

/* For all that an adapter keeps. It counts against `memory=`, returns NULL past
 * that cap, and works in a snapshot. Its blocks are not zeroed, and `old_size`
 * must be exact. Free them before closing the monitor. */
HCEN_API hcen_allocator hcen_monitor_allocator(hcen_monitor *monitor);

/* Inside `count`: begins a frame of one of the adapter's own series, which the
 * monitor ends with the others. NULL on failure, or past eight. */
HCEN_API hcen_census *hcen_frames_begin(const hcen_frames *frames,
                                        hcen_series *series);

/* ---- Resident memory ---- */

/* How much of a range of this process's addresses is resident, for `measure`.
 * Pages that are not mapped count as nothing. */
HCEN_API uint64_t hcen_resident_bytes(const void *start, size_t length);

/* For a tool that watches a program with no adapter: declares "process", with
 * the parts that the kernel knows. NULL on failure. */
HCEN_API hcen_series *hcen_declare_process(hcen_recorder *recorder);

/* Queues a frame of that series for the process `pid`, and notes its cgroup's
 * limit. False if the process has gone. */
HCEN_API bool hcen_record_process(hcen_series *series, long pid);

#ifdef __cplusplus
}
#endif

#endif
