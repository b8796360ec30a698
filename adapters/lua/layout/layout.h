/* Reads Lua's objects where they lie. This folder alone knows which Lua it is.
 *
 * Lua's API tells no sizes, hides compiled code, and may be used only at a hook
 * or in a C function. Reading in place gives exact sizes, changes nothing, and
 * works inside the allocator and in a snapshot. The price is a dependence on
 * private layouts, so hcen_lua_check_layout tries each against the Lua that is
 * running, and finds by experiment those that differ between its releases.
 *
 * An object is the address of its header. */
#ifndef HCEN_LUA_LAYOUT_H
#define HCEN_LUA_LAYOUT_H

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct hcen_lua_value hcen_lua_value;
typedef struct hcen_lua_entry hcen_lua_entry; /* A key and its value. */

typedef enum hcen_lua_kind {
  HCEN_LUA_STRING,
  HCEN_LUA_TABLE,
  HCEN_LUA_FUNCTION,
  HCEN_LUA_USERDATA,
  HCEN_LUA_THREAD,
  HCEN_LUA_CODE, /* What all closures of one function share. */
  HCEN_LUA_CDATA,
  HCEN_LUA_KINDS
} hcen_lua_kind;

typedef struct hcen_lua_string {
  const char *text;
  size_t length;
  size_t bytes; /* With its place in the table of strings, if it has one. */
  bool is_interned;
} hcen_lua_string;

typedef struct hcen_lua_table {
  const hcen_lua_value *array;
  size_t array_size;
  const hcen_lua_entry *entries;
  size_t entry_count;
  const void *metatable;
  size_t bytes;
} hcen_lua_table;

typedef struct hcen_lua_function {
  const void *code; /* NULL for a C function. */
  const void *environment;
  unsigned upvalue_count;
  size_t bytes; /* Without the cells of its upvalues, which may be shared. */
} hcen_lua_function;

typedef struct hcen_lua_userdata {
  const void *metatable;
  unsigned value_count;
  size_t bytes;
} hcen_lua_userdata;

typedef struct hcen_lua_code {
  const void *source; /* A string, or NULL. */
  int line;           /* Zero for a main chunk. */
  size_t bytes;
  const void *instructions; /* Their block. */
} hcen_lua_code;

typedef struct hcen_lua_thread {
  const hcen_lua_value *stack;
  const hcen_lua_value *top;
  const void *globals; /* Its own, or NULL. */
  size_t bytes;
  const void *block;
} hcen_lua_thread;

typedef struct hcen_lua_frame {
  const lua_State *thread;
  const void *call;    /* The runtime's record of it. */
  const void *callee;  /* That of the next frame in, or NULL. */
  const void *closure; /* NULL for a C function that is no object. */
  const void *code;    /* NULL for a C function. */
  uintptr_t c_function;
  int position; /* Of the instruction that runs; negative if unknown. */
  const hcen_lua_value *start;     /* The function's own slot. */
  const hcen_lua_value *variables; /* The first of them. */
  const hcen_lua_value *end;
} hcen_lua_frame;

typedef struct hcen_lua_variable {
  const char *name;
  int position; /* Of the first instruction that sees it. */
  int end_position;
} hcen_lua_variable;

enum {
  HCEN_LUA_MOST_VARIABLES = 256,
  HCEN_LUA_MOST_TYPES = 14,
  HCEN_LUA_C_WORDS = 64
};

/* The sizes by which the allocator knows some objects; zero if it cannot. */
extern struct hcen_lua_sizes {
  size_t thread;
  size_t code;
} hcen_lua_sizes;

/* The inline half: for values, entries, strings, tables and functions. */
#ifdef LUA_JITLIBNAME
#include "adapters/lua/layout/luajit.h"
#else
#include "adapters/lua/layout/stock.h"
#endif

/* Nothing else here may be called unless this has given NULL. Otherwise it says
 * what is not as expected. */
const char *hcen_lua_check_layout(void);

/* In a module that was built for Lua 5.1 and is loaded by LuaJIT: the loader of
 * the one that was built for that. Otherwise NULL. */
lua_CFunction hcen_lua_find_twin(lua_State *L);

/* Lua's name and version, for the note "runtime". */
const char *hcen_lua_runtime(void);

/* Calls `function` with a light userdata, and raises no error. A status other
 * than zero leaves the error on the stack. */
static inline int hcen_lua_call_protected(lua_State *L, lua_CFunction function,
                                          void *argument) {
#if LUA_VERSION_NUM == 501
  return lua_cpcall(L, function, argument);
#else
  lua_pushcfunction(L, function);
  lua_pushlightuserdata(L, argument);
  return lua_pcall(L, 1, 0, 0);
#endif
}

