#include "adapters/lua/layout/luajit_making.h"

#ifdef LUA_JITLIBNAME
#include <string.h>

enum {
  MOVE = 18,
  CONCATENATE = 38,
  GET_UPVALUE = 45,
  NEW_TABLE = 52,
  SET_GLOBAL = 55,
  LAST_GET = 59,
  SET_KEY = 60,
  SET_INDEX = 62,
  FIRST_CALL = 65,
  LAST_CALL = 68,
  FIRST_ARGUMENT = 2,

  SLOTS = 256,
  DEEPEST_CALL = 4,
  DEEPEST_CLASS = 4,
  MOST_STEPS = 256,
  MOST_ENTRIES = 1024,
  /* Smaller blocks of a table's sizes are likelier to be strings. */
  LEAST_SURE_GROWTH = 96
};

/* How well an instruction explains a block. */
typedef enum fit { NO_FIT, MAY_STORE, MAY_MAKE, EXACT } fit;

typedef struct search {
  const hcen_lua_request *request;
  hcen_lua_frame *found;
  fit fit;
  int steps_left;
} search;

/* ---- Values. What cannot be told is NULL. ---- */

static bool is_a(const void *object, hcen_lua_kind kind) {
  return object && hcen_lua_kind_of(object) == kind;
}

static const void *own_field(const void *object, const char *key) {
  if (!is_a(object, HCEN_LUA_TABLE)) return NULL;
  hcen_lua_table table = hcen_lua_read_table(object);
  for (size_t i = 0; i < table.entry_count && i < MOST_ENTRIES; i++) {
    const hcen_lua_entry *entry = &table.entries[i];
    if (!hcen_lua_is_nil(&entry->value) && hcen_lua_has_string_key(entry) &&
        strcmp(hcen_lua_read_string(hcen_lua_key_of(entry)).text, key) == 0)
      return hcen_lua_object_in(&entry->value);
  }
  return NULL;
}

static const void *field(const void *object, const void *key) {
  for (int i = 0; i < DEEPEST_CLASS && is_a(object, HCEN_LUA_TABLE); i++) {
    const void *value = own_field(object, hcen_lua_read_string(key).text);
    if (value) return value;
    object = own_field(hcen_lua_read_table(object).metatable, "__index");
  }
  return NULL;
}

static const void *constant(const hcen_lua_raw_code *code, uint32_t index) {
  return code->constants[-(ptrdiff_t)index - 1];
}

static void simulate(const hcen_lua_frame *frame, uint32_t instruction,
                     const void **slots) {
  uint8_t operation = (uint8_t)instruction;
  uint32_t operand = instruction >> 16;
  const void **target = &slots[(uint8_t)(instruction >> 8)], *cell;
  if (operation == MOVE)
    *target = slots[(uint8_t)operand];
  else if (operation == GET_UPVALUE && frame->closure)
    *target = hcen_lua_upvalue(frame->closure, operand, &cell);
  else if (operation == HCEN_LUA_GET_GLOBAL)
    *target = field(hcen_lua_read_thread(frame->thread).globals,
                    constant(frame->code, operand));
  else if (operation == HCEN_LUA_GET_FIELD)
    *target =
        field(slots[operand >> 8], constant(frame->code, (uint8_t)operand));
  else if ((operation > MOVE && operation <= GET_UPVALUE) ||
           (operation >= NEW_TABLE && operation <= LAST_GET &&
            operation != SET_GLOBAL) ||
           (operation >= FIRST_CALL && operation <= LAST_CALL))
    *target = NULL;
}

/* ---- Blocks ---- */

static bool is_part_of_table(size_t bytes, size_t slots, size_t entries) {
  size_t array = slots * sizeof(hcen_lua_value);
  bool is_inner = slots <= HCEN_LUA_MOST_INNER_SLOTS;
  return bytes == sizeof(hcen_lua_raw_table) + (is_inner ? array : 0) ||
         bytes == entries * sizeof(hcen_lua_entry) ||
         (!is_inner && bytes == array);
}

static bool is_power_of_two_of(size_t bytes, size_t unit) {
  return bytes % unit == 0 && __builtin_popcountl(bytes / unit) == 1;
}

