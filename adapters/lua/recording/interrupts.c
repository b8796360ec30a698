#include "adapters/lua/recording/interrupts.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adapters/lua/layout/profiler.h"
#include "adapters/lua/recording/anchor.h"
#include "adapters/lua/recording/waiting.h"

enum { MOST_LISTENERS = 256, THREADS_FOR_TICK = 512 };

typedef struct hcen_lua_listener {
  _Atomic long thread; /* Zero if the place is free. */
  pthread_t self;
  hcen_lua_recording *_Atomic recording;
  atomic_int handlers; /* That are using `recording`. */
  atomic_bool wants_sample, wants_census;
  atomic_bool has_met_hook, has_missed;
  bool has_profiler;
  size_t credit; /* How many threads may be looked at. */
} listener;

/* A handler has no context, so these are shared by every Lua state. */
static listener listeners[MOST_LISTENERS];
static atomic_uint hooks_set;

/* ---- At a safe point ---- */

static void take_sample(void *context, lua_State *L) {
  hcen_lua_recording *recording = context;
  listener *ear = recording->listener;
  if (!ear || !atomic_exchange(&ear->wants_sample, false)) return;
  hcen_sampler *sampler = hcen_monitor_sampler(recording->monitor);
  /* Those ticks were not spent here. */
  if (recording->is_busy || atomic_exchange(&ear->has_met_hook, false)) {
    hcen_sampler_drop_ticks(sampler);
    return;
  }
  int saved_errno = errno;
  recording->is_busy = true;
  size_t capacity;
  uint64_t *addresses = hcen_sample_begin(sampler, &capacity);
  hcen_lua_find_running(&recording->threads, L, 0);
  hcen_lua_learn_stack(&recording->stacks, capacity);
  hcen_sample_end(sampler, hcen_lua_list_stack(&recording->stacks, NULL,
                                               addresses, capacity));
  recording->is_busy = false;
  errno = saved_errno;
}

static void at_hook(lua_State *L, lua_Debug *event) {
  (void)event;
  lua_sethook(L, NULL, 0, 0);
  hcen_lua_recording *recording = hcen_lua_recording_of(L);
  if (!recording) return;
  take_sample(recording, L);
  hcen_lua_poll(recording, (hcen_lua_moment){.running = L});
}

/* ---- In the signal handler ---- */

static void set_hook(void *context, const lua_State *active) {
  listener *ear = context;
  lua_State *thread = (lua_State *)active;
  lua_Hook present = lua_gethook(thread);
  if (present && present != at_hook) {
    if (ear->wants_sample && !ear->has_profiler)
      ear->has_met_hook = ear->has_missed = true;
    return;
  }
  hooks_set++;
  /* Stopping at a return too gives a C function its own share of time. */
  lua_sethook(thread, at_hook, LUA_MASKCOUNT | LUA_MASKRET, 1);
}

/* With very many coroutines, ticks wait until a search is worth its cost. */
static bool can_afford_search(listener *ear, const hcen_lua_threads *threads) {
  ear->credit += THREADS_FOR_TICK;
  if (ear->credit < threads->count) return false;
  ear->credit = 0;
  return true;
}

static void interrupt(listener *ear, hcen_lua_recording *recording,
                      const void *machine) {
  bool wants_census = atomic_exchange(&ear->wants_census, false);
  if (wants_census && hcen_lua_was_waiting(machine) &&
      hcen_lua_can_be_read(recording->threads.main)) {
    hcen_lua_poll(recording, (hcen_lua_moment){0});
    wants_census = false;
  }
  if (ear->wants_sample && ear->has_profiler) hcen_lua_trigger_profiler();
  if (wants_census || (ear->wants_sample && !ear->has_profiler &&
                       can_afford_search(ear, &recording->threads)))
    hcen_lua_each_active(&recording->threads, set_hook, ear);
}

static void handle(int number, siginfo_t *details, void *machine) {
  (void)number, (void)details;
  int saved_errno = errno;
  long thread = syscall(SYS_gettid);
  for (listener *ear = listeners; ear < listeners + MOST_LISTENERS; ear++) {
    if (ear->thread != thread) continue;
    ear->handlers++;
    hcen_lua_recording *recording = ear->recording;
    if (recording) interrupt(ear, recording, machine);
    ear->handlers--;
  }
  errno = saved_errno;
}

/* ---- On other threads ---- */

/* Unlike pthread_kill, this is harmless if the thread has gone. */
static void send_signal(const listener *ear) {
  syscall(SYS_tgkill, (long)getpid(), ear->thread, (long)SIGURG);
}

void hcen_lua_request_sample(void *context) {
  listener *ear = ((hcen_lua_recording *)context)->listener;
  if (!ear) return;
  ear->wants_sample = true;
  send_signal(ear);
}

