/* What Lua 5.4's objects take. The API does not tell, so these follow its
 * layout. Each is a lower bound: spare capacity shows as unattributed. */
#ifndef HCEN_LUA_SIZES_H
#define HCEN_LUA_SIZES_H

#include <lua.h>
#include <stdint.h>

enum {
  HCEN_LUA_WORD = sizeof(void *),
  HCEN_LUA_VALUE = sizeof(struct {
    lua_Number value;
    char tag;
  }),
  HCEN_LUA_HASH_NODE = HCEN_LUA_VALUE + 8,
  HCEN_LUA_UPVALUE_BYTES = 3 * HCEN_LUA_WORD + HCEN_LUA_VALUE
};

static inline uint64_t hcen_lua_string_bytes(uint64_t length) {
  return 3 * HCEN_LUA_WORD + length + 1;
}

/* `slots` are the entries with numbers for keys, which may be in the array
 * part. */
static inline uint64_t hcen_lua_table_bytes(uint64_t slots, uint64_t others) {
  uint64_t nodes = others ? 1 : 0;
  while (nodes < others) nodes *= 2;
  return 7 * HCEN_LUA_WORD + slots * HCEN_LUA_VALUE +
         nodes * HCEN_LUA_HASH_NODE;
}

/* A Lua closure's upvalues may be shared, so they are sized apart. */
static inline uint64_t hcen_lua_closure_bytes(uint64_t upvalues) {
  return (4 + upvalues) * HCEN_LUA_WORD;
}

static inline uint64_t hcen_lua_c_closure_bytes(uint64_t upvalues) {
  return 4 * HCEN_LUA_WORD + upvalues * HCEN_LUA_VALUE;
}

static inline uint64_t hcen_lua_userdata_bytes(uint64_t length,
                                               uint64_t user_values) {
  uint64_t header_words = user_values ? 5 : 4;
  return header_words * HCEN_LUA_WORD + user_values * HCEN_LUA_VALUE + length;
}

/* The state, a record for each call, and the least that a stack shrinks to. */
static inline uint64_t hcen_lua_thread_bytes(uint64_t calls) {
  return (26 + 8 * calls) * HCEN_LUA_WORD +
         (2 * LUA_MINSTACK + calls) * HCEN_LUA_VALUE;
}

#endif
