#include "adapters/lua/heap/survey.h"

#include <string.h>

#include "adapters/lua/base/marks.h"

enum {
  MOST_OBJECTS = 1 << 15,
  MOST_LEVELS = 10,
  MOST_SLOTS = 1 << 12,
  MOST_ELEMENTS = 4,
  MOST_FRAMES = 1 << 10
};

typedef struct survey {
  const hcen_lua_survey_config *config;
  const void *registry, *modules;
  hcen_lua_list queue;
  hcen_lua_marks marks;
} survey;

static bool is_a(const void *object, hcen_lua_kind kind) {
  return object && hcen_lua_kind_of(object) == kind;
}

static void follow(survey *look, const void *object) {
  if (!(is_a(object, HCEN_LUA_TABLE) || is_a(object, HCEN_LUA_FUNCTION)) ||
      look->queue.count == MOST_OBJECTS ||
      !hcen_lua_is_unmarked(&look->marks, object, true))
    return;
  const void **place = hcen_lua_list_add(&look->queue, sizeof *place);
  if (place) *place = object;
}

static void offer(const survey *look, const void *object, const char *name,
                  hcen_lua_naming naming) {
  if (is_a(object, HCEN_LUA_TABLE) && name[0])
    look->config->take(look->config->context, object, name, naming);
}

static void follow_variable(survey *look, const void *object,
                            const char *name) {
  if (name && hcen_lua_is_word(look->config->program, name, strlen(name)))
    offer(look, object, name, HCEN_LUA_BY_CODE);
  follow(look, object);
}

static void look_at_table(survey *look, const void *object) {
  hcen_lua_table table = hcen_lua_read_table(object);
  hcen_lua_naming naming = object == look->modules    ? HCEN_LUA_BY_MODULE
                           : object == look->registry ? HCEN_LUA_BY_HOST
                                                      : HCEN_LUA_BY_CODE;
  follow(look, table.metatable);
  /* A host keeps its callbacks in the registry's array. */
  size_t most = naming == HCEN_LUA_BY_HOST ? MOST_SLOTS : MOST_ELEMENTS;
  for (size_t i = 0; i < table.array_size && i < most; i++)
    follow(look, hcen_lua_object_in(&table.array[i]));
  size_t elements = 0;
  for (size_t i = 0; i < table.entry_count && i < MOST_SLOTS; i++) {
    const hcen_lua_entry *entry = &table.entries[i];
    const void *value = hcen_lua_object_in(hcen_lua_value_of(entry));
    if (!value) continue;
    hcen_lua_string key;
    bool is_named =
        hcen_lua_read_key(entry, &key) &&
        (naming == HCEN_LUA_BY_HOST ||
         hcen_lua_is_word(look->config->program, key.text, key.length));
    if (is_named) offer(look, value, key.text, naming);
    if (is_named || elements++ < most) follow(look, value);
  }
}

static void look_at_function(survey *look, const void *object) {
  hcen_lua_function function = hcen_lua_read_function(object);
  for (unsigned i = 0; i < function.upvalue_count; i++) {
    const void *cell;
    follow_variable(
        look, hcen_lua_upvalue(object, i, &cell),
        function.code ? hcen_lua_upvalue_name(function.code, i) : NULL);
  }
}

/* Only a chunk's own variables last long enough to give a steady name. */
static void look_at_frame(survey *look, const hcen_lua_frame *frame) {
  follow(look, frame->closure);
  if (!frame->code || frame->position < 0) return;
  bool is_chunk = hcen_lua_read_code(frame->code).line == 0;
  hcen_lua_variable variables[HCEN_LUA_MOST_VARIABLES];
  size_t count =
      hcen_lua_list_variables(frame->code, frame->position, variables);
  for (size_t i = 0; i < count && frame->variables + i < frame->end; i++) {
    const char *name = variables[i].name;
    follow_variable(
        look, hcen_lua_object_in(frame->variables + i),
        is_chunk || (name[0] >= 'A' && name[0] <= 'Z') ? name : NULL);
  }
}

static void look_at_stack(survey *look) {
  const hcen_lua_frame *running = look->config->running;
  hcen_lua_frame frame;
  bool has_frame = hcen_lua_innermost_frame(look->config->main, &frame);
  for (size_t depth = 0; has_frame; depth++) {
    if (depth < MOST_FRAMES ||
        (frame.code && hcen_lua_read_code(frame.code).line == 0))
      look_at_frame(look,
                    running && running->call == frame.call ? running : &frame);
    has_frame = hcen_lua_outer_frame(&frame);
  }
}

void hcen_lua_survey(const hcen_lua_survey_config *config) {
  hcen_lua_list room = {0};
  survey *look = hcen_lua_list_add(&room, sizeof *look);
  if (!look) return;
  look->config = config;
  look->registry = hcen_lua_registry(config->main);
  look->modules = hcen_lua_modules(config->main);
  follow(look, hcen_lua_globals(config->main));
  follow(look, look->registry);
  look_at_stack(look);
  for (size_t level = 0, done = 0; level < MOST_LEVELS; level++) {
    for (size_t end = look->queue.count; done < end; done++) {
      const void *object = ((const void **)look->queue.items)[done];
      if (is_a(object, HCEN_LUA_TABLE))
        look_at_table(look, object);
      else
        look_at_function(look, object);
    }
  }
  hcen_lua_list_free(&look->queue);
  hcen_lua_marks_free(&look->marks);
  hcen_lua_list_free(&room);
}
