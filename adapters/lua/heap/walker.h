/* What the parts of a walk share. */
#ifndef HCEN_LUA_WALKER_H
#define HCEN_LUA_WALKER_H

#include "adapters/lua/base/marks.h"
#include "adapters/lua/heap/names.h"
#include "adapters/lua/heap/walk.h"

typedef struct hcen_lua_item {
  const void *object;
  const void *holder; /* That it was first reached from, or NULL. */
  hcen_node node;     /* Zero without a trace, and for the roots themselves. */
} hcen_lua_item;

/* An entry of a weak table: `object` is held only while `condition` is. */
typedef struct hcen_lua_weak_entry {
  const void *condition;
  const void *object;
  hcen_node node;
  bool is_value; /* And not a key. */
} hcen_lua_weak_entry;

/* Memory that is held to little purpose. */
typedef struct hcen_lua_waste {
  uint64_t what;
  hcen_node node;
  uint64_t bytes, used_bytes;
} hcen_lua_waste;

typedef struct hcen_lua_walker {
  hcen_lua_walk_config config;
  hcen_census *heap;
  hcen_trace *trace; /* NULL without holders. */
  /* If not NULL, what that walk has reached is skipped. */
  struct hcen_lua_walker *earlier;
  const void *globals, *main, *modules;
  hcen_lua_frame running; /* With its true position. */
  hcen_lua_list room;     /* Where this lies. */
  hcen_lua_list level, next;
  hcen_lua_item visited; /* Zeroed between visits. */
  hcen_lua_list weak_entries;
  hcen_lua_list waste;
  hcen_lua_list frames;
  uint64_t bytes;
  uint64_t interned_strings;
  bool has_failed;
  hcen_lua_marks marks; /* With a trace, of upvalues alone. */
  hcen_lua_names names;
} hcen_lua_walker;

static inline void *hcen_lua_append(hcen_lua_walker *walker,
                                    hcen_lua_list *list, size_t item_bytes) {
  void *place = hcen_lua_list_add(list, item_bytes);
  if (!place) walker->has_failed = true;
  return place;
}

static inline bool hcen_lua_has_reached(hcen_lua_walker *walker,
                                        const void *object) {
  return walker->trace ? hcen_trace_has_reached(walker->trace, object)
                       : !hcen_lua_is_unmarked(&walker->marks, object, false);
}

/* Whether the object is new. If so, `*node` is its node. */
static inline bool hcen_lua_claim(hcen_lua_walker *walker, hcen_node from,
                                  uint64_t link, const void *object,
                                  hcen_node *node) {
  if (walker->trace)
    return (*node = hcen_trace_reach(walker->trace, from, link, object)) != 0;
  *node = 0;
  return hcen_lua_is_unmarked(&walker->marks, object, true) &&
         !(walker->earlier && hcen_lua_has_reached(walker->earlier, object));
}

/* Queues an object for the next level, if it is new. Nearly every function
 * refers to the globals, which makes none of them a holder worth naming; nor
 * is an object that points back at its own holder. */
static inline void hcen_lua_reach(hcen_lua_walker *walker, hcen_node from,
                                  uint64_t link, const void *object) {
  hcen_node node;
  if (!object || object == walker->globals || object == walker->main ||
      object == walker->visited.holder ||
      !hcen_lua_claim(walker, from, link, object, &node))
    return;
  hcen_lua_item *item = hcen_lua_append(walker, &walker->next, sizeof *item);
  if (item) *item = (hcen_lua_item){object, walker->visited.object, node};
}

static inline void hcen_lua_follow(hcen_lua_walker *walker,
                                   const hcen_lua_item *from,
                                   hcen_lua_link link, const void *object) {
  hcen_lua_reach(walker, from->node, walker->names.links[link], object);
}

static inline void hcen_lua_count(hcen_lua_walker *walker, hcen_node node,
                                  uint64_t identity, uint64_t bytes) {
  walker->bytes += bytes;
  if (walker->trace)
    hcen_trace_count_node(walker->trace, node, identity, bytes, 1);
  else
    hcen_add(walker->heap, identity, bytes);
}

/* Counts bytes that are no object, below a node or as a root. */
static inline void hcen_lua_count_part(hcen_lua_walker *walker, hcen_node from,
                                       uint64_t link, uint64_t identity,
                                       uint64_t bytes) {
  if (walker->trace)
    hcen_trace_count_node(walker->trace,
                          hcen_trace_reach(walker->trace, from, link, NULL),
                          identity, bytes, 0);
  else
    hcen_add_row(walker->heap, &identity, (uint64_t[]){bytes, 0});
}

/* Says that a block of the allocator's is part of a node's object. */
static inline void hcen_lua_own(hcen_lua_walker *walker, hcen_node node,
                                const void *block) {
  if (walker->trace &&
      hcen_survivors_may_follow(walker->config.survivors, block))
    hcen_trace_block(walker->trace, node, block);
}

/* ---- walk.c ---- */

/* NULL if memory runs out. */
hcen_lua_walker *hcen_lua_walker_open(const hcen_lua_walk_config *config);
void hcen_lua_walker_close(hcen_lua_walker *walker);

/* Visits all that is queued, and all that it reaches. */
void hcen_lua_drain(hcen_lua_walker *walker);

/* ---- tables.c ---- */

void hcen_lua_visit_table(hcen_lua_walker *walker, const hcen_lua_item *item);

/* What the metatable of a table or userdata says of it. It is reached too. */
hcen_lua_memo hcen_lua_classify(hcen_lua_walker *walker,
                                const hcen_lua_item *item,
                                const void *metatable);

/* ---- functions.c ---- */

void hcen_lua_visit_function(hcen_lua_walker *walker,
                             const hcen_lua_item *item);
void hcen_lua_visit_code(hcen_lua_walker *walker, const hcen_lua_item *item);

/* ---- threads.c ---- */

void hcen_lua_visit_thread(hcen_lua_walker *walker, const hcen_lua_item *item);

/* Its variables are roots, and each frame's are drained in turn. */
void hcen_lua_visit_main_thread(hcen_lua_walker *walker, hcen_node node);

/* ---- weak.c ---- */

/* After all the roots: reaches what weak tables keep. */
void hcen_lua_visit_weak_entries(hcen_lua_walker *walker);

/* ---- waste.c ---- */

void hcen_lua_note_sparse_table(hcen_lua_walker *walker,
                                const hcen_lua_item *item, size_t used_slots);
void hcen_lua_note_loaded_code(hcen_lua_walker *walker, hcen_node node,
                               uint64_t bytes);

/* When the paths are final. */
void hcen_lua_record_waste(hcen_lua_walker *walker);

#endif
