/* The order of a walk: its roots and its levels. */
#include "adapters/lua/heap/order.h"

enum {
  PREFETCH_DISTANCE = 16,
  CACHE_LINE = 64,
  LONGEST_PATH = 12,
  SMALLEST_OBJECT = 16
};

hcen_lua_walker *hcen_lua_walker_open(const hcen_lua_walk_config *config) {
  hcen_lua_list room = {0};
  hcen_lua_walker *walker = hcen_lua_list_add(&room, sizeof *walker);
  if (!walker) return NULL;
  const lua_State *main = config->threads->main;
  walker->room = room;
  walker->config = *config;
  walker->main = main;
  walker->globals = hcen_lua_globals(main);
  walker->modules = hcen_lua_modules(main);
  hcen_lua_cursor cursor;
  if (hcen_lua_first_frame(config->threads, &cursor)) {
    walker->running = cursor.frame;
    if (config->request)
      hcen_lua_find_position(&walker->running, config->request);
  }
  walker->names.program = config->program;
  walker->names.classes =
      (hcen_lua_classes){.main = main,
                         .running = &walker->running,
                         .program = config->program,
                         .births = config->births,
                         .candidates.allocator = config->allocator};
  if (config->frames) {
    walker->heap = config->frames->heap;
    walker->names.recorder = hcen_monitor_recorder(config->frames->monitor);
  }
  hcen_lua_names_open(&walker->names);
  return walker;
}

void hcen_lua_walker_close(hcen_lua_walker *walker) {
  hcen_lua_list lists[] = {walker->level, walker->next,   walker->weak_entries,
                           walker->waste, walker->frames, walker->room};
  hcen_lua_marks_free(&walker->marks);
  hcen_lua_clear(&walker->names.classes.candidates);
  for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
    hcen_lua_list_free(&lists[i]);
}

/* ---- Levels ---- */

static void visit_string(hcen_lua_walker *walker, const hcen_lua_item *item) {
  hcen_lua_string string = hcen_lua_read_string(item->object);
  walker->interned_strings += string.is_interned;
  hcen_lua_count(walker, item->node, walker->names.plain[HCEN_LUA_STRING],
                 string.bytes);
}

static void visit_userdata(hcen_lua_walker *walker, const hcen_lua_item *item) {
  hcen_lua_userdata userdata = hcen_lua_read_userdata(item->object);
  hcen_lua_count(walker, item->node,
                 hcen_lua_classify(walker, item, userdata.metatable).identity,
                 userdata.bytes);
  for (unsigned i = 0; i < userdata.value_count; i++)
    hcen_lua_follow(walker, item, HCEN_LUA_TO_USER_VALUE,
                    hcen_lua_user_value(item->object, i));
}

static void visit(hcen_lua_walker *walker, const hcen_lua_item *item) {
  hcen_lua_kind kind = hcen_lua_kind_of(item->object);
  if (kind == HCEN_LUA_STRING)
    visit_string(walker, item);
  else if (kind == HCEN_LUA_TABLE)
    hcen_lua_visit_table(walker, item);
  else if (kind == HCEN_LUA_FUNCTION)
    hcen_lua_visit_function(walker, item);
  else if (kind == HCEN_LUA_USERDATA)
    visit_userdata(walker, item);
  else if (kind == HCEN_LUA_THREAD)
    hcen_lua_visit_thread(walker, item);
  else if (kind == HCEN_LUA_CODE)
    hcen_lua_visit_code(walker, item);
  else if (kind == HCEN_LUA_CDATA)
    hcen_lua_count(walker, item->node, walker->names.plain[kind],
                   hcen_lua_cdata_bytes(walker->main, item->object));
}

/* An object's parts were mostly allocated just after it. */
static void prefetch(const char *object) {
  for (int line = 0; line < 3; line++)
    __builtin_prefetch(object + line * CACHE_LINE);
}

static void advance_level(hcen_lua_walker *walker) {
  if (!hcen_lua_put_in_order(&walker->next, &walker->level)) {
    hcen_lua_list spent = walker->level;
    walker->level = walker->next;
    walker->next = spent;
  }
  walker->next.count = 0;
}

void hcen_lua_drain(hcen_lua_walker *walker) {
  if (!walker->next.count) return;
  while (walker->next.count) {
    advance_level(walker);
    hcen_lua_list level = walker->level;
    const hcen_lua_item *items = level.items;
    for (size_t i = 0; i < level.count; i++) {
      if (i + PREFETCH_DISTANCE < level.count)
        prefetch(items[i + PREFETCH_DISTANCE].object);
      walker->visited = items[i];
      visit(walker, &items[i]);
    }
  }
  walker->visited = (hcen_lua_item){0};
  hcen_trace_run(walker->trace);
}