static fit fit_of_growth(const hcen_lua_request *request) {
  size_t bytes = request->bytes, slot = sizeof(hcen_lua_value);
  if (!is_power_of_two_of(bytes, sizeof(hcen_lua_entry)) &&
      !is_power_of_two_of(bytes - slot, slot))
    return NO_FIT;
  return request->growth < bytes || bytes >= LEAST_SURE_GROWTH ? EXACT
                                                               : MAY_STORE;
}

static fit fit_of(const hcen_lua_request *request, const void *code,
                  uint32_t instruction) {
  uint8_t operation = (uint8_t)instruction;
  uint32_t operand = instruction >> 16;
  if (operation == NEW_TABLE) {
    size_t entries = operand >> 11 ? (size_t)1 << (operand >> 11) : 0;
    return is_part_of_table(request->bytes, operand & 0x7ff, entries) ? EXACT
                                                                      : NO_FIT;
  }
  if (operation == HCEN_LUA_COPY_TABLE) {
    hcen_lua_table model = hcen_lua_read_table(constant(code, operand));
    return is_part_of_table(request->bytes, model.array_size, model.entry_count)
               ? EXACT
               : NO_FIT;
  }
  if (operation >= SET_KEY && operation <= SET_INDEX)
    return fit_of_growth(request);
  return operation == CONCATENATE ? MAY_MAKE : NO_FIT;
}

/* ---- The search ---- */

static void offer(search *sought, const hcen_lua_frame *frame, fit offered) {
  if (offered <= sought->fit) return;
  sought->fit = offered;
  *sought->found = *frame;
}

static void seek(search *sought, hcen_lua_frame frame, const void **slots,
                 int depth);

static bool is_insert(const hcen_lua_frame *frame, const void *function) {
  const void *globals = hcen_lua_read_thread(frame->thread).globals;
  return function &&
         function == own_field(own_field(globals, "table"), "insert");
}

static void seek_in_call(search *sought, const hcen_lua_frame *caller,
                         const void *const *slots, size_t first, int depth) {
  hcen_lua_frame callee = *caller;
  callee.closure = slots[first];
  callee.code = is_a(callee.closure, HCEN_LUA_FUNCTION)
                    ? hcen_lua_read_function(callee.closure).code
                    : NULL;
  /* Some of LuaJIT's own functions are Lua code with no lines. */
  if (!callee.code || depth == DEEPEST_CALL ||
      !((const hcen_lua_raw_code *)callee.code)->lines) {
    bool may_insert = fit_of_growth(sought->request) == EXACT &&
                      is_insert(caller, callee.closure);
    offer(sought, caller, may_insert ? EXACT : MAY_MAKE);
    return;
  }
  const void *arguments[SLOTS] = {0};
  size_t count = ((const hcen_lua_raw_code *)callee.code)->parameter_count;
  for (size_t i = 0; i < count && first + FIRST_ARGUMENT + i < SLOTS; i++)
    arguments[i] = slots[first + FIRST_ARGUMENT + i];
  callee.position = 1;
  seek(sought, callee, arguments, depth + 1);
}

static void seek(search *sought, hcen_lua_frame frame, const void **slots,
                 int depth) {
  const hcen_lua_raw_code *code = frame.code;
  const uint32_t *instructions = (const void *)(code + 1);
  for (; frame.position < (int)code->instruction_count &&
         sought->fit != EXACT && sought->steps_left-- > 0;
       frame.position++) {
    uint32_t instruction = instructions[frame.position];
    if ((uint8_t)instruction >= FIRST_CALL && (uint8_t)instruction <= LAST_CALL)
      seek_in_call(sought, &frame, slots, (uint8_t)(instruction >> 8), depth);
    else
      offer(sought, &frame, fit_of(sought->request, code, instruction));
    simulate(&frame, instruction, slots);
  }
}

void hcen_lua_seek_making(hcen_lua_frame *frame,
                          const hcen_lua_request *request) {
  const void *slots[SLOTS] = {0};
  for (size_t i = 0;
       frame->closure && i < SLOTS && frame->variables + i < frame->end; i++)
    slots[i] = hcen_lua_object_in(frame->variables + i);
  seek(&(search){request, frame, NO_FIT, MOST_STEPS}, *frame, slots, 0);
}

#endif
