#include <lauxlib.h>
#include <stdlib.h>

#include "adapters/lua/walker.h"

enum {
  PREFETCH_DISTANCE = 8,
  CACHE_LINE = 64,
  REGION_SHIFT = 13,
  REGIONS = 16384,
  SCATTER_STRIDE = 61,
  SMALLEST_SORTED_LEVEL = REGIONS / 2
};

static bool resize_queue(hcen_lua_queue *queue, size_t capacity) {
  if (capacity > UINT32_MAX) return false;
  hcen_lua_item *items = reallocarray(queue->items, capacity, sizeof *items);
  if (!items) return false;
  queue->items = items;
  queue->capacity = capacity;
  return true;
}

void hcen_lua_grow_queue(hcen_lua_walker *walker, hcen_lua_queue *queue) {
  if (!resize_queue(queue, 2 * queue->capacity + 256)) lua_error(walker->L);
}

static void push_queued(lua_State *L, const hcen_lua_queue *queue, size_t i) {
  lua_rawgeti(L, queue->values, queue->items[i].place);
}

void hcen_lua_record_tally(hcen_lua_walker *walker,
                           const hcen_lua_tally *tally) {
  if (!tally->values[1]) return;
  hcen_add_row(walker->config.heap, &tally->identity, tally->values);
  if (!tally->path) return;
  const uint64_t keys[] = {tally->identity, hcen_lua_path_key(tally->path)};
  hcen_add_row(walker->config.holders, keys, tally->values);
}

static void visit(hcen_lua_walker *walker, const hcen_lua_item *item) {
  switch (item->type) {
    case LUA_TTABLE:
      hcen_lua_visit_table(walker, item);
      break;
    case LUA_TFUNCTION:
      hcen_lua_visit_function(walker, item->path);
      break;
    case LUA_TUSERDATA:
      hcen_lua_visit_userdata(walker, item->path);
      break;
    default:
      hcen_lua_visit_thread(walker, lua_tothread(walker->L, -1), item->path);
  }
}

/* Visits the level's tables, or all else. Returns how many that was. */
static size_t visit_level(hcen_lua_walker *walker, bool tables) {
  const hcen_lua_queue *level = &walker->level;
  size_t visited = 0;
  for (size_t i = 0; i < level->count; i++) {
    if ((level->items[i].type == LUA_TTABLE) != tables) continue;
    if (i + PREFETCH_DISTANCE < level->count) {
      /* An object's parts were mostly allocated just after it. */
      const char *soon = level->items[i + PREFETCH_DISTANCE].address;
      for (int line = 0; line < 3; line++)
        __builtin_prefetch(soon + line * CACHE_LINE);
    }
    push_queued(walker->L, level, i);
    visit(walker, &level->items[i]);
    lua_pop(walker->L, 1);
    visited++;
  }
  return visited;
}

static size_t region_of(const hcen_lua_item *item) {
  return ((uintptr_t)item->address >> REGION_SHIFT) % REGIONS;
}

/* Whether the items often leave the region of the one before. */
static bool is_scattered(const hcen_lua_queue *queue) {
  size_t looks = 0, jumps = 0;
  for (size_t i = 1; i < queue->count; i += SCATTER_STRIDE, looks++)
    jumps += region_of(&queue->items[i]) != region_of(&queue->items[i - 1]);
  return jumps > looks / 4;
}

/* A map gives its entries in the order of their hashes. Visiting them in the
 * order of their addresses spares most of the cache misses. */
static bool sort_by_region(const hcen_lua_queue *from, hcen_lua_queue *to) {
  if (to->capacity < from->count && !resize_queue(to, from->count))
    return false;
  uint32_t *starts = calloc(REGIONS + 1, sizeof *starts);
  if (!starts) return false;
  for (size_t i = 0; i < from->count; i++)
    starts[region_of(&from->items[i]) + 1]++;
  for (size_t region = 1; region < REGIONS; region++)
    starts[region] += starts[region - 1];
  for (size_t i = 0; i < from->count; i++)
    to->items[starts[region_of(&from->items[i])]++] = from->items[i];
  free(starts);
  return true;
}

static void advance_level(hcen_lua_walker *walker) {
  hcen_lua_queue *level = &walker->level, *next = &walker->next;
  hcen_lua_queue spent = *level;
  if (next->count >= SMALLEST_SORTED_LEVEL && is_scattered(next) &&
      sort_by_region(next, level)) {
    level->count = next->count;
    level->values = next->values;
    next->values = spent.values;
  } else {
    *level = *next;
    *next = spent;
  }
  next->count = 0;
}

