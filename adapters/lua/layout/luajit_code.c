#include "adapters/lua/layout/layout.h"

#ifdef LUA_JITLIBNAME
#include <string.h>

enum {
  FIRST_LOOP = 77, /* Loops of every kind come next, and then the jump. */
  JUMP = 88,
  FOR_NEXT = 72,
  FIRST_LETTER = 7 /* A lower byte stands for a loop's hidden variable. */
};

hcen_lua_code hcen_lua_read_code(const void *code) {
  const hcen_lua_raw_code *raw = code;
  return (hcen_lua_code){raw->source, raw->first_line, raw->bytes, raw};
}

void hcen_lua_each_part(const void *code,
                        void (*take)(void *context, const void *object),
                        void *context) {
  const hcen_lua_raw_code *raw = code;
  take(context, raw->source);
  for (ptrdiff_t i = raw->object_count; i > 0; i--)
    take(context, raw->constants[-i]);
}

bool hcen_lua_has_jumps(const void *code) {
  const hcen_lua_raw_code *raw = code;
  const uint32_t *instructions = (const void *)(raw + 1);
  for (uint32_t i = 0; i < raw->instruction_count; i++) {
    uint8_t operation = (uint8_t)instructions[i];
    if (operation == FOR_NEXT || (operation >= FIRST_LOOP && operation <= JUMP))
      return true;
  }
  return false;
}

int hcen_lua_line_at(const void *code, int position) {
  const hcen_lua_raw_code *raw = code;
  if (!raw->lines || (uint32_t)position >= raw->instruction_count) return 0;
  uint32_t instruction = ((const uint32_t *)(raw + 1))[position];
  if ((uint8_t)instruction == HCEN_LUA_NEW_CLOSURE)
    return hcen_lua_read_code(
               raw->constants[-(ptrdiff_t)(instruction >> 16) - 1])
        .line;
  if (position-- == 0) return raw->first_line; /* The function's header. */
  if (raw->line_count <= UINT8_MAX)
    return raw->first_line + ((const uint8_t *)raw->lines)[position];
  if (raw->line_count <= UINT16_MAX)
    return raw->first_line + ((const uint16_t *)raw->lines)[position];
  return raw->first_line + ((const int32_t *)raw->lines)[position];
}

const char *hcen_lua_upvalue_name(const void *code, unsigned index) {
  const hcen_lua_raw_code *raw = code;
  const char *name = index < raw->upvalue_count ? raw->upvalue_names : NULL;
  for (; name && index; index--) name += strlen(name) + 1;
  return name;
}

static int read_leb128(const char **at) {
  uint32_t value = 0;
  for (unsigned shift = 0;; shift += 7) {
    uint8_t byte = (uint8_t) * (*at)++;
    value |= (byte & 0x7fu) << shift;
    if (byte < 0x80) return (int)value;
  }
}

size_t hcen_lua_list_variables(
    const void *code, int position,
    hcen_lua_variable variables[HCEN_LUA_MOST_VARIABLES]) {
  const char *at = ((const hcen_lua_raw_code *)code)->variables;
  size_t count = 0;
  for (int first = 0; at && *at && count < HCEN_LUA_MOST_VARIABLES;) {
    bool is_hidden = (uint8_t)*at < FIRST_LETTER;
    const char *name = is_hidden ? "(for state)" : at;
    at += is_hidden ? 1 : strlen(at) + 1;
    first += read_leb128(&at);
    if (position >= 0 && first > position) break;
    int end = first + read_leb128(&at);
    if (position < end)
      variables[count++] = (hcen_lua_variable){name, first, end};
  }
  return count;
}

#endif
