#include "adapters/ghc/attach/session.h"

#include <stdatomic.h>

#include "adapters/ghc/attach/api.h"
#include "adapters/ghc/attach/host.h"
#include "adapters/ghc/attach/nursery.h"
#include "adapters/ghc/attach/trigger.h"
#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/census/cost_centres.h"
#include "adapters/ghc/census/frames.h"
#include "adapters/ghc/memory/sizes.h"
#include "adapters/ghc/provenance/ipe.h"
#include "adapters/ghc/sampling/allocations.h"
#include "adapters/ghc/sampling/samples.h"
#include "adapters/ghc/sampling/stretches.h"

/* The runtime drops a call to collect that meets another thread's collection,
 * and every call once it is shutting down. */
enum { MOST_ATTEMPTS = 1000 };

/* The monitor is never freed, as threads in foreign calls outlive the runtime.
 */
static struct {
  hcen_monitor *monitor;
  hcen_recorder *recorder;
  hcen_ghc_walk_options walk;
  uint32_t major_collections;
  atomic_bool census_called;
  atomic_bool shutting_down;
} session;

bool hcen_ghc_read_options(hcen_options *options) {
  const hcen_option own[] = {
      {"closures", HCEN_OPTION_CHOICE, "all|thunks", &session.walk.thunks_only},
      {"threads", HCEN_OPTION_COUNT, NULL, &session.walk.threads}};
  *options = (hcen_options){.size = sizeof *options};
  return hcen_options_from_env(options, own, sizeof own / sizeof *own);
}

static bool is_running(void) {
  return session.monitor && !session.shutting_down;
}

static bool can_walk_after(bool major) {
  return major && hcen_ghc_has_packed_heap();
}

/* The kernel would copy the whole heap for it. By the end, that is empty. */
static void end_snapshot_before(bool major) {
  if (can_walk_after(major) && is_running()) {
    hcen_monitor_end_snapshot(session.monitor);
  }
}

void hcen_ghc_on_collection_chosen(bool major) {
  hcen_ghc_step_aside(hcen_ghc_wants_major() ? HCEN_GHC_IN_CENSUS
                                             : HCEN_GHC_IN_COLLECTOR);
  end_snapshot_before(major);
}

/* The runtime locks and allocates as it first reads a map, which a snapshot
 * must not do. */
static void read_maps(void) {
  hcen_ghc_ipe unused;
  hcen_ghc_find_ipe((uintptr_t)&stg_ARR_WORDS_info, &unused);
}

/* The caller holds the lock until the census, or the monitor's thread would see
 * it due, and collect once more. */
static void ask_if_wanted(bool ghc_took_census) {
  if (atomic_exchange(&session.census_called, false) || ghc_took_census) {
    hcen_monitor_ask(session.monitor);
  }
}

void hcen_ghc_on_heap_settled(bool ghc_took_census, const StgTSO *resurrected) {
  bool major = oldest_gen->collections != session.major_collections;
  session.major_collections = oldest_gen->collections;
  if (!session.monitor || !can_walk_after(major)) return;
  /* The last collection follows the end of every thread. */
  if (hcen_ghc_profiles_itself() ? !ghc_took_census : !is_running()) return;
  hcen_lock(session.recorder);
  ask_if_wanted(ghc_took_census);
  hcen_ghc_open_heap(HCEN_GHC_HEAP_SETTLED, resurrected);
  hcen_ghc_step_aside(HCEN_GHC_IN_CENSUS);
  hcen_monitor_settled(session.monitor);
  hcen_ghc_step_aside(HCEN_GHC_IN_COLLECTOR);
  hcen_ghc_open_heap(HCEN_GHC_HEAP_CLOSED, NULL);
  hcen_unlock(session.recorder);
}

/* What calcNeeded will find, where we cannot hear it. */
static bool is_major_next(void) {
  return oldest_gen->n_blocks + oldest_gen->n_large_blocks +
             oldest_gen->n_compact_blocks >
         oldest_gen->max_blocks;
}

