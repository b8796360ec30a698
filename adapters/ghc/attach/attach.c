/* The wrappers of the runtime's start, collections and end. */
#include "adapters/ghc/attach/attach.h"

#include "adapters/ghc/attach/mutator.h"
#include "adapters/ghc/attach/session.h"
#include "adapters/ghc/attach/trigger.h"
#include "adapters/ghc/attach/wrap.h"
#include "adapters/ghc/memory/huge_pages.h"
#include "adapters/ghc/provenance/ipe.h"

static struct {
  bool decided;
  bool recording;
  bool wrapped;
  hcen_options options;
  RtsConfig program_config;
  bool ghc_took_census;
} attachment;

bool hcen_ghc_is_wrapped(void) { return attachment.wrapped; }

static void on_collection_done(const GCDetails *collection) {
  hcen_ghc_on_collection_done(collection);
  if (attachment.program_config.gcDoneHook) {
    attachment.program_config.gcDoneHook(collection);
  }
}

static void on_exit_hook(void) {
  if (attachment.program_config.onExitHook) {
    attachment.program_config.onExitHook();
  }
  hcen_ghc_on_shutdown();
}

/* True at most once: a program may start the runtime again while it runs. */
static bool decide_to_record(void) {
  if (attachment.decided) return false;
  attachment.decided = true;
  attachment.recording = hcen_ghc_read_options(&attachment.options);
  return attachment.recording;
}

static void start_runtime_and_record(int *argc, char ***argv,
                                     RtsConfig config) {
  attachment.program_config = config;
  config.gcDoneHook = on_collection_done;
  config.onExitHook = on_exit_hook;
  hs_init_ghc(argc, argv, config);
  hcen_ghc_start_session(&attachment.options);
}

static int exit_status(SchedulerStatus outcome) {
  switch (outcome) {
    case Success:
      return EXIT_SUCCESS;
    case HeapExhausted:
      return EXIT_HEAPOVERFLOW;
    case Interrupted:
      errorBelch("interrupted");
      return EXIT_INTERRUPTED;
    default:
      errorBelch("main thread exited (uncaught exception)");
      return EXIT_KILLED;
  }
}

/* hs_main has no hook between starting the runtime and running the program, so
 * a recorded run takes those steps here. */
int hcen_ghc_main(hcen_ghc_main_fn real_main, int argc, char **argv,
                  StgClosure *program, RtsConfig config) {
  if (!decide_to_record()) return real_main(argc, argv, program, config);
  start_runtime_and_record(&argc, &argv, config);
  Capability *capability = rts_lock();
  rts_evalLazyIO(&capability, program, NULL);
  SchedulerStatus outcome = rts_getSchedStatus(capability);
  rts_unlock(capability);
  shutdownHaskellAndExit(exit_status(outcome), 0);
}

WRAPPED(int, hs_main, int argc, char **argv, StgClosure *program,
        RtsConfig config) {
  return hcen_ghc_main(REAL(hs_main), argc, argv, program, config);
}

/* A program with its own C main starts the runtime by one of these three. */
WRAPPED(void, hs_init_ghc, int *argc, char ***argv, RtsConfig config) {
  if (decide_to_record()) {
    start_runtime_and_record(argc, argv, config);
  } else {
    REAL(hs_init_ghc)(argc, argv, config);
  }
}

WRAPPED(void, hs_init, int *argc, char ***argv) {
  __wrap_hs_init_ghc(argc, argv, defaultRtsConfig);
}

WRAPPED(void, hs_init_with_rtsopts, int *argc, char ***argv) {
  RtsConfig config = defaultRtsConfig;
  config.rts_opts_enabled = RtsOptsAll;
  __wrap_hs_init_ghc(argc, argv, config);
}

/* The runtime calls this before it has a heap or runs any thread. */
WRAPPED(void, initScheduler, void) {
  attachment.wrapped = true;
  if (attachment.recording) hcen_ghc_watch_mutator();
  if (attachment.options.huge_pages) hcen_ghc_use_huge_pages();
  REAL(initScheduler)();
}

/* With no `blocks`, this chooses the generation that is about to be collected.
 */
WRAPPED(StgWord, calcNeeded, bool major, StgWord *blocks) {
  if (!attachment.recording || blocks) return REAL(calcNeeded)(major, blocks);
  StgWord chosen = REAL(calcNeeded)(major || hcen_ghc_wants_major(), NULL);
  hcen_ghc_on_collection_chosen(chosen == oldest_gen->no);
  return chosen;
}

WRAPPED(void, heapCensus, Time mutator_time) {
  REAL(heapCensus)(mutator_time);
  attachment.ghc_took_census = true;
}

/* The last moment at which the heap is exactly as the collector left it. */
WRAPPED(void, resurrectThreads, StgTSO *threads) {
  if (attachment.recording) {
    hcen_ghc_on_heap_settled(attachment.ghc_took_census, threads);
    attachment.ghc_took_census = false;
  }
  REAL(resurrectThreads)(threads);
}

WRAPPED(void, exitScheduler, bool wait_for_foreign_calls) {
  REAL(exitScheduler)(wait_for_foreign_calls);
  hcen_ghc_on_scheduler_stopped();
}

WRAPPED(void, traceUserMarker, Capability *capability, char *text) {
  hcen_ghc_on_marker(text);
  REAL(traceUserMarker)(capability, text);
}

/* We link GHC 9.2's -eventlog runtime for its markers and labels. With no log
 * running, that would complain on standard error when the program forks. */
WRAPPED(void, flushAllCapsEventsBufs, void) {
#if __GLASGOW_HASKELL__ == 902
  if (eventLogStatus() != EVENTLOG_RUNNING) return;
#endif
  REAL(flushAllCapsEventsBufs)();
}

WRAPPED(void, registerInfoProvList, void *entries) {
  hcen_ghc_note_map();
  REAL(registerInfoProvList)(entries);
}
