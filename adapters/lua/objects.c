#include <string.h>

#include "adapters/lua/walker.h"

/* ---- Identities ---- */

static hcen_lua_class *class_slot(hcen_lua_walker *walker, const void *address,
                                  int variant) {
  uint64_t mixed =
      ((uintptr_t)address + (uint64_t)variant) * UINT64_C(0x9e3779b97f4a7c15);
  return &walker->classes[mixed >> (64 - HCEN_LUA_CLASS_CACHE_BITS)];
}

/* A field of the metatable on top of the stack, if it is a string. */
static const char *metafield(lua_State *L, int key_slot) {
  lua_pushvalue(L, key_slot);
  const char *text =
      lua_rawget(L, -2) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
  lua_pop(L, 1);
  return text;
}

static hcen_lua_class read_metatable(hcen_lua_walker *walker, int type) {
  lua_State *L = walker->L;
  const char *name = metafield(L, HCEN_LUA_NAME_SLOT);
  const char *mode = metafield(L, HCEN_LUA_MODE_SLOT);
  hcen_lua_class found = {.address = lua_topointer(L, -1),
                          .weak_keys = mode && strchr(mode, 'k'),
                          .weak_values = mode && strchr(mode, 'v'),
                          .identity = walker->plain[type]};
  if (name && name[0]) {
    hcen_lua_site site = {
        .kind = lua_typename(L, type), .name = name, .type = name};
    found.identity = hcen_lua_identify(walker->config.sites, &site);
  }
  return found;
}

/* Classifies the table or userdata on top, and reaches its metatable. */
static hcen_lua_class classify(hcen_lua_walker *walker, int type,
                               hcen_lua_path *path) {
  lua_State *L = walker->L;
  if (!lua_getmetatable(L, -1))
    return (hcen_lua_class){.identity = walker->plain[type]};
  const void *metatable = lua_topointer(L, -1);
  /* Negative, so that it cannot pass for a function's line. */
  int variant = -1 - type;
  hcen_lua_class *slot = class_slot(walker, metatable, variant);
  if (slot->address == metatable && slot->variant == variant) {
    lua_pop(L, 1);
  } else {
    *slot = read_metatable(walker, type);
    slot->variant = variant;
    hcen_lua_reach(walker, path, HCEN_LUA_STEP(HCEN_LUA_LINK, "metatable"));
  }
  return *slot;
}

static uint64_t identify_function(hcen_lua_sites *sites,
                                  const lua_Debug *function) {
  hcen_lua_site site = {
      .kind = "function", .name = "C function", .type = "function"};
  char name[HCEN_LUA_FUNCTION_NAME_SIZE];
  if (function->linedefined >= 0) {
    hcen_lua_spell_function(function, name);
    site.name = name;
    site.file = hcen_lua_file_of(function);
    site.line = function->linedefined;
  }
  return hcen_lua_identify(sites, &site);
}

uint64_t hcen_lua_function_identity(hcen_lua_walker *walker,
                                    const lua_Debug *function) {
  int line = function->linedefined;
  hcen_lua_class *slot = class_slot(walker, function->source, line);
  if (slot->address != function->source || slot->variant != line)
    *slot = (hcen_lua_class){
        .address = function->source,
        .variant = line,
        .identity = identify_function(walker->config.sites, function)};
  return slot->identity;
}

/* ---- Functions and userdata ---- */

static bool is_new_upvalue(hcen_lua_walker *walker, int n) {
  /* A function that `load` is still reading has no upvalues yet. */
  const void *upvalue = lua_upvalueid(walker->L, -1, n);
  return upvalue && hcen_first_visit(walker->config.heap, upvalue);
}

