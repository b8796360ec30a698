/* Carries the sampler's ticks from its timer thread to Lua's thread.
 *
 * lua_sethook is safe in a signal handler but not from another thread, where it
 * would write to call records that the collector may be freeing. The signal is
 * SIGURG, since a late one is ignored, even after exec. */
#ifndef HCEN_LUA_SIGNALS_H
#define HCEN_LUA_SIGNALS_H

#include "adapters/lua/safe_points.h"

typedef struct hcen_lua_listener hcen_lua_listener;

/* Makes the signal, on the calling thread, interrupt `points`. Returns NULL,
 * with the cause in `*refusal`, if it cannot. */
hcen_lua_listener *hcen_lua_listen(const hcen_lua_safe_points *points,
                                   const char **refusal);

/* May be called from any thread. */
void hcen_lua_signal(const hcen_lua_listener *listener);

/* NULL is allowed. The handler stays, and does nothing. */
void hcen_lua_stop_listening(hcen_lua_listener *listener);

#endif
