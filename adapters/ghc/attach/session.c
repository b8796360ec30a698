#include "adapters/ghc/attach/session.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/ghc/attach/api.h"
#include "adapters/ghc/attach/nursery.h"
#include "adapters/ghc/attach/pace.h"
#include "adapters/ghc/attach/trigger.h"
#include "adapters/ghc/census/cost_centres.h"
#include "adapters/ghc/census/frames.h"

static const uint64_t WAIT_FOR_EVER = UINT64_C(3600000000000);

/* What the present major collection has cost us so far. */
typedef struct pause_costs {
  bool has_census;
  bool was_forced;
  uint64_t walk_ns;
  uint64_t trace_ns;
} pause_costs;

static struct {
  atomic_bool recording;
  pthread_mutex_t lock; /* Guards all that follows. */
  hcen_ghc_settings settings;
  hcen_ghc_frames frames;
  hcen_ghc_pace pace;
  pause_costs pause;
  uint32_t major_collections;
  uint64_t allocated_bytes;
  bool has_frames;
  bool has_unwritten_markers;
  bool shutting_down;
  bool locked_for_fork;
} session;

/* False if there is no recording, or if this thread is inside it already, as
 * when the runtime exits from a call of ours. */
static bool enter(void) {
  if (!session.recording || pthread_mutex_lock(&session.lock)) return false;
  if (session.recording) return true;
  pthread_mutex_unlock(&session.lock);
  return false;
}

static void leave(void) { pthread_mutex_unlock(&session.lock); }

static uint64_t now(void) { return hcen_now(session.frames.recorder); }

static void end_recording(void) {
  session.recording = false;
  hcen_ghc_close_frames(&session.frames);
}

static void flush(void) {
  session.has_unwritten_markers = false;
  if (hcen_flush(session.frames.recorder) != HCEN_OK) end_recording();
}

static bool wants_census(unsigned causes, bool ghc_took_census) {
  if (hcen_ghc_profiles_itself() && hcen_ghc_is_static()) {
    return ghc_took_census;
  }
  /* The last collection follows the end of every thread. */
  if (session.shutting_down) return false;
  return causes || hcen_ghc_profiles_itself() ||
         hcen_ghc_pace_allows_census(&session.pace, now());
}

static void consider_census(unsigned causes, hcen_ghc_settled_heap heap) {
  if (!wants_census(causes, heap.ghc_took_census)) return;
  uint64_t start = now();
  hcen_ghc_count_heap(&session.frames);
  uint64_t walked = now();
  bool was_requested = causes & (HCEN_GHC_BY_SIGNAL | HCEN_GHC_BY_CALL);
  if (session.settings.common.holders &&
      (was_requested || hcen_ghc_pace_allows_trace(&session.pace, start))) {
    hcen_ghc_count_holders(&session.frames, heap.resurrected);
  }
  session.pause = (pause_costs){.has_census = true,
                                .was_forced = causes != 0,
                                .walk_ns = walked - start,
                                .trace_ns = now() - walked};
}

/* Takes the causes even with no recording, as a trigger may wait for that. */
static void on_major_collection(hcen_ghc_settled_heap heap) {
  unsigned causes = hcen_ghc_take_causes();
  if (!enter()) return;
  consider_census(causes, heap);
  leave();
}

void hcen_ghc_on_heap_settled(hcen_ghc_settled_heap heap) {
  if (oldest_gen->collections == session.major_collections) return;
  session.major_collections = oldest_gen->collections;
  on_major_collection(heap);
}

static uint64_t time_without_census(const GCDetails *collection,
                                    const pause_costs *pause) {
  uint64_t whole = (uint64_t)collection->elapsed_ns;
  uint64_t ours = hcen_ghc_is_static() ? pause->walk_ns + pause->trace_ns : 0;
  return whole > ours ? whole - ours : 0;
}

static void finish_major_collection(const GCDetails *collection) {
  pause_costs pause = session.pause;
  session.pause = (pause_costs){0};
  uint64_t collecting = time_without_census(collection, &pause);
  hcen_ghc_pace_note_major(&session.pace, collection->live_bytes, collecting);
  if (!pause.has_census) return;
  hcen_ghc_pace_note_walk(&session.pace, pause.walk_ns);

  uint64_t start = now();
  hcen_ghc_end_census(&session.frames, collection, session.allocated_bytes);
  session.has_frames = true;
  flush();
  if (!session.recording) return;
  uint64_t cost = pause.walk_ns + (now() - start);
  if (pause.was_forced) cost += collecting;
  hcen_ghc_pace_charge(&session.pace, now(), cost, pause.trace_ns);
}