void hcen_lua_visit_function(hcen_lua_walker *walker, hcen_lua_path *path) {
  lua_State *L = walker->L;
  lua_Debug function;
  lua_pushvalue(L, -1);
  lua_getinfo(L, ">Su", &function);
  bool in_c = function.linedefined < 0;
  uint64_t identity = hcen_lua_function_identity(walker, &function);
  uint64_t bytes = in_c ? hcen_lua_c_closure_bytes(function.nups)
                        : hcen_lua_closure_bytes(function.nups);

  for (int n = 1; n <= function.nups; n++) {
    if (in_c) {
      lua_getupvalue(L, -1, n);
      hcen_lua_reach(walker, path, HCEN_LUA_STEP(HCEN_LUA_LINK, "upvalue"));
    } else if (is_new_upvalue(walker, n)) {
      bytes += HCEN_LUA_UPVALUE_BYTES;
      hcen_lua_step step = {.kind = HCEN_LUA_UPVALUE,
                            .name = lua_getupvalue(L, -1, n),
                            .function = identity};
      hcen_lua_reach(walker, path, &step);
    }
  }
  hcen_lua_count(walker, identity, path, bytes);
}

void hcen_lua_visit_userdata(hcen_lua_walker *walker, hcen_lua_path *path) {
  lua_State *L = walker->L;
  uint64_t identity = classify(walker, LUA_TUSERDATA, path).identity;
  int values = 0;
  for (; lua_getiuservalue(L, -1, values + 1) != LUA_TNONE; values++)
    hcen_lua_reach(walker, path, HCEN_LUA_STEP(HCEN_LUA_LINK, "uservalue"));
  lua_pop(L, 1);
  hcen_lua_count(walker, identity, path,
                 hcen_lua_userdata_bytes(lua_rawlen(L, -1), (uint64_t)values));
}

/* ---- Tables ---- */

/* A table with more objects under string keys than this is taken for a map,
 * whose keys are data, not names. A module may have many more functions. */
enum { MOST_NAMED_FUNCTIONS = 256, MOST_NAMED_OTHERS = 64 };

/* A new object under a string key. Its path must wait until the table is known
 * to be a record or a map. */
typedef struct field {
  const char *name;
  size_t length;
  bool is_string;
  uint64_t length_or_place; /* Of a string; of the item in the next queue. */
} field;

typedef struct table_visit {
  hcen_lua_walker *walker;
  hcen_lua_path *path;
  hcen_lua_class class;
  hcen_lua_step_kind naming; /* Of fields: as such, as globals, or not. */
  unsigned named_functions;
  unsigned named_others;
  size_t waiting_count;
  field waiting[MOST_NAMED_FUNCTIONS + MOST_NAMED_OTHERS];
} table_visit;

static void settle_waiting_fields(table_visit *table) {
  hcen_lua_walker *walker = table->walker;
  for (size_t i = 0; i < table->waiting_count; i++) {
    const field *waiting = &table->waiting[i];
    hcen_lua_step step = {.kind = table->naming, .length = waiting->length};
    if (step.kind == HCEN_LUA_FIELD) step.name = waiting->name;
    hcen_lua_path *path = hcen_lua_follow(walker, table->path, &step);
    if (waiting->is_string)
      hcen_lua_count_string(walker, path, waiting->length_or_place);
    else
      walker->next.items[waiting->length_or_place].path = path;
  }
  table->waiting_count = 0;
}

static bool still_looks_like_record(table_visit *table, int value_type) {
  if (value_type == LUA_TFUNCTION)
    return ++table->named_functions <= MOST_NAMED_FUNCTIONS;
  return ++table->named_others <= MOST_NAMED_OTHERS;
}

/* Pops the value of a string key, in a table that may yet prove to be a map. */
static void hold_back_field(table_visit *table, int type) {
  hcen_lua_walker *walker = table->walker;
  lua_State *L = walker->L;
  const void *address = hcen_lua_discover(walker, -1, type);
  if (!address) {
    lua_pop(L, 1);
    return;
  }
  field *waiting = &table->waiting[table->waiting_count++];
  waiting->name = lua_tolstring(L, -2, &waiting->length);
  waiting->is_string = type == LUA_TSTRING;
  if (waiting->is_string) {
    waiting->length_or_place = lua_rawlen(L, -1);
    lua_pop(L, 1);
  } else {
    waiting->length_or_place = walker->next.count;
    hcen_lua_enqueue(walker, &walker->next, address, NULL, type);
  }
}

