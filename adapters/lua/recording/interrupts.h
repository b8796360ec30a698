/* Stops a program that may not be allocating: for `sample=` and `signal=` only.
 * Another thread sends SIGURG to Lua's, whose handler sets a hook for one
 * instruction. */
#ifndef HCEN_LUA_INTERRUPTS_H
#define HCEN_LUA_INTERRUPTS_H

#include "adapters/lua/recording/recording.h"

/* Wraps debug.gethook and debug.sethook, so that neither meets our hook. */
void hcen_lua_hide_our_hook(lua_State *L);

/* If the options need none it does nothing. A refusal goes in the profile. */
void hcen_lua_begin_interrupts(hcen_lua_recording *recording, lua_State *L);

/* After the monitor has stopped. */
void hcen_lua_end_interrupts(hcen_lua_recording *recording, lua_State *L);

/* Says that the calling thread is the one that runs the state now. */
void hcen_lua_listen_here(hcen_lua_recording *recording, bool has_forked);

void hcen_lua_note_missed_samples(hcen_lua_recording *recording);

/* The `request` of the sampler, and that of the monitor. */
void hcen_lua_request_sample(void *context);
void hcen_lua_request_census(void *context, hcen_need need);

#endif
