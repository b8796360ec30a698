/* uthash, made to survive a failed allocation: an item that could not be added
 * is left with a NULL `hh.tbl`. */
#ifndef HCEN_LUA_HASH_TABLE_H
#define HCEN_LUA_HASH_TABLE_H

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#endif
