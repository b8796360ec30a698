/* A map gives its entries in the order of their hashes. Visiting them in the
 * order of their addresses spares most of the cache misses, in that level and
 * in those below. */
#ifndef HCEN_LUA_ORDER_H
#define HCEN_LUA_ORDER_H

#include "adapters/lua/heap/walker.h"

/* Fills `to` with the items of `from`, roughly by address. False, with nothing
 * done, if that is not worth it or memory runs out. */
bool hcen_lua_put_in_order(const hcen_lua_list *from, hcen_lua_list *to);

#endif