static void reach_field(table_visit *table, int type) {
  if (table->naming == HCEN_LUA_FIELD) {
    if (still_looks_like_record(table, type)) {
      hold_back_field(table, type);
      return;
    }
    table->naming = HCEN_LUA_ELEMENT;
  }
  hcen_lua_step step = {.kind = table->naming};
  if (step.kind == HCEN_LUA_GLOBAL)
    step.name = lua_tolstring(table->walker->L, -2, &step.length);
  hcen_lua_reach_object(table->walker, type, table->path, &step);
}

/* Pops an entry's value. Strings are never cleared from weak tables. */
static void reach_value(table_visit *table, int key_type) {
  hcen_lua_walker *walker = table->walker;
  int type = lua_type(walker->L, -1);
  if (!hcen_lua_is_object(type) ||
      (table->class.weak_values && type != LUA_TSTRING))
    lua_pop(walker->L, 1);
  else if (key_type == LUA_TSTRING)
    reach_field(table, type);
  else if (table->class.weak_keys && hcen_lua_is_object(key_type))
    hcen_lua_enqueue(walker, &walker->last, NULL, table->path, type);
  else
    hcen_lua_reach_object(walker, type, table->path,
                          HCEN_LUA_STEP(HCEN_LUA_ELEMENT, NULL));
}

/* Leaves the key where it is, for lua_next. `key` is a string's address. */
static void reach_key(table_visit *table, int type, const void *key) {
  hcen_lua_walker *walker = table->walker;
  if (type == LUA_TSTRING) {
    /* Records share their few keys. */
    const void **recent =
        &walker->recent_keys[(uintptr_t)key / 16 % HCEN_LUA_RECENT_KEYS];
    if (*recent == key) return;
    *recent = key;
    if (hcen_first_visit(walker->config.heap, key))
      hcen_lua_count_string(walker, table->path, lua_rawlen(walker->L, -1));
  } else if (!table->class.weak_keys) {
    lua_pushvalue(walker->L, -1);
    hcen_lua_reach(walker, table->path, HCEN_LUA_STEP(HCEN_LUA_LINK, "key"));
  }
}

static hcen_lua_step_kind naming_of(const hcen_lua_walker *walker,
                                    const hcen_lua_item *item) {
  if (!item->path) return HCEN_LUA_ELEMENT;
  bool is_namespace =
      item->address == walker->globals || item->address == walker->modules;
  return is_namespace ? HCEN_LUA_GLOBAL : HCEN_LUA_FIELD;
}

void hcen_lua_visit_table(hcen_lua_walker *walker, const hcen_lua_item *item) {
  lua_State *L = walker->L;
  table_visit table; /* An initializer would clear all of `waiting`. */
  table.walker = walker;
  table.path = item->path;
  table.class = classify(walker, LUA_TTABLE, item->path);
  table.naming = naming_of(walker, item);
  table.named_functions = table.named_others = 0;
  table.waiting_count = 0;

  uint64_t slots = 0, others = 0;
  for (lua_pushnil(L); lua_next(L, -2);) {
    int key_type = lua_type(L, -2);
    const void *key = key_type == LUA_TSTRING ? lua_topointer(L, -2) : NULL;
    /* A map's keys lie far apart: fetch this one while we see to its value. */
    if (key) __builtin_prefetch(key);
    reach_value(&table, key_type);
    if (hcen_lua_is_object(key_type)) reach_key(&table, key_type, key);
    if (key_type == LUA_TNUMBER)
      slots++;
    else
      others++;
  }
  settle_waiting_fields(&table);
  hcen_lua_count(walker, table.class.identity, item->path,
                 hcen_lua_table_bytes(slots, others));
}