void hcen_lua_drain(hcen_lua_walker *walker) {
  while (walker->next.count) {
    advance_level(walker);
    /* Tables go first: of two equally short paths, a field reads better. */
    if (visit_level(walker, true) < walker->level.count)
      visit_level(walker, false);
  }
}

/* Pops a root, and claims for it all that no earlier root has reached. */
static void visit_root(hcen_lua_walker *walker, const char *name) {
  hcen_lua_reach(walker, walker->empty_path,
                 HCEN_LUA_STEP(HCEN_LUA_ROOT, name));
  hcen_lua_drain(walker);
}

static void visit_metatables_of_types(hcen_lua_walker *walker) {
  lua_State *L = walker->L;
  lua_pushnil(L);
  lua_pushboolean(L, true);
  lua_pushinteger(L, 0);
  lua_pushlightuserdata(L, NULL);
  lua_pushcfunction(L, lua_gettop);
  lua_pushthread(L);
  lua_pushvalue(L, HCEN_LUA_NAME_SLOT);
  for (; lua_gettop(L) > HCEN_LUA_FIXED_SLOTS; lua_pop(L, 1))
    if (lua_getmetatable(L, -1)) visit_root(walker, "metatables");
}

/* A weak key's value lives as long as the key. Its table gets the blame only
 * if nothing else holds it. */
static void visit_values_of_weak_keys(hcen_lua_walker *walker) {
  for (size_t i = 0; i < walker->last.count; i++) {
    push_queued(walker->L, &walker->last, i);
    hcen_lua_reach(walker, walker->last.items[i].path,
                   HCEN_LUA_STEP(HCEN_LUA_ELEMENT, NULL));
    if (i + 1 == walker->last.count) hcen_lua_drain(walker);
  }
}

static const void *registry_address(lua_State *L, const char *key) {
  lua_pushstring(L, key);
  lua_rawget(L, LUA_REGISTRYINDEX);
  const void *address = lua_topointer(L, -1);
  lua_pop(L, 1);
  return address;
}

/* Does all that may let the collector run. */
static void prepare(hcen_lua_walker *walker) {
  lua_State *L = walker->L;
  lua_pushliteral(L, "__name");
  lua_pushliteral(L, "__mode");
  hcen_lua_queue *queues[] = {&walker->level, &walker->next, &walker->last};
  for (size_t i = 0; i < sizeof queues / sizeof *queues; i++) {
    lua_newtable(L);
    queues[i]->values = lua_gettop(L);
  }
  walker->modules = registry_address(L, LUA_LOADED_TABLE);
  for (int type = LUA_TSTRING; type < LUA_NUMTYPES; type++) {
    const char *name = lua_typename(L, type);
    hcen_lua_site site = {.kind = name, .name = name, .type = name};
    walker->plain[type] = hcen_lua_identify(walker->config.sites, &site);
  }
  if (walker->config.paths)
    walker->empty_path = hcen_lua_paths_begin_walk(walker->config.paths);
}

/* Lasting roots go before the stack, whose contents depend on the instant. */
static int walk_roots(lua_State *L) {
  hcen_lua_walker *walker = lua_touserdata(L, 1);
  lua_settop(L, 0);
  prepare(walker);

  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  lua_State *main_thread = lua_tothread(L, -1);
  hcen_lua_discover(walker, -1, LUA_TTHREAD);
  lua_rawgetp(L, LUA_REGISTRYINDEX, walker->config.own_key);
  hcen_lua_discover(walker, -1, LUA_TUSERDATA);
  lua_pop(L, 2);

  lua_pushglobaltable(L);
  walker->globals = lua_topointer(L, -1);
  visit_root(walker, "_G");
  lua_pushvalue(L, LUA_REGISTRYINDEX);
  visit_root(walker, "registry");
  visit_metatables_of_types(walker);
  if (main_thread) hcen_lua_visit_main_thread(walker, main_thread);
  lua_pushthread(L);
  visit_root(walker, "coroutine");
  visit_values_of_weak_keys(walker);
  for (size_t i = 0; i < HCEN_LUA_TALLIES; i++)
    hcen_lua_record_tally(walker, &walker->tallies[i]);
  return 0;
}

bool hcen_lua_walk(lua_State *L, const hcen_lua_walk_config *config) {
  hcen_lua_walker *walker = calloc(1, sizeof *walker);
  if (!walker) return false;
  walker->config = *config;
  walker->L = L;

  lua_pushcfunction(L, walk_roots);
  lua_pushlightuserdata(L, walker);
  bool finished = lua_pcall(L, 1, 0, 0) == LUA_OK;
  if (!finished) lua_pop(L, 1);

  free(walker->level.items);
  free(walker->next.items);
  free(walker->last.items);
  free(walker);
  return finished;
}
