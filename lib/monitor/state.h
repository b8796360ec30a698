/* What the parts of the monitor share. The recorder's lock guards all that is
 * not atomic or constant. */
#ifndef HCEN_MONITOR_STATE_H
#define HCEN_MONITOR_STATE_H

#include <pthread.h>
#include <stdatomic.h>

#include "heapcensus/monitor.h"
#include "lib/base/clock.h"
#include "lib/monitor/arena.h"
#include "lib/monitor/clone.h"
#include "lib/monitor/faults.h"
#include "lib/monitor/pace.h"
#include "lib/monitor/resident.h"
#include "lib/record/transfer.h"

enum { HCEN_NO_NEED = -1, HCEN_MOST_OWN_FRAMES = 8 };

typedef enum hcen_way {
  HCEN_NOT_NOW,
  HCEN_IN_PLACE,
  HCEN_AFTER_COLLECTING,
  HCEN_IN_SNAPSHOT
} hcen_way;

/* A census that is to be taken. */
typedef struct hcen_plan {
  hcen_way way;
  hcen_cause cause;
  bool traces;
  bool looks_after_peak;
  uint64_t used_bytes;
  uint64_t retry_ns; /* With HCEN_NOT_NOW: when to think again. */
} hcen_plan;

/* When the heap, with its garbage, was last seen larger than ever. */
typedef struct hcen_peak {
  uint64_t bytes, time_ns;
  unsigned looks; /* The extra censuses since. */
} hcen_peak;

/* The census that is being counted in this process. */
typedef struct hcen_counting {
  hcen_plan plan;
  hcen_frames frames;
  hcen_census *own[HCEN_MOST_OWN_FRAMES];
  size_t own_count;
  bool is_open;
  uint64_t cpu_ns; /* That `count` took. */
} hcen_counting;

typedef struct hcen_snapshot {
  hcen_clone clone;
  bool is_under_way;
  bool was_ended; /* By us. */
  hcen_plan plan;
  hcen_parting parting;
  hcen_heap_sizes sizes;
  uint64_t time_ns, pause_cpu_ns;
  uint64_t refused_until_ns;
  hcen_faults faults;
  uint64_t faults_cpu_ns,
      earlier_faults_cpu_ns; /* Of this one, and the last. */
} hcen_snapshot;

typedef struct hcen_figures {
  hcen_series *gc, *process;
  bool knows_allocation;
  hcen_heap_sizes sizes; /* The latest, with the defaults filled in. */
  uint64_t hosts_live_bytes;
  uint64_t most_live_bytes;      /* In "gc". */
  uint64_t most_used_bytes;      /* In "process". */
  uint64_t most_anonymous_bytes; /* Likewise. */
  uint64_t most_resident_bytes;  /* There, or in the note of the peak. */
  uint64_t next_ns;
  hcen_mappings mappings;
} hcen_figures;

typedef struct hcen_thread {
  pthread_t id;
  atomic_bool runs, must_end;
  _Atomic uint64_t sleeps_until_ns;
  atomic_int requested; /* The need, while it has had no answer. */
  atomic_uint visits;   /* By the host. */
} hcen_thread;

struct hcen_monitor {
  hcen_host host; /* Its strings and structs are not kept. */
  hcen_options options;
  hcen_recorder *recorder;
  hcen_domain *domain;
  hcen_series *heap, *holders, *origins, *waste;
  hcen_sampler *sampler;
  hcen_span *span;
  bool sampler_keeps_time;
  hcen_arena *arena; /* Only in a snapshot. */
  /* The blocks of its allocators, and those of them that are from malloc. */
  atomic_size_t own_bytes, own_malloc_bytes;
  hcen_monitor *next_open;
  bool is_held_for_fork;
  bool is_torn; /* Forked while another thread was changing it. */
  atomic_bool has_missed_child;

  /* What hcen_monitor_due reads. */
  atomic_bool has_ended, has_forked, was_asked;
  atomic_uint signals_seen;
  atomic_int need;
  _Atomic uint64_t next_ns, used_bytes, due_at_bytes;

  /* One call of the host's is at work, on the thread `visitor`. It lets go of
   * the lock for `collect`, and after hcen_monitor_settled. */
  atomic_bool is_visited;
  pthread_t visitor;
  atomic_bool has_settled, awaits_collected;
  _Atomic uint64_t charged_ns; /* Not yet taken from the budget. */

  hcen_pace pace;
  uint64_t born_ns; /* Later than zero in a child of fork. */
  uint64_t our_cpu_ns;
  uint64_t last_census_ns, next_tending_ns;
  uint64_t most_counted_bytes, most_traced_bytes; /* As `used_bytes`. */
  hcen_peak peak;
  uint64_t last_seen_bytes;
  uint64_t spike_bytes;    /* What the heap last doubled to, at one stroke. */
  atomic_bool owes_census; /* To a call or a signal. */
  bool has_census;
  unsigned failed_snapshots; /* Since the last census. */
  hcen_cause owed_cause;

  hcen_counting counting;
  hcen_snapshot snapshot;
  char *probe; /* For faults.h; made by the first snapshot. */
  hcen_figures figures;
  hcen_thread thread;
  hcen_fields notes; /* What was missed or skipped. */
  bool has_new_notes;
};

static inline bool hcen_host_has(const hcen_monitor *monitor, unsigned trait) {
  return (monitor->host.traits & trait) != 0;
}

static inline uint64_t hcen_process_cpu(const hcen_monitor *monitor) {
  const hcen_host *host = &monitor->host;
  return host->cpu_clock ? host->cpu_clock(host->context)
                         : hcen_read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

/* The CPU time since `*since`, which is ours and so earns no credit. */
static inline uint64_t hcen_lap(hcen_monitor *monitor, uint64_t *since) {
  uint64_t now = hcen_process_cpu(monitor);
  uint64_t lap = now > *since ? now - *since : 0;
  monitor->our_cpu_ns += lap;
  *since = now;
  return lap;
}

static inline uint64_t hcen_age(const hcen_monitor *monitor, uint64_t now) {
  return now > monitor->born_ns ? now - monitor->born_ns : 0;
}

static inline uint64_t hcen_least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static inline uint64_t hcen_most(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

#endif
