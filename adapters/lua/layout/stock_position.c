/* Lua 5.1 and 5.4 make a table, and 5.1 a closure, with the position only in a
 * register, just past the instruction. Some function on the way to the
 * allocator has saved that. So a word of the C stack is taken for it, if its
 * instruction would ask for the same bytes. */
#include "adapters/lua/layout/layout.h"

#ifndef LUA_JITLIBNAME
#include <stdatomic.h>

#include "adapters/lua/layout/stock_code.h"

/* Each comes to the allocator by its own calls. */
typedef enum block {
  NO_BLOCK,
  TABLE,
  ARRAY,
  ENTRIES,
  CLOSURE,
  CELL,
  BLOCKS
} block;

#if LUA_VERSION_NUM == 501
/* A size is kept as a floating-point byte. */
static size_t decode_size(uint32_t byte) {
  uint32_t exponent = byte >> 3 & 31;
  return exponent ? (size_t)((byte & 7) + 8) << (exponent - 1) : byte;
}

static block block_asked_for(const hcen_lua_frame *frame, int position,
                             size_t bytes) {
  const hcen_lua_raw_code *code = frame->code;
  uint32_t instruction = code->instructions[position];
  const hcen_lua_raw_code *inner = hcen_lua_closed_over(code, instruction);
  if (inner) {
    if (bytes == sizeof(hcen_lua_raw_closure) + inner->shape[0] * sizeof inner)
      return CLOSURE;
    return bytes == HCEN_LUA_CELL_BYTES ? CELL : NO_BLOCK;
  }
  if (hcen_lua_operation(instruction) != HCEN_LUA_NEW_TABLE) return NO_BLOCK;
  if (bytes == sizeof(hcen_lua_early_table)) return TABLE;
  if (bytes == decode_size(instruction >> 23) * sizeof(hcen_lua_value))
    return ARRAY;
  size_t entries = 1;
  while (entries < decode_size(instruction >> 14 & 0x1ff)) entries *= 2;
  return bytes == entries * sizeof(hcen_lua_entry) ? ENTRIES : NO_BLOCK;
}
#elif LUA_VERSION_NUM == 504
/* It takes two words, and leaves the top just above the table's slot. */
static block block_asked_for(const hcen_lua_frame *frame, int position,
                             size_t bytes) {
  const hcen_lua_raw_code *code = frame->code;
  uint32_t instruction = code->instructions[position];
  if (position && hcen_lua_operation(instruction) != HCEN_LUA_NEW_TABLE)
    instruction = code->instructions[position - 1];
  uint8_t slot = (uint8_t)(instruction >> HCEN_LUA_OPERATION_BITS);
  if (hcen_lua_operation(instruction) != HCEN_LUA_NEW_TABLE ||
      frame->variables + slot + 1 != frame->end)
    return NO_BLOCK;
  if (bytes == sizeof(hcen_lua_raw_table)) return TABLE;
  if (2 * bytes == sizeof(hcen_lua_entry) << (instruction >> 16 & 31))
    return ENTRIES;
  bool is_long = instruction >> 15 & 1;
  return is_long || bytes == (instruction >> 24) * sizeof(hcen_lua_value)
             ? ARRAY
             : NO_BLOCK;
}
#else
static block block_asked_for(const hcen_lua_frame *frame, int position,
                             size_t bytes) {
  (void)frame, (void)position, (void)bytes;
  return NO_BLOCK;
}
#endif

/* A stale word fits now and then, and the true one always: so the place on the
 * stack that has fitted most often wins. */
void hcen_lua_find_position(hcen_lua_frame *frame,
                            const hcen_lua_request *request) {
  static _Atomic uint64_t fits[BLOCKS][HCEN_LUA_C_WORDS];
  const hcen_lua_raw_code *code = frame->code;
  uint64_t most = 0;
  for (size_t i = 0; code && i < HCEN_LUA_C_WORDS; i++) {
    uintptr_t word = hcen_lua_c_word(request, i);
    int position = hcen_lua_position_before(code, (const uint32_t *)word);
    if (position < 0 || word % sizeof(uint32_t) ||
        word == (uintptr_t)code->instructions)
      continue;
    block asked = block_asked_for(frame, position, request->bytes);
    if (!asked) continue;
    uint64_t count =
        atomic_fetch_add_explicit(&fits[asked][i], 1, memory_order_relaxed);
    if (count < most) continue;
    most = count;
    frame->position = position;
  }
}

bool hcen_lua_locate_allocation(hcen_lua_frame *frame,
                                const hcen_lua_request *request) {
  hcen_lua_find_position(frame, request);
  return !frame->code || frame->position >= 0;
}

void hcen_lua_each_in_registers(const lua_State *main,
                                const hcen_lua_request *request,
                                void (*take)(void *context, const void *object),
                                void *context) {
  (void)main, (void)request, (void)take, (void)context;
}

#endif