/* ---- Objects ---- */

hcen_lua_userdata hcen_lua_read_userdata(const void *userdata);
const void *hcen_lua_user_value(const void *userdata, unsigned index);
size_t hcen_lua_cdata_bytes(const lua_State *main, const void *cdata);
hcen_lua_thread hcen_lua_read_thread(const lua_State *thread);

/* ---- Compiled code ---- */

hcen_lua_code hcen_lua_read_code(const void *code);

/* Gives each object that the code holds: its source, constants, inner functions
 * and, where those are objects, the names of its variables. */
void hcen_lua_each_part(const void *code,
                        void (*take)(void *context, const void *object),
                        void *context);

/* Whether it has a branch or a loop, as a file of data has not. */
bool hcen_lua_has_jumps(const void *code);

/* Each gives zero or NULL for stripped code. A closure is made on its first
 * line, where Lua says its last. */
int hcen_lua_line_at(const void *code, int position);
const char *hcen_lua_upvalue_name(const void *code, unsigned index);

/* Lists the variables that are in scope, in the order of their slots. With a
 * negative `position` it lists any, in scope or not. */
size_t hcen_lua_list_variables(
    const void *code, int position,
    hcen_lua_variable variables[HCEN_LUA_MOST_VARIABLES]);

/* ---- Stacks ---- */

/* Each returns false when there is no such frame. */
bool hcen_lua_innermost_frame(const lua_State *thread, hcen_lua_frame *frame);
bool hcen_lua_outer_frame(hcen_lua_frame *frame);

/* What Lua has asked of its allocator. */
typedef struct hcen_lua_request {
  /* The top of the C stack, with the registers that the callers count on.
   * HCEN_LUA_C_WORDS of it reach back into the interpreter's own frame. */
  const uintptr_t *c_stack;
  size_t bytes;
  size_t growth;  /* Less, if the block is there already. */
  bool is_string; /* From Lua 5.2 on, which says so. */
} hcen_lua_request;

/* It crosses the frames of other functions. */
static inline __attribute__((no_sanitize("address"))) uintptr_t hcen_lua_c_word(
    const hcen_lua_request *request, size_t index) {
  return request->c_stack[index];
}

/* Inside the allocator: puts right the position of the running frame, which Lua
 * does not always store before it allocates. */
void hcen_lua_find_position(hcen_lua_frame *frame,
                            const hcen_lua_request *request);

/* The same, for the line to blame. In a trace of LuaJIT's it may change the
 * frame's `code` too. Returns whether the position is exact. */
bool hcen_lua_locate_allocation(hcen_lua_frame *frame,
                                const hcen_lua_request *request);

/* Inside the allocator: gives the new objects that a trace of LuaJIT's holds in
 * registers, and has not yet put in their variables. */
void hcen_lua_each_in_registers(const lua_State *main,
                                const hcen_lua_request *request,
                                void (*take)(void *context, const void *object),
                                void *context);

/* The name by which its caller called the frame's function, or NULL. */
const char *hcen_lua_name_of_call(const hcen_lua_frame *frame);

/* Whether it is running, or waits for a coroutine that it has resumed. It reads
 * only the thread's own block, so a signal handler may ask. */
bool hcen_lua_is_active(const lua_State *thread);

/* ---- The state as a whole ---- */

const lua_State *hcen_lua_main_thread(const lua_State *thread);

/* NULL where Lua does not keep track. */
const lua_State *hcen_lua_current_thread(const lua_State *main);

/* The thread in a block of hcen_lua_sizes.thread bytes, or NULL if that is
 * something else. The block was zeroed when it was made. */
const lua_State *hcen_lua_thread_in(const lua_State *main, const void *block);

/* Those of the basic types; any may be NULL. Returns how many. */
size_t hcen_lua_list_metatables(const lua_State *main,
                                const void *metatables[HCEN_LUA_MOST_TYPES]);

const void *hcen_lua_globals(const lua_State *main);
const void *hcen_lua_registry(const lua_State *main);
size_t hcen_lua_bytes_in_use(const lua_State *main);
size_t hcen_lua_string_table_bytes(const lua_State *main);

/* By the program, and not only while a finalizer runs. */
bool hcen_lua_collector_is_stopped(const lua_State *running);

/* Inside the allocator, before it grows a block: whether objects and stacks are
 * whole. They nearly always are, as Lua may collect or raise an error there. */
bool hcen_lua_can_be_read(const lua_State *main);

#endif
