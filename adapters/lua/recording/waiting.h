#ifndef HCEN_LUA_WAITING_H
#define HCEN_LUA_WAITING_H

#include <stdbool.h>

/* Given a signal handler's third argument: whether the thread was waiting for
 * input, a child or time to pass. It then holds no lock of malloc's, and Lua is
 * inside a C function, so a handler may do all that such a function may. False
 * on a machine where that cannot be told. */
bool hcen_lua_was_waiting(const void *machine);

#endif
