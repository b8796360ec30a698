#include "adapters/lua/layout/probe.h"

#include <pthread.h>

struct hcen_lua_findings hcen_lua_findings;
struct hcen_lua_sizes hcen_lua_sizes;

static const char *mismatch;

size_t hcen_lua_probed_size(const hcen_lua_probe *probe, const void *block) {
  for (size_t i = probe->count; i-- > 0;)
    if (probe->blocks[i] == block) return probe->sizes[i];
  return 0;
}

size_t hcen_lua_find_word(const void *start, size_t first, size_t limit,
                          const void *wanted) {
  for (size_t offset = first; offset < limit; offset += sizeof wanted)
    if (hcen_lua_word_at(start, offset) == wanted) return offset;
  return 0;
}

static void *allocate_noted(void *context, void *block, size_t old_size,
                            size_t new_size) {
  hcen_lua_probe *probe = context;
  block = probe->allocate(probe->allocator, block, old_size, new_size);
  if (new_size && probe->count < HCEN_LUA_PROBED_BLOCKS) {
    probe->blocks[probe->count] = block;
    probe->sizes[probe->count++] = new_size;
  }
  return block;
}

static size_t counted_by_lua(lua_State *L) {
  return (size_t)lua_gc(L, LUA_GCCOUNT, 0) * 1024 +
         (size_t)lua_gc(L, LUA_GCCOUNTB, 0);
}

static const void *object_on_top(lua_State *L) {
  return hcen_lua_object_in(hcen_lua_read_thread(L).top - 1);
}

static bool strings_agree(lua_State *L, hcen_lua_probe *probe) {
  static const char text[] = "Long enough to be no short string in any Lua.";
  for (size_t length = 7; length < sizeof text; length += 38) {
    probe->count = 0;
    lua_pushlstring(L, text, length);
    size_t bytes = hcen_lua_probed_size(probe, object_on_top(L));
    if (!bytes) return false;
    hcen_lua_string string = hcen_lua_read_string(object_on_top(L));
    if (string.is_interned) bytes += sizeof(void *);
    if (string.text != lua_tostring(L, -1) || string.length != length ||
        string.bytes != bytes)
      return false;
  }
  return true;
}

static bool tables_agree(lua_State *L, hcen_lua_probe *probe) {
  lua_pushliteral(L, "key");
  const void *key = object_on_top(L);
  size_t before = counted_by_lua(L);
  probe->count = 0;
  lua_createtable(L, 40, 2);
  const void *object = lua_topointer(L, -1);
  lua_pushvalue(L, -1);
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -1);
  lua_setfield(L, -2, "key");
  hcen_lua_table table = hcen_lua_read_table(object);
  if (table.bytes != counted_by_lua(L) - before || table.metatable != object ||
      hcen_lua_kind_of(object) != HCEN_LUA_TABLE || table.entry_count != 2 ||
      !hcen_lua_probed_size(probe, table.array) ||
      hcen_lua_probed_size(probe, table.entries) != 2 * sizeof *table.entries)
    return false;
  const hcen_lua_entry *entry =
      table.entries + hcen_lua_is_nil(hcen_lua_value_of(table.entries));
  return hcen_lua_key_of(entry) == key && hcen_lua_has_string_key(entry) &&
         hcen_lua_typed(hcen_lua_value_of(entry), HCEN_LUA_TABLE) == object;
}

static bool userdata_agree(lua_State *L, hcen_lua_probe *probe) {
  lua_newtable(L);
  probe->count = 0;
  (void)lua_newuserdata(L, 24);
  lua_pushvalue(L, -2);
  lua_setmetatable(L, -2);
  hcen_lua_userdata userdata = hcen_lua_read_userdata(object_on_top(L));
  return userdata.metatable == lua_topointer(L, -2) &&
         userdata.bytes == hcen_lua_probed_size(probe, object_on_top(L));
}

static bool functions_agree(lua_State *L, hcen_lua_probe *probe) {
  static const char text[] = "local a = ...\nreturn function() return a end";
  lua_pushliteral(L, "=probe");
  const void *source = object_on_top(L);
  probe->count = 0;
  if (luaL_loadbuffer(L, text, sizeof text - 1, "=probe") != 0) return false;
  lua_pushvalue(L, -2);
  lua_call(L, 1, 1);
  const void *closure = object_on_top(L), *cell = NULL;
  hcen_lua_function function = hcen_lua_read_function(closure);
  if (function.bytes != hcen_lua_probed_size(probe, closure) ||
      !hcen_lua_probed_size(probe, function.code))
    return false;
  hcen_lua_code code = hcen_lua_read_code(function.code);
  return code.source == source && code.line == 2 &&
         hcen_lua_probed_size(probe, code.instructions) &&
         hcen_lua_upvalue(closure, 0, &cell) == source &&
         hcen_lua_probed_size(probe, cell) == HCEN_LUA_CELL_BYTES &&
         hcen_lua_line_at(function.code, 1) == 2;
}

static bool state_agrees(lua_State *L) {
  lua_getglobal(L, "_G");
  return hcen_lua_bytes_in_use(L) == counted_by_lua(L) &&
         hcen_lua_registry(L) == lua_topointer(L, LUA_REGISTRYINDEX) &&
         hcen_lua_globals(L) == lua_topointer(L, -1) &&
         hcen_lua_main_thread(L) == L;
}

static const char *find_mismatch(lua_State *L, hcen_lua_probe *probe) {
  const char *found = hcen_lua_probe_state(L, probe);
  if (found) return found;
  if (!strings_agree(L, probe)) return "strings";
  if (!tables_agree(L, probe)) return "tables";
  if (!userdata_agree(L, probe)) return "userdata";
  if (!functions_agree(L, probe)) return "functions";
  return state_agrees(L) ? NULL : "global state";
}

static int experiment(lua_State *L) {
  luaL_openlibs(L);
  luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
  lua_gc(L, LUA_GCSTOP, 0);
  mismatch = find_mismatch(L, lua_touserdata(L, 1));
  return 0;
}

static void check_once(void) {
  mismatch = "memory";
  lua_State *L = luaL_newstate();
  if (!L) return;
  hcen_lua_probe probe = {0};
  probe.allocate = lua_getallocf(L, &probe.allocator);
  hcen_lua_probe_arena(&probe);
  lua_pushcfunction(L, experiment);
  lua_pushlightuserdata(L, &probe);
  lua_setallocf(L, allocate_noted, &probe);
  (void)lua_pcall(L, 1, 0, 0);
  lua_setallocf(L, probe.allocate, probe.allocator);
  lua_close(L);
}

const char *hcen_lua_check_layout(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, check_once);
  return mismatch;
}