/* A periodic census can wait for an allocation, and must cut no sleep short. */
void hcen_lua_request_census(void *context, hcen_need need) {
  const hcen_lua_recording *recording = context;
  listener *ear = recording->listener;
  if (!ear || need == HCEN_NEED_FIGURES ||
      !hcen_monitor_is_asked(recording->monitor))
    return;
  ear->wants_census = true;
  send_signal(ear);
}

/* ---- The debug library ---- */

/* The original runs in this frame, so its messages are as ever. It runs again
 * if our hook was set meanwhile. */
static int call_without_our_hook(lua_State *L) {
  lua_CFunction original = lua_tocfunction(L, lua_upvalueindex(1));
  lua_State *thread = lua_isthread(L, 1) ? lua_tothread(L, 1) : L;
  for (int top = lua_gettop(L);; lua_settop(L, top)) {
    unsigned before = hooks_set;
    if (lua_gethook(thread) == at_hook) lua_sethook(thread, NULL, 0, 0);
    int results = original(L);
    if (hooks_set == before) return results;
  }
}

void hcen_lua_hide_our_hook(lua_State *L) {
  hcen_lua_wrap_plain(L, LUA_DBLIBNAME, "gethook", call_without_our_hook);
  hcen_lua_wrap_plain(L, LUA_DBLIBNAME, "sethook", call_without_our_hook);
}

/* ---- Beginning and ending ---- */

static bool install_handler(void) {
  struct sigaction action;
  if (sigaction(SIGURG, NULL, &action) != 0) return false;
  if (action.sa_sigaction == handle) return true;
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
    return false;
  action = (struct sigaction){.sa_sigaction = handle,
                              .sa_flags = SA_RESTART | SA_SIGINFO};
  sigemptyset(&action.sa_mask);
  return sigaction(SIGURG, &action, NULL) == 0;
}

static listener *take_place(void) {
  long thread = syscall(SYS_gettid);
  for (listener *ear = listeners; ear < listeners + MOST_LISTENERS; ear++) {
    long nobody = 0;
    if (atomic_compare_exchange_strong(&ear->thread, &nobody, thread))
      return ear;
  }
  return NULL;
}

static void refuse_samples(hcen_lua_recording *recording, const char *why) {
  hcen_report_to_stderr(NULL, why);
  hcen_monitor_missed(recording->monitor, "stacks.signal", why);
}

void hcen_lua_begin_interrupts(hcen_lua_recording *recording, lua_State *L) {
  const hcen_options *options = hcen_monitor_options(recording->monitor);
  if (!options->sample_ns && !options->signal) return;
  bool has_handler = install_handler();
  listener *ear = has_handler ? take_place() : NULL;
  if (!ear) {
    if (options->sample_ns)
      refuse_samples(recording,
                     has_handler ? "Too many Lua states are being sampled."
                                 : "Stacks cannot be sampled: the program has "
                                   "its own handler for SIGURG.");
    return;
  }
  ear->self = pthread_self();
  ear->wants_sample = ear->wants_census = false;
  ear->has_met_hook = ear->has_missed = false;
  ear->has_profiler =
      options->sample_ns && hcen_lua_start_profiler(L, take_sample, recording);
  if (options->sample_ns && HCEN_LUA_HAS_TRACES && !ear->has_profiler)
    refuse_samples(recording,
                   "LuaJIT's profiler is in use, so time in compiled code is "
                   "charged to what the interpreter runs next.");
  ear->recording = recording;
  recording->listener = ear;
}

void hcen_lua_listen_here(hcen_lua_recording *recording, bool has_forked) {
  listener *ear = recording->listener;
  if (!ear || (!has_forked && pthread_equal(ear->self, pthread_self()))) return;
  ear->self = pthread_self();
  ear->thread = syscall(SYS_gettid);
}

void hcen_lua_note_missed_samples(hcen_lua_recording *recording) {
  const listener *ear = recording->listener;
  if (!ear) return;
  if (ear->has_missed)
    hcen_monitor_missed(recording->monitor, "stacks.hook",
                        "No stacks were sampled while the program had a debug "
                        "hook of its own.");
  if (recording->threads.has_lost_some &&
      hcen_monitor_options(recording->monitor)->sample_ns)
    hcen_monitor_missed(recording->monitor, "stacks.coroutine",
                        "Some coroutines were not sampled: raise memory=.");
}

void hcen_lua_end_interrupts(hcen_lua_recording *recording, lua_State *L) {
  listener *ear = recording->listener;
  if (!ear) return;
  recording->listener = NULL;
  ear->recording = NULL;
  while (ear->handlers) sched_yield();
  if (ear->has_profiler) hcen_lua_stop_profiler(L);
  ear->thread = 0;
}
