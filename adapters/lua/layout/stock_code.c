#include "adapters/lua/layout/layout.h"

#ifndef LUA_JITLIBNAME
#include "adapters/lua/layout/stock_code.h"

#define BYTES_OF(array, count) ((size_t)(count) * sizeof *(array))

hcen_lua_code hcen_lua_read_code(const void *code) {
  const hcen_lua_raw_code *raw = code;
  size_t bytes = sizeof *raw + BYTES_OF(raw->constants, raw->constant_count) +
                 BYTES_OF(raw->instructions, raw->instruction_count) +
                 BYTES_OF(raw->inner, raw->inner_count) +
                 BYTES_OF(raw->lines, raw->line_count) +
                 BYTES_OF(raw->variables, raw->variable_count) +
                 BYTES_OF(raw->upvalues, raw->upvalue_count);
#if LUA_VERSION_NUM == 504
  bytes += BYTES_OF(raw->anchors, raw->anchor_count);
#endif
  return (hcen_lua_code){raw->source, raw->first_line, bytes,
                         raw->instructions};
}

/* Code that is being compiled or loaded has NULL where parts are to come. */
void hcen_lua_each_part(const void *code,
                        void (*take)(void *context, const void *object),
                        void *context) {
  const hcen_lua_raw_code *raw = code;
  if (raw->source) take(context, raw->source);
  for (int i = 0; i < raw->constant_count; i++) {
    const void *constant = hcen_lua_object_in(&raw->constants[i]);
    if (constant) take(context, constant);
  }
  for (int i = 0; i < raw->inner_count; i++)
    if (raw->inner[i]) take(context, raw->inner[i]);
  /* Lua 5.4.0 leaves these unset while it loads, until it comes to the lines.
   */
  for (int i = 0; raw->line_count && i < raw->upvalue_count; i++)
    if (raw->upvalues[i].name) take(context, raw->upvalues[i].name);
  for (int i = 0; i < raw->variable_count; i++)
    if (raw->variables[i].name) take(context, raw->variables[i].name);
}

bool hcen_lua_has_jumps(const void *code) {
  const hcen_lua_raw_code *raw = code;
  for (int i = 0; i < raw->instruction_count; i++) {
    uint32_t operation = hcen_lua_operation(raw->instructions[i]);
    if (operation == HCEN_LUA_JUMP || operation == HCEN_LUA_FOR) return true;
    if (operation == HCEN_LUA_FOR_IN) return true;
  }
  return false;
}

int hcen_lua_line_at(const void *code, int position) {
  const hcen_lua_raw_code *raw = code;
  if (position < 0 || position >= raw->line_count) return 0;
  const hcen_lua_raw_code *inner =
      hcen_lua_closed_over(raw, raw->instructions[position]);
  if (inner) return inner->first_line;
#if LUA_VERSION_NUM == 504
  hcen_lua_raw_anchor at = {-1, raw->first_line};
  for (int low = 0, high = raw->anchor_count; low < high;) {
    int middle = low + (high - low) / 2;
    if (raw->anchors[middle].position > position) {
      high = middle;
    } else {
      at = raw->anchors[middle];
      low = middle + 1;
    }
  }
  while (at.position < position) at.line += raw->lines[++at.position];
  return at.line;
#else
  return raw->lines[position];
#endif
}

static const char *text_of(const void *string) {
  return string ? hcen_lua_read_string(string).text : NULL;
}

const char *hcen_lua_upvalue_name(const void *code, unsigned index) {
  const hcen_lua_raw_code *raw = code;
  return (int)index < raw->upvalue_count ? text_of(raw->upvalues[index].name)
                                         : NULL;
}

size_t hcen_lua_list_variables(
    const void *code, int position,
    hcen_lua_variable variables[HCEN_LUA_MOST_VARIABLES]) {
  const hcen_lua_raw_code *raw = code;
  size_t count = 0;
  for (int i = 0; i < raw->variable_count; i++) {
    const hcen_lua_raw_variable *variable = &raw->variables[i];
    if (position >= 0 && variable->first_position > position) break;
    if (position < variable->end_position && variable->name &&
        count < HCEN_LUA_MOST_VARIABLES)
      variables[count++] =
          (hcen_lua_variable){text_of(variable->name), variable->first_position,
                              variable->end_position};
  }
  return count;
}

#endif
