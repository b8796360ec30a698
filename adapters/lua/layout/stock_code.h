/* Compiled code in Lua 5.1 to 5.4. */
#ifndef HCEN_LUA_STOCK_CODE_H
#define HCEN_LUA_STOCK_CODE_H

#include "adapters/lua/layout/layout.h"

typedef struct hcen_lua_raw_variable {
  const void *name;
  int first_position;
  int end_position;
} hcen_lua_raw_variable;

typedef struct hcen_lua_raw_upvalue_name {
  const void *name;
#if LUA_VERSION_NUM > 501
  uint8_t place[2];
#endif
} hcen_lua_raw_upvalue_name;

/* From 5.4, lines are differences, between these few that are given whole. */
typedef struct hcen_lua_raw_anchor {
  int position;
  int line;
} hcen_lua_raw_anchor;

#define HCEN_LUA_CODE_COUNTS                                        \
  int upvalue_count, constant_count, instruction_count, line_count, \
      inner_count, variable_count

typedef struct hcen_lua_raw_code {
  HCEN_LUA_HEADER;
#if LUA_VERSION_NUM >= 503
  uint8_t shape[3];
  HCEN_LUA_CODE_COUNTS;
#if LUA_VERSION_NUM == 504
  int anchor_count;
#endif
  int first_line, last_line;
#endif
  const hcen_lua_value *constants;
  const uint32_t *instructions;
  const void *const *inner;
#if LUA_VERSION_NUM == 504
  const hcen_lua_raw_upvalue_name *upvalues;
  const int8_t *lines;
  const hcen_lua_raw_anchor *anchors;
  const hcen_lua_raw_variable *variables;
#else
  const int *lines;
  const hcen_lua_raw_variable *variables;
  const hcen_lua_raw_upvalue_name *upvalues;
#endif
#if LUA_VERSION_NUM == 502 || LUA_VERSION_NUM == 503
  const void *last_closure;
#endif
  const void *source;
#if LUA_VERSION_NUM < 503
  HCEN_LUA_CODE_COUNTS;
  int first_line, last_line;
#endif
  const void *gray_link;
#if LUA_VERSION_NUM < 503
  uint8_t shape[4];
#endif
} hcen_lua_raw_code;

/* JUMP, FOR and FOR_IN are what each branch or loop has one of. */
enum {
#if LUA_VERSION_NUM == 501
  HCEN_LUA_NEW_TABLE = 10,
  HCEN_LUA_NEW_CLOSURE = 36,
  HCEN_LUA_JUMP = 22,
  HCEN_LUA_FOR = 32,
#elif LUA_VERSION_NUM == 502
  HCEN_LUA_NEW_CLOSURE = 37,
  HCEN_LUA_JUMP = 23,
  HCEN_LUA_FOR = 33,
#elif LUA_VERSION_NUM == 503
  HCEN_LUA_NEW_CLOSURE = 44,
  HCEN_LUA_JUMP = 30,
  HCEN_LUA_FOR = 40,
#else
  HCEN_LUA_NEW_TABLE = 19,
  HCEN_LUA_NEW_CLOSURE = 79,
  HCEN_LUA_JUMP = 56,
  HCEN_LUA_FOR = 74,
#endif
  HCEN_LUA_FOR_IN = LUA_VERSION_NUM == 504 ? 75 : HCEN_LUA_JUMP,
  HCEN_LUA_OPERATION_BITS = LUA_VERSION_NUM == 504 ? 7 : 6
};

/* Of the instruction before `next`; negative if that is not in the code. */
static inline int hcen_lua_position_before(const hcen_lua_raw_code *code,
                                           const uint32_t *next) {
  size_t done =
      ((uintptr_t)next - (uintptr_t)code->instructions) / sizeof *next;
  if (done > (size_t)code->instruction_count) return -1;
  return done ? (int)done - 1 : 0;
}

static inline uint32_t hcen_lua_operation(uint32_t instruction) {
  return instruction & ((1u << HCEN_LUA_OPERATION_BITS) - 1);
}

/* What the instruction makes a closure of, or NULL. */
static inline const hcen_lua_raw_code *hcen_lua_closed_over(
    const hcen_lua_raw_code *code, uint32_t instruction) {
  int index = (int)(instruction >> (LUA_VERSION_NUM == 504 ? 15 : 14));
  return hcen_lua_operation(instruction) == HCEN_LUA_NEW_CLOSURE &&
                 index < code->inner_count
             ? code->inner[index]
             : NULL;
}

#endif
