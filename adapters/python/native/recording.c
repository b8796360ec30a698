#include "adapters/python/native/recording.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "adapters/python/native/allocations/arrays.h"
#include "adapters/python/native/allocations/hooks.h"
#include "adapters/python/native/heap/figures.h"

static struct {
  hcen_monitor *monitor;
  program known;
  samples taken;
  seniority ages;
  census_totals last;
  bool samples_allocations, is_exiting, is_audited;
} state;

/* Another thread holds this while it waits for the GIL, and while it has it. */
static pthread_mutex_t visiting = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool admits_visitors;

hcen_monitor *present_monitor(void) {
  return atomic_load(&admits_visitors) ? state.monitor : NULL;
}

/* ---- The monitor's callbacks ---- */

/* By the time that exit handlers run, main() has returned and freed its
 * variables. A census that shows only that would pass for a recovery. */
static bool shows_only_teardown(census_totals now) {
  return state.is_exiting && now.bytes < state.last.bytes &&
         state.last.bytes - now.bytes < 2 * state.last.local_bytes;
}

static bool count(void *context, const hcen_frames *frames) {
  (void)context;
  pause_sampling();
  census_totals now =
      take_census(frames, &state.known, state.taken.survivors, &state.ages);
  resume_sampling();
  if (shows_only_teardown(now)) return false;
  state.last = now;
  return true;
}

static void measure_unhooked(void *sizes) { measure_heap(&state.last, sizes); }

static void measure(void *context, hcen_heap_sizes *sizes) {
  (void)context;
  without_hooks(measure_unhooked, sizes);
}

static void prepare_samples(void) {
  if (!state.samples_allocations) return;
  hcen_monitor_charge(state.monitor, tend_hooks());
  look_for_numpy(&state.taken);
  settle_arrays();
}

/* Whoever has the GIL is at a safe point, so an idle program is counted too. */
static void visit(bool keeps_thread_state) {
  pthread_mutex_lock(&visiting);
  if (atomic_load(&admits_visitors)) {
    PyGILState_STATE before = PyGILState_Ensure();
    if (keeps_thread_state) PyGILState_Ensure();
    prepare_samples();
    hcen_monitor_poll(state.monitor);
    PyGILState_Release(before);
  }
  pthread_mutex_unlock(&visiting);
}

/* The monitor's thread gets one state for good. Making it allocates without the
 * GIL, which before 3.12.9 crashes if tracemalloc is being stopped. */
static void request(void *context, hcen_need need) {
  (void)context, (void)need;
  visit(atomic_load(&admits_visitors) && !PyGILState_GetThisThreadState());
}

/* ---- Code as it is loaded ---- */

static int audit(const char *event, PyObject *arguments, void *context) {
  (void)context;
  if (strcmp(event, "exec") != 0 ||
      PyInterpreterState_Get() != PyInterpreterState_Main() || !state.monitor ||
      PyTuple_GET_SIZE(arguments) != 1 ||
      !PyCode_Check(PyTuple_GET_ITEM(arguments, 0))) {
    return 0;
  }
  pause_sampling();
  program_will_run(&state.known,
                   (PyCodeObject *)PyTuple_GET_ITEM(arguments, 0));
  if (state.samples_allocations) look_for_numpy(&state.taken);
  resume_sampling();
  return 0;
}

/* ---- Starting and stopping ---- */

static void read_program(const recording_request *request) {
  hcen_allocator allocator = hcen_monitor_allocator(state.monitor);
  Py_XSETREF(state.known.standard_folder, Py_NewRef(request->standard_folder));
  Py_XSETREF(state.known.our_folder, Py_NewRef(request->our_folder));
  state.known.names_data = hcen_monitor_options(state.monitor)->data;
  state.ages = (seniority){.since.allocator = allocator};
  bool collects = PyGC_Disable();
  program_open(&state.known, allocator);
  if (collects) PyGC_Enable();
  /* Such a hook cannot be taken away. */
  if (!state.is_audited)
    state.is_audited = PySys_AddAuditHook(audit, NULL) == 0;
  PyErr_Clear();
}

bool start_recording(const recording_request *asked, hcen_error *error) {
  char runtime[32];
  snprintf(runtime, sizeof runtime, "CPython %lu.%lu.%lu", Py_Version >> 24,
           Py_Version >> 16 & 0xff, Py_Version >> 8 & 0xff);
  hcen_host host = {.size = sizeof host,
                    .runtime = runtime,
                    .script = asked->script,
                    .traits = HCEN_CAN_TRACE | HCEN_CAN_SAMPLE_ALLOCATIONS,
                    .count = count,
                    .measure = measure,
                    .request = request,
                    .options = asked->options};
  hcen_monitor *monitor = hcen_monitor_open(&host, error);
  if (!monitor) return false;
  state.monitor = monitor;
  state.last = (census_totals){0};
  state.is_exiting = false;
  read_program(asked);
  state.samples_allocations = samples_open(&state.taken, monitor, &state.known);
  if (state.samples_allocations) start_hooks(&state.taken);
  prepare_samples();
  atomic_store(&admits_visitors, true);
  return true;
}

static void see_visitors_out(void) {
  PyThreadState *thread = PyEval_SaveThread();
  pthread_mutex_lock(&visiting);
  pthread_mutex_unlock(&visiting);
  PyEval_RestoreThread(thread);
}

void stop_recording(bool at_exit) {
  if (!atomic_exchange(&admits_visitors, false)) return;
  see_visitors_out();
  state.is_exiting = at_exit;
  stop_watching_arrays();
  hcen_sampler_flush(state.taken.sampler);
  hcen_monitor_stop(state.monitor);
  if (state.samples_allocations) stop_hooks();
  state.samples_allocations = false;
  samples_close(&state.taken);
  table_clear(&state.ages.since);
  table_clear(&state.ages.variables);
  program_close(&state.known);
  hcen_monitor_close(state.monitor);
  state.monitor = NULL;
}

/* ---- Fork ---- */

static void *wake_monitor(void *context) {
  nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
  visit(false);
  return context;
}

/* A child gets its profile once it calls the monitor. That waits a moment, as
 * many a child is only on its way to exec, and would leave a cut profile. */
void resume_in_child(void) {
  pthread_mutex_init(&visiting, NULL);
  if (!present_monitor()) return;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t waker;
  bool waits = pthread_create(&waker, NULL, wake_monitor, NULL) == 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (waits) {
    pthread_detach(waker);
  } else {
    hcen_monitor_poll(state.monitor);
  }
}