void hcen_ghc_on_collection_done(const GCDetails *collection) {
  bool is_major = collection->gen == oldest_gen->no;
  if (is_major && !hcen_ghc_is_static()) {
    on_major_collection((hcen_ghc_settled_heap){0});
  }
  if (!enter()) return;
  session.allocated_bytes += collection->allocated_bytes;
  uint64_t now_ns = now();
  hcen_ghc_fit_nursery(now_ns, hcen_ghc_pace_interval(&session.pace, now_ns));
  if (is_major) {
    finish_major_collection(collection);
  } else {
    hcen_ghc_pace_note_minor(&session.pace, collection->live_bytes);
  }
  if (session.has_unwritten_markers) flush();
  leave();
}

void hcen_ghc_on_marker(const char *text) {
  if (!enter()) return;
  hcen_marker(session.frames.recorder, text);
  session.has_unwritten_markers = true;
  leave();
}

static void take_census_now(void) {
  if (session.recording) hcen_ghc_collect_now();
}

static bool is_census_due(uint64_t *wait_ns) {
  *wait_ns = WAIT_FOR_EVER;
  if (hcen_ghc_profiles_itself() || !enter()) return false;
  uint64_t wait = hcen_ghc_pace_wait(&session.pace, now());
  *wait_ns = wait ? wait : hcen_ghc_pace_interval(&session.pace, now());
  /* The pace hears of a census only at the end of its pause. */
  bool is_due = wait == 0 && !session.pause.has_census;
  leave();
  return is_due;
}

static void close_session(void) {
  if (!enter()) return;
  end_recording();
  leave();
}

void hcen_ghc_on_shutdown(void) {
  bool lacks_frames = false;
  if (enter()) {
    lacks_frames = !session.has_frames && !hcen_ghc_profiles_itself();
    leave();
  }
  if (lacks_frames) hcen_ghc_collect_now();
  hcen_ghc_stop_triggers();
  if (!enter()) return;
  session.shutting_down = true;
  if (!hcen_ghc_is_static()) end_recording();
  leave();
}

/* This last frame of cost centres is what GHC writes to its .prof file. */
void hcen_ghc_on_scheduler_stopped(void) {
  if (!enter()) return;
  hcen_ghc_record_cost_centres(now());
  end_recording();
  leave();
}

static void before_fork(void) {
  if (enter()) session.locked_for_fork = true;
}

static void after_fork_in_parent(void) {
  if (!session.locked_for_fork) return;
  session.locked_for_fork = false;
  leave();
}

/* The child lets go of the file and runs unrecorded. */
static void after_fork_in_child(void) {
  hcen_ghc_abandon_triggers();
  if (session.locked_for_fork) end_recording();
  session.locked_for_fork = false;
  session.recording = false;
}

static const char *reason_to_refuse(void) {
#if defined(PROFILING)
  const bool built_for_profiling = true;
#else
  const bool built_for_profiling = false;
#endif
  if ((rts_isProfiled() != 0) != built_for_profiling) {
    return "the adapter and the runtime disagree about -prof";
  }
  if (RtsFlags.GcFlags.useNonmoving) {
    return "the heap of --nonmoving-gc cannot be walked; run with "
           "+RTS --copying-gc";
  }
  if (RtsFlags.GcFlags.sweep) {
    return "the heap of the mark-region collector cannot be walked; run "
           "without +RTS -w";
  }
  return NULL;
}

static void refuse(const char *reason, int error_number) {
  char message[256];
  snprintf(message, sizeof message, "not recording: %s%s%s", reason,
           error_number ? ": " : "",
           error_number ? strerror(error_number) : "");
  hcen_report_to_stderr(NULL, message);
}

static void create_lock(void) {
  pthread_mutexattr_t checked;
  pthread_mutexattr_init(&checked);
  pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
  pthread_mutex_init(&session.lock, &checked);
  pthread_mutexattr_destroy(&checked);
}

void hcen_ghc_start_session(const hcen_ghc_settings *settings) {
  const char *reason = reason_to_refuse();
  if (reason) {
    refuse(reason, 0);
    return;
  }
  session.settings = *settings;
  if (!hcen_ghc_open_frames(&session.frames, &session.settings)) return;
  session.pace = hcen_ghc_pace_start(&settings->common);
  create_lock();
  session.recording = true;
  hcen_ghc_recording = (hcen_ghc_actions){take_census_now, hcen_ghc_on_marker};

  /* Not every exit shuts the runtime down. */
  atexit(close_session);
  int failure =
      pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  if (!failure) {
    failure = hcen_ghc_start_triggers(is_census_due, settings->signal);
  }
  if (failure) {
    refuse("cannot start the timer", failure);
    close_session();
    return;
  }
  hcen_ghc_shrink_nursery();
}
