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
  uint32_t place;
} hcen_lua_item;

/* The API cannot turn an address back into a value, so the value of each item
 * is kept at its `place` in the table at the stack index `values`. */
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

/* Counts on their way to the recorder, which gets them twice with holders. */
typedef struct hcen_lua_tally {
  uint64_t identity;
  const hcen_lua_path *path;
  uint64_t values[2]; /* Bytes and objects. */
} hcen_lua_tally;

enum {
  HCEN_LUA_CLASS_CACHE_BITS = 10,
  HCEN_LUA_TALLIES = 1024,
  HCEN_LUA_RECENT_KEYS = 256
};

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
  hcen_lua_tally tallies[HCEN_LUA_TALLIES];
  const void *recent_keys[HCEN_LUA_RECENT_KEYS];
} hcen_lua_walker;

/* ---- walk.c ---- */

/* Raises an error if memory runs out. */
void hcen_lua_grow_queue(hcen_lua_walker *walker, hcen_lua_queue *queue);

void hcen_lua_record_tally(hcen_lua_walker *walker,
                           const hcen_lua_tally *tally);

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
                                             const hcen_lua_step *step) {
  return parent ? hcen_lua_path_step(walker->config.paths, parent, step) : NULL;
}

static inline void hcen_lua_count(hcen_lua_walker *walker, uint64_t identity,
                                  const hcen_lua_path *path, uint64_t bytes) {
  uint64_t mixed = (uintptr_t)path / 16 + identity * 61;
  hcen_lua_tally *tally = &walker->tallies[mixed % HCEN_LUA_TALLIES];
  if (tally->identity != identity || tally->path != path) {
    hcen_lua_record_tally(walker, tally);
    *tally = (hcen_lua_tally){.identity = identity, .path = path};
  }
  tally->values[0] += bytes;
  tally->values[1]++;
}

static inline void hcen_lua_count_string(hcen_lua_walker *walker,
                                         const hcen_lua_path *path,
                                         uint64_t length) {
  hcen_lua_count(walker, walker->plain[LUA_TSTRING], path,
                 hcen_lua_string_bytes(length));
}

/* Pops a value into a queue. */
static inline void hcen_lua_enqueue(hcen_lua_walker *walker,
                                    hcen_lua_queue *queue, const void *address,
                                    hcen_lua_path *path, int type) {
  if (queue->count == queue->capacity) hcen_lua_grow_queue(walker, queue);
  uint32_t place = (uint32_t)queue->count + 1;
  queue->items[queue->count++] = (hcen_lua_item){address, path, type, place};
  lua_rawseti(walker->L, queue->values, place);
}

/* Pops an object of that type and, if it is new, counts or queues it. */
static inline void hcen_lua_reach_object(hcen_lua_walker *walker, int type,
                                         hcen_lua_path *parent,
                                         const hcen_lua_step *step) {
  const void *address = hcen_lua_discover(walker, -1, type);
  hcen_lua_path *path = address ? hcen_lua_follow(walker, parent, step) : NULL;
  if (address && type != LUA_TSTRING) {
    hcen_lua_enqueue(walker, &walker->next, address, path, type);
    return;
  }
  if (address) hcen_lua_count_string(walker, path, lua_rawlen(walker->L, -1));
  lua_pop(walker->L, 1);
}

/* The same, for a value of any type. */
static inline void hcen_lua_reach(hcen_lua_walker *walker,
                                  hcen_lua_path *parent,
                                  const hcen_lua_step *step) {
  int type = lua_type(walker->L, -1);
  if (hcen_lua_is_object(type))
    hcen_lua_reach_object(walker, type, parent, step);
  else
    lua_pop(walker->L, 1);
}

#define HCEN_LUA_STEP(step_kind, step_name) \
  (&(const hcen_lua_step){.kind = (step_kind), .name = (step_name)})

#endif