/* ---- Roots ---- */

static void reach_root(hcen_lua_walker *walker, hcen_lua_link root,
                       const void *object) {
  hcen_lua_reach(walker, 0, walker->names.links[root], object);
}

static void visit_lasting_roots(hcen_lua_walker *walker) {
  hcen_lua_item globals = {.object = walker->globals};
  if (globals.object &&
      hcen_lua_claim(walker, 0, walker->names.links[HCEN_LUA_FROM_GLOBALS],
                     globals.object, &globals.node))
    hcen_lua_visit_table(walker, &globals);
  hcen_lua_drain(walker);
  reach_root(walker, HCEN_LUA_FROM_REGISTRY, hcen_lua_registry(walker->main));
  hcen_lua_drain(walker);
  const void *metatables[HCEN_LUA_MOST_TYPES];
  for (size_t i = hcen_lua_list_metatables(walker->main, metatables); i > 0;)
    reach_root(walker, HCEN_LUA_FROM_METATABLES, metatables[--i]);
  hcen_lua_drain(walker);
}

static void reach_register(void *context, const void *object) {
  if (!hcen_lua_has_reached(context, object))
    reach_root(context, HCEN_LUA_FROM_STACK, object);
}

static void visit_stacks(hcen_lua_walker *walker, hcen_node main_node) {
  const hcen_lua_threads *threads = walker->config.threads;
  hcen_lua_visit_main_thread(walker, main_node);
  for (size_t i = 1; i < threads->depth; i++) {
    if (hcen_lua_has_reached(walker, threads->nested[i])) continue;
    reach_root(walker, HCEN_LUA_FROM_COROUTINE, threads->nested[i]);
    hcen_lua_drain(walker);
  }
  if (walker->config.request)
    hcen_lua_each_in_registers(walker->main, walker->config.request,
                               reach_register, walker);
  hcen_lua_drain(walker);
}

/* Each string has been charged with one place in it. */
static void count_spare_string_table(hcen_lua_walker *walker) {
  uint64_t bytes = hcen_lua_string_table_bytes(walker->main);
  uint64_t charged = walker->interned_strings * sizeof(void *);
  if (bytes <= charged) return;
  uint64_t identity = hcen_lua_intern(
      walker->names.recorder,
      (hcen_name){.name = "spare room for strings", .kind = "runtime"},
      (hcen_lua_place){.origin = "runtime"});
  hcen_lua_count_part(walker, 0, walker->names.links[HCEN_LUA_FROM_RUNTIME],
                      identity, bytes - charged);
}

static hcen_trace *begin_trace(hcen_lua_walker *walker) {
  hcen_trace_config config = {.size = sizeof config,
                              .granule = SMALLEST_OBJECT,
                              .chain_limit = LONGEST_PATH,
                              .breadth_first = true,
                              .edges_only = true,
                              .shared = true,
                              .rest = walker->names.links[HCEN_LUA_TO_REST],
                              .heap = walker->heap,
                              .survivors = walker->config.survivors};
  return hcen_trace_begin(walker->config.frames->holders, &config);
}

static void finish_frames(hcen_lua_walker *walker) {
  const hcen_frames *frames = walker->config.frames;
  /* Before a collection, the table is as large as the garbage has made it. */
  if (walker->config.has_collected) count_spare_string_table(walker);
  hcen_lua_record_waste(walker);
  if (walker->trace)
    hcen_trace_end(walker->trace);
  else
    hcen_survivors_record(walker->config.survivors, frames->heap);
  if (!walker->config.has_collected) return;
  hcen_set_live_bytes(frames->heap, hcen_lua_bytes_in_use(walker->main));
  hcen_set_live_bytes(frames->holders, hcen_lua_bytes_in_use(walker->main));
}

/* Lasting roots go before the stack, whose contents depend on the instant. */
bool hcen_lua_walk(const hcen_lua_walk_config *config,
                   hcen_lua_totals *totals) {
  hcen_lua_walker *walker = hcen_lua_walker_open(config);
  if (!walker) return false;
  hcen_lua_learn_modules(config->program, walker->modules);
  if (config->frames) walker->trace = begin_trace(walker);
  hcen_node main_node;
  hcen_lua_claim(walker, 0, walker->names.links[HCEN_LUA_FROM_STACK],
                 walker->main, &main_node);
  visit_lasting_roots(walker);
  uint64_t lasting = walker->bytes;
  visit_stacks(walker, main_node);
  hcen_lua_visit_weak_entries(walker);
  *totals = (hcen_lua_totals){walker->bytes, walker->bytes - lasting};
  if (config->frames) finish_frames(walker);
  bool is_whole = !walker->has_failed && !walker->marks.has_failed;
  hcen_lua_walker_close(walker);
  return is_whole;
}
