#include "adapters/lua/layout/profiler.h"

#ifdef LUA_JITLIBNAME
#include <luajit.h>
#include <signal.h>
#include <stdatomic.h>

typedef void (*handler)(int);

static atomic_bool is_taken;
static handler trigger;
static void (*take_sample)(void *context, lua_State *running);

static handler present_handler(void) {
  struct sigaction action;
  return sigaction(SIGPROF, NULL, &action) == 0 ? action.sa_handler : SIG_ERR;
}

static void at_safe_point(void *context, lua_State *L, int ticks, int state) {
  (void)ticks, (void)state;
  take_sample(context, L);
}

bool hcen_lua_start_profiler(lua_State *L,
                             void (*sample)(void *context, lua_State *running),
                             void *context) {
  if (present_handler() != SIG_DFL || atomic_exchange(&is_taken, true))
    return false;
  take_sample = sample;
  /* By line, every 23 days. */
  luaJIT_profile_start(L, "li2000000000", at_safe_point, context);
  trigger = present_handler();
  if (trigger != SIG_DFL) return true;
  hcen_lua_stop_profiler(L);
  return false;
}

void hcen_lua_stop_profiler(lua_State *L) {
  luaJIT_profile_stop(L);
  is_taken = false;
}

/* The program may have stopped the profiler, or taken the signal. */
void hcen_lua_trigger_profiler(void) {
  if (present_handler() == trigger) trigger(SIGPROF);
}

#else

bool hcen_lua_start_profiler(lua_State *L,
                             void (*sample)(void *context, lua_State *running),
                             void *context) {
  (void)L, (void)sample, (void)context;
  return false;
}

void hcen_lua_stop_profiler(lua_State *L) { (void)L; }

void hcen_lua_trigger_profiler(void) {}

#endif
