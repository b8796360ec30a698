/* One recording of one Lua state: its file, and when to take a census. */
#ifndef HCEN_LUA_RECORDING_H
#define HCEN_LUA_RECORDING_H

#include "adapters/lua/safe_points.h"
#include "heapcensus/record.h"

typedef struct hcen_lua_options {
  hcen_options common;
  uint64_t periodic;
} hcen_lua_options;

typedef struct hcen_lua_recording hcen_lua_recording;

/* Nothing here raises a Lua error. Failures are printed, one line each. */

/* `own_key` is the light userdata under which the registry holds the module's
 * own objects. NULL on failure, with the cause in `error`. */
hcen_lua_recording *hcen_lua_recording_open(lua_State *L,
                                            const hcen_lua_options *options,
                                            hcen_lua_safe_points *points,
                                            const void *own_key,
                                            hcen_error *error);

/* Takes a last census, if they are periodic, and frees the recording. */
void hcen_lua_recording_close(hcen_lua_recording *recording, lua_State *L);

/* True in a finalizer that a census has set off. Only the marker may be used.
 */
bool hcen_lua_recording_is_busy(const hcen_lua_recording *recording);

/* In a hook: takes the sample and the census that are due. */
void hcen_lua_record_what_is_due(hcen_lua_recording *recording, lua_State *L);

/* Each returns NULL, or else why nothing was recorded. */
const char *hcen_lua_record_census(hcen_lua_recording *recording, lua_State *L);
const char *hcen_lua_record_marker(hcen_lua_recording *recording,
                                   const char *text);

#endif
