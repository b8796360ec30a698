/* The identities of objects, and the links of holder paths, during one walk.
 * Nothing is freed meanwhile, so addresses serve as keys of the caches. */
#ifndef HCEN_LUA_NAMES_H
#define HCEN_LUA_NAMES_H

#include "adapters/lua/heap/classes.h"
#include "heapcensus/record.h"

/* The links whose spelling is fixed. */
typedef enum hcen_lua_link {
  HCEN_LUA_TO_ELEMENT,
  HCEN_LUA_TO_KEY,
  HCEN_LUA_TO_METATABLE,
  HCEN_LUA_TO_USER_VALUE,
  HCEN_LUA_TO_C_UPVALUE,
  HCEN_LUA_TO_ENVIRONMENT,
  HCEN_LUA_TO_CODE,
  HCEN_LUA_TO_TEMPORARY,
  HCEN_LUA_TO_REST,
  HCEN_LUA_FROM_GLOBALS,
  HCEN_LUA_FROM_REGISTRY,
  HCEN_LUA_FROM_METATABLES,
  HCEN_LUA_FROM_STACK,
  HCEN_LUA_FROM_COROUTINE,
  HCEN_LUA_FROM_RUNTIME,
  HCEN_LUA_LINKS
} hcen_lua_link;

typedef enum hcen_lua_scope {
  HCEN_LUA_UPVALUE,
  HCEN_LUA_LOCAL,     /* Of a coroutine. */
  HCEN_LUA_ROOT_LOCAL /* Of the main thread. */
} hcen_lua_scope;

/* What is known of an address. A zero `address` is nothing. */
typedef struct hcen_lua_memo {
  const void *address;
  uint32_t variant;
  bool weak_keys, weak_values; /* Of a metatable. */
  uint64_t identity;
} hcen_lua_memo;

enum { HCEN_LUA_MEMO_BITS = 12 };

typedef struct hcen_lua_names {
  hcen_recorder *recorder; /* NULL gives no names. */
  hcen_lua_program *program;
  hcen_lua_classes classes;
  uint64_t links[HCEN_LUA_LINKS];
  uint64_t plain[HCEN_LUA_KINDS]; /* A function's is that of C functions. */
  uint64_t plain_values;          /* The slots of tables that hold no object. */
  hcen_lua_memo memos[1 << HCEN_LUA_MEMO_BITS];
} hcen_lua_names;

/* Fills `links`, `plain` and `plain_values`. The rest must be set, or zero. */
void hcen_lua_names_open(hcen_lua_names *names);

/* The place for a memo, which may hold another. */
static inline hcen_lua_memo *hcen_lua_memo_for(hcen_lua_names *names,
                                               const void *address,
                                               uint32_t variant) {
  return &names->memos[hcen_lua_slot((uintptr_t)address + variant,
                                     HCEN_LUA_MEMO_BITS)];
}

static inline bool hcen_lua_remembers(const hcen_lua_memo *memo,
                                      const void *address, uint32_t variant) {
  return memo->address == address && memo->variant == variant;
}

/* Of a table or userdata that has this metatable. */
uint64_t hcen_lua_identify_instance(hcen_lua_names *names, const void *object,
                                    const void *metatable);
uint64_t hcen_lua_identify_closure(hcen_lua_names *names, const void *code);
uint64_t hcen_lua_identify_code(hcen_lua_names *names, const void *code);

/* `place` says where the holder was made or declared. The key must be one that
 * may be shown. */
uint64_t hcen_lua_link_field(hcen_lua_names *names, hcen_lua_string key,
                             hcen_lua_place place);
uint64_t hcen_lua_link_variable(hcen_lua_names *names, hcen_lua_scope scope,
                                const char *name, hcen_lua_place place);

/* Interns a name, with a place. */
uint64_t hcen_lua_intern(hcen_recorder *recorder, hcen_name name,
                         hcen_lua_place place);

#endif
