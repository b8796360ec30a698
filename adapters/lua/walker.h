/* The state of a walk, shared by walk.c (its order), objects.c (tables,
 * functions and userdata) and threads.c (their stacks).
 *
 * Once the walk has begun it makes no call that lets the collector take a step,
 * so no finalizer can change the heap, and addresses identify objects. */
#ifndef HCEN_LUA_WALKER_H
#define HCEN_LUA_WALKER_H

#include "adapters/lua/sizes.h"
#include "adapters/lua/walk.h"

/* The fixed slots of the walk's own stack frame. */
enum {
  HCEN_LUA_NAME_SLOT = 1, /* "__name" */
  HCEN_LUA_MODE_SLOT,     /* "__mode" */
  HCEN_LUA_QUEUE_SLOT,    /* The first of three tables. */
  HCEN_LUA_FIXED_SLOTS = HCEN_LUA_QUEUE_SLOT + 2
};

typedef struct hcen_lua_item {
  const void *address;
  hcen_lua_path *path; /* NULL in a census without holders. */
  int type;
} hcen_lua_item;

/* The API cannot turn an address back into a value, so the value of each item
 * is kept at the same place in the table at the stack index `values`. */
typedef struct hcen_lua_queue {
  int values;
  hcen_lua_item *items;
  size_t count;
  size_t capacity;
} hcen_lua_queue;

/* What all objects of one metatable, or closures of one function, share. */
typedef struct hcen_lua_class {
  const void *address; /* Of the metatable, or of the function's source. */
  int variant;         /* The objects' type, or the function's line. */
  bool weak_keys;
  bool weak_values;
  uint64_t identity;
} hcen_lua_class;

enum { HCEN_LUA_CLASS_CACHE_BITS = 10 };

typedef struct hcen_lua_walker {
  hcen_lua_walk_config config;
  lua_State *L;
  hcen_lua_queue level; /* What is being visited, */
  hcen_lua_queue next;  /* what it leads to, */
  hcen_lua_queue last;  /* and the values under weak keys. */
  hcen_lua_path *empty_path;
  const void *globals;
  const void *modules;
  uint64_t plain[LUA_NUMTYPES]; /* The identity of each type, unnamed. */
  hcen_lua_class classes[1 << HCEN_LUA_CLASS_CACHE_BITS];
} hcen_lua_walker;

/* ---- walk.c ---- */

/* Pops a value into a queue. Raises an error if memory runs out. */
void hcen_lua_enqueue(hcen_lua_walker *walker, hcen_lua_queue *queue,
                      hcen_lua_item item);

/* Pops a value and, if it is a new object, counts or queues it. */
void hcen_lua_reach(hcen_lua_walker *walker, hcen_lua_path *parent,
                    hcen_lua_step step);

/* Visits all that is queued, and all that it leads to. */
void hcen_lua_drain(hcen_lua_walker *walker);

/* ---- objects.c: each visits the object on top of the stack, and leaves it. */

void hcen_lua_visit_table(hcen_lua_walker *walker, const hcen_lua_item *item);
void hcen_lua_visit_function(hcen_lua_walker *walker, hcen_lua_path *path);
void hcen_lua_visit_userdata(hcen_lua_walker *walker, hcen_lua_path *path);

/* The identity of a function, from what lua_getinfo's "S" filled in. */
uint64_t hcen_lua_function_identity(hcen_lua_walker *walker,
                                    const lua_Debug *function);

/* ---- threads.c ---- */

void hcen_lua_visit_thread(hcen_lua_walker *walker, lua_State *thread,
                           hcen_lua_path *path);

/* Makes a root of each of the thread's variables, and drains the queue. */
void hcen_lua_visit_main_thread(hcen_lua_walker *walker, lua_State *thread);

/* ---- For each object ---- */

static inline bool hcen_lua_is_object(int type) { return type >= LUA_TSTRING; }

/* The address of the object at `index` if this is its first sight, or NULL. */
static inline const void *hcen_lua_discover(hcen_lua_walker *walker, int index,
                                            int type) {
  const char *address = lua_topointer(walker->L, index);
  /* An empty userdata's block begins where the next object may. */
  if (type == LUA_TUSERDATA) address -= HCEN_LUA_WORD;
  /* A C function without upvalues is only the address of its code. */
  if (type == LUA_TFUNCTION &&
      (uintptr_t)lua_tocfunction(walker->L, index) == (uintptr_t)address)
    return NULL;
  return hcen_first_visit(walker->config.heap, address) ? address : NULL;
}

static inline hcen_lua_path *hcen_lua_follow(hcen_lua_walker *walker,
                                             hcen_lua_path *parent,
                                             hcen_lua_step step) {
  return parent ? hcen_lua_path_step(walker->config.paths, parent, &step)
                : NULL;
}

static inline void hcen_lua_count(hcen_lua_walker *walker, uint64_t identity,
                                  const hcen_lua_path *path, uint64_t bytes) {
  hcen_add(walker->config.heap, identity, bytes);
  if (!path) return;
  const uint64_t keys[] = {identity, hcen_lua_path_key(path)};
  const uint64_t values[] = {bytes, 1};
  hcen_add_row(walker->config.holders, keys, values);
}

static inline void hcen_lua_count_string(hcen_lua_walker *walker,
                                         const hcen_lua_path *path,
                                         uint64_t length) {
  hcen_lua_count(walker, walker->plain[LUA_TSTRING], path,
                 hcen_lua_string_bytes(length));
}

static inline hcen_lua_step hcen_lua_named(hcen_lua_step_kind kind,
                                           const char *name) {
  return (hcen_lua_step){.kind = kind, .name = name};
}

#endif
