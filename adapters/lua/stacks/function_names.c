#include "adapters/lua/stacks/function_names.h"

#include <stdio.h>
#include <string.h>

/* A search happens inside a sample, so it gives up on what is large. */
enum { MOST_ENTRIES_SEARCHED = 2048, MOST_FRAMES_SEARCHED = 50 };

typedef struct search {
  hcen_lua_program *program;
  const hcen_lua_frame *frame;
  char *name;
} search;

/* `function` is only an address if the function is a light one. */
static bool is_wanted(const search *sought, const void *function,
                      bool is_object) {
  const hcen_lua_frame *frame = sought->frame;
  if (!function) return false;
  if (frame->code)
    return is_object && hcen_lua_read_function(function).code == frame->code;
  return function == frame->closure || (uintptr_t)function == frame->c_function;
}

static bool holds_wanted(const search *sought, const hcen_lua_value *value) {
  return is_wanted(sought, hcen_lua_typed(value, HCEN_LUA_FUNCTION),
                   hcen_lua_object_in(value) != NULL);
}

static bool offer(const search *sought, const char *module, const char *name) {
  /* A C library's field is no constant of any code's. */
  bool is_exported = module && !sought->frame->code;
  if (!name || name[0] == '(' ||
      (!is_exported && hcen_lua_shown_name(sought->program, name) != name))
    return false;
  (void)snprintf(sought->name, HCEN_LUA_NAME_SIZE, "%.64s%s%.64s",
                 module ? module : "", module ? "." : "", name);
  return true;
}

static bool name_from_module(const search *sought, const void *table,
                             const char *module) {
  hcen_lua_table read = hcen_lua_read_table(table);
  hcen_lua_string key;
  for (size_t i = 0; i < read.entry_count && i < MOST_ENTRIES_SEARCHED; i++)
    if (holds_wanted(sought, hcen_lua_value_of(&read.entries[i])) &&
        hcen_lua_read_key(&read.entries[i], &key) &&
        offer(sought, strcmp(module, "_G") == 0 ? NULL : module, key.text))
      return true;
  return false;
}

static bool name_from_modules(const search *sought, const lua_State *main) {
  const void *modules = hcen_lua_modules(main);
  if (!modules) return false;
  hcen_lua_table read = hcen_lua_read_table(modules);
  hcen_lua_string key;
  for (size_t i = 0; i < read.entry_count && i < MOST_ENTRIES_SEARCHED; i++) {
    const void *module =
        hcen_lua_typed(hcen_lua_value_of(&read.entries[i]), HCEN_LUA_TABLE);
    if (module && hcen_lua_read_key(&read.entries[i], &key) &&
        name_from_module(sought, module, key.text))
      return true;
  }
  return false;
}

static bool name_from_frame(const search *sought, const hcen_lua_frame *frame) {
  hcen_lua_variable variables[HCEN_LUA_MOST_VARIABLES];
  size_t count =
      frame->code && frame->position >= 0
          ? hcen_lua_list_variables(frame->code, frame->position, variables)
          : 0;
  for (size_t i = 0; i < count && frame->variables + i < frame->end; i++)
    if (holds_wanted(sought, frame->variables + i) &&
        offer(sought, NULL, variables[i].name))
      return true;
  return false;
}

static bool name_from_upvalues(const search *sought,
                               const hcen_lua_frame *frame) {
  if (!frame->code || !frame->closure) return false;
  unsigned count = hcen_lua_read_function(frame->closure).upvalue_count;
  for (unsigned i = 0; i < count; i++) {
    const void *cell, *held = hcen_lua_upvalue(frame->closure, i, &cell);
    if (held && hcen_lua_kind_of(held) == HCEN_LUA_FUNCTION &&
        is_wanted(sought, held, true) &&
        offer(sought, NULL, hcen_lua_upvalue_name(frame->code, i)))
      return true;
  }
  return false;
}

static bool name_from_variables(const search *sought,
                                const hcen_lua_threads *threads) {
  bool found = false;
  hcen_lua_cursor cursor;
  bool has_frame = hcen_lua_first_frame(threads, &cursor);
  /* An outer variable is likelier to be the definition: the last wins. */
  for (size_t depth = 0; has_frame; depth++) {
    const hcen_lua_frame *frame = &cursor.frame;
    if (depth < MOST_FRAMES_SEARCHED ||
        (frame->code && hcen_lua_read_code(frame->code).line == 0))
      found |=
          name_from_upvalues(sought, frame) || name_from_frame(sought, frame);
    has_frame = hcen_lua_next_frame(&cursor);
  }
  return found;
}

/* All of them share one C function, which no one variable names. */
static bool is_wrapped_coroutine(const hcen_lua_frame *frame) {
  if (frame->code || !frame->closure ||
      hcen_lua_read_function(frame->closure).upvalue_count != 1)
    return false;
  const void *cell, *held = hcen_lua_upvalue(frame->closure, 0, &cell);
  return held && hcen_lua_kind_of(held) == HCEN_LUA_THREAD;
}

void hcen_lua_name_function(hcen_lua_program *program,
                            const hcen_lua_threads *threads,
                            const hcen_lua_frame *frame,
                            char name[HCEN_LUA_NAME_SIZE]) {
  const search sought = {program, frame, name};
  name[0] = '\0';
  if (is_wrapped_coroutine(frame)) {
    (void)snprintf(name, HCEN_LUA_NAME_SIZE, "wrapped coroutine");
    return;
  }
  /* Chunks with no name share their records, so no one name would be true. */
  bool may_search =
      !frame->code ||
      (hcen_lua_read_code(frame->code).line > 0 &&
       hcen_lua_chunk_number(program, frame->code) != HCEN_LUA_ANY_CHUNK);
  if (may_search && (name_from_modules(&sought, threads->main) ||
                     name_from_variables(&sought, threads) ||
                     offer(&sought, NULL, hcen_lua_name_of_call(frame))))
    return;
  if (frame->code) hcen_lua_spell_function(program, frame->code, name);
}