void hcen_ghc_on_collection_done(const GCDetails *details) {
  if (!session.monitor) return;
  hcen_collection collection = {
      .size = sizeof collection,
      .full = can_walk_after(details->gen == oldest_gen->no),
      .forced = hcen_ghc_note_collection(details),
      /* Some versions time only the collections of the first capability. */
      .cpu_ns =
          (uint64_t)(details->cpu_ns ? details->cpu_ns : details->elapsed_ns),
      .used_bytes = details->live_bytes};
  hcen_ghc_step_aside(HCEN_GHC_IN_CENSUS);
  hcen_ghc_note_new_nurseries();
  hcen_ghc_fit_nursery();
  hcen_lock(session.recorder);
  read_maps();
  hcen_ghc_note_sizes(details);
  if (!hcen_ghc_has_packed_heap()) {
    ask_if_wanted(false);
  } else if (!hcen_ghc_is_wrapped() && collection.full) {
    ask_if_wanted(hcen_ghc_profiles_itself());
    hcen_ghc_open_heap(HCEN_GHC_HEAP_STIRRED, NULL);
  }
  hcen_ghc_check_census(details->live_bytes);
  if (is_running() || hcen_ghc_profiles_itself()) {
    hcen_monitor_collected(session.monitor, &collection);
  }
  hcen_ghc_open_heap(HCEN_GHC_HEAP_CLOSED, NULL);
  hcen_unlock(session.recorder);
  if (!hcen_ghc_is_wrapped()) end_snapshot_before(is_major_next());
  hcen_ghc_step_aside(0);
}

void hcen_ghc_on_marker(const char *text) {
  hcen_monitor_marker(session.monitor, text);
}

static void take_census_now(void) {
  if (!hcen_monitor_is_recording(session.monitor)) return;
  session.census_called = true;
  for (int i = 0; i < MOST_ATTEMPTS && session.census_called && is_running();
       i++) {
    /* GHC's own profile gets a sample too, so that the two stay in step. */
    if (hcen_ghc_profiles_itself() && hcen_ghc_is_wrapped()) {
      __atomic_store_n(&performHeapProfile, true, __ATOMIC_RELAXED);
    }
    hcen_ghc_collect_now(can_walk_after(true));
  }
}

static void stop(void) {
  hcen_ghc_finish_samples();
  hcen_monitor_stop(session.monitor);
  hcen_ghc_close_frames();
}

void hcen_ghc_on_shutdown(void) {
  if (!session.monitor) return;
  hcen_ghc_stop_triggers();
  if (!hcen_monitor_has_counted(session.monitor) &&
      !hcen_ghc_profiles_itself() &&
      !hcen_monitor_options(session.monitor)->periodic_off) {
    take_census_now();
  }
  session.shutting_down = true;
  /* The collection that follows empties the heap, which no figure should show.
   * Only GHC's own profiles go on past it. */
  bool follows_ghc = rts_isProfiled() || hcen_ghc_profiles_itself();
  if (!hcen_ghc_is_wrapped() || !follows_ghc) stop();
}

/* This last frame of cost centres is what GHC writes to its .prof file. */
void hcen_ghc_on_scheduler_stopped(void) {
  if (!hcen_monitor_is_recording(session.monitor)) return;
  hcen_lock(session.recorder);
  hcen_ghc_record_cost_centres(hcen_now(session.recorder));
  hcen_unlock(session.recorder);
  stop();
}

/* From GHC 9.12, traceMarkerIO does nothing unless this flag is set. While
 * there is no eventlog, it changes nothing else. */
static void hear_markers(void) {
  if (RtsFlags.TraceFlags.tracing == TRACE_NONE)
    RtsFlags.TraceFlags.user = true;
}

void hcen_ghc_start_session(const hcen_options *options) {
  hcen_ghc_prepare_triggers((int)options->signal);
  hcen_monitor *monitor = hcen_ghc_open_monitor(options, &session.walk);
  if (!monitor) return;
  session.recorder = hcen_monitor_recorder(monitor);
  session.monitor = monitor;
  hcen_ghc_recording = (hcen_ghc_actions){take_census_now, hcen_ghc_on_marker};
  hear_markers();
  if (!options->force_off) hcen_ghc_shrink_nursery();
  if (!hcen_ghc_profiles_itself()) hcen_ghc_start_triggers(monitor);
}
