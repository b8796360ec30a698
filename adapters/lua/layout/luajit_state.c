/* Userdata, threads, traces and the global state in LuaJIT. */
#include "adapters/lua/layout/luajit_making.h"
#include "adapters/lua/layout/probe.h"

#ifdef LUA_JITLIBNAME
#include <luajit.h>
#include <string.h>

typedef struct raw_userdata {
  HCEN_LUA_HEADER;
  const void *environment;
  uint32_t length;
  const void *metatable;
  uint32_t padding;
} raw_userdata;

typedef struct raw_cdata {
  HCEN_LUA_HEADER;
  uint16_t type;
} raw_cdata;

/* It comes before cdata whose size is its own. */
typedef struct raw_extent {
  uint16_t offset, extra;
  uint32_t length;
} raw_extent;

typedef struct raw_c_type {
  uint32_t info, size;
  uint16_t links[2];
  const void *name;
} raw_c_type;

typedef struct raw_state {
  const void *allocator[2];
  size_t total, threshold;
  uint8_t phase[8];
  const void *lists[6];
  size_t estimates[2];
  uint32_t speeds[2];
  const void *segments;
  hcen_lua_raw_string empty_string;
  uint8_t empty_text, hook_mask;
  const void *strings;
  uint32_t string_mask, string_counts[3];
  uint64_t seed;
  volatile int32_t activity; /* A trace's number, or one of those below. */
  const lua_State *main_thread;
  const void *scratch[6];
  hcen_lua_entry no_entry;
  hcen_lua_value registry;
} raw_state;

typedef hcen_lua_raw_thread raw_thread;

/* Where a trace may be left, and where the interpreter then goes on. */
typedef struct raw_exit {
  uint32_t first_slot;
  uint16_t instruction, machine_offset;
  uint8_t sizes[2], slot_count, taken;
} raw_exit;

typedef struct raw_trace {
  HCEN_LUA_HEADER;
  uint16_t exit_count;
  uint32_t unused[2];
  const void *gray_link, *instructions;
  uint32_t counts[2];
  const raw_exit *exits;
  const uint32_t *slots;
  const void *start[2];
  uint32_t first_instruction, machine_bytes;
  uintptr_t machine_code;
  uint32_t loop_offset;
  uint16_t side_counts[2], number, link, root;
} raw_trace;

enum {
  INTERPRETING = ~0,
  IN_C = ~1,
  IN_FINALIZER_BIT = 0x40,
  WHITE_BITS = 3,
  HAS_EXTENT_BIT = 0x80,
  C_TYPE_SHIFT = 28,
  LAST_SIZED_C_TYPE = 5,
  C_ATTRIBUTE = 8,
  /* The slot below a frame's variables: a return address, or else the distance
   * to the outer frame with one of these. */
  FRAME_TYPE_BITS = 3,
  FRAME_TAG_BITS = 7,
  CONTINUATION_FRAME = 2,
  VARARG_FRAME = 3,
  FIRST_HEADER = 89, /* Each function's instructions begin with one. */
  LAST_HEADER = 94,
#ifdef __aarch64__
  MACHINE_UNIT = 4,
  POSITION_IN_C_FRAME = 8,
#else
  MACHINE_UNIT = 1,
  POSITION_IN_C_FRAME = 24,
#endif
  NEWEST_OBJECTS = 256,
  STATE_WORDS = 160,
  COMPILER_WORDS = 300
};

/* OpenResty adds to a thread. */
static size_t thread_bytes;

static const raw_thread *raw_of(const lua_State *thread) {
  return (const void *)thread;
}

static const raw_state *state_of(const lua_State *thread) {
  return raw_of(thread)->state;
}

const char *hcen_lua_runtime(void) { return "LuaJIT 2.1"; }

/* ---- Objects ---- */

hcen_lua_userdata hcen_lua_read_userdata(const void *userdata) {
  const raw_userdata *raw = userdata;
  return (hcen_lua_userdata){raw->metatable, 1, sizeof *raw + raw->length};
}

const void *hcen_lua_user_value(const void *userdata, unsigned index) {
  (void)index;
  return ((const raw_userdata *)userdata)->environment;
}

size_t hcen_lua_cdata_bytes(const lua_State *main, const void *cdata) {
  const raw_cdata *raw = cdata;
  if (raw->marks & HAS_EXTENT_BIT) {
    const raw_extent *extent = (const raw_extent *)cdata - 1;
    return (size_t)extent->length + extent->extra;
  }
  size_t place = hcen_lua_findings.c_types;
  const void *c_types = place ? hcen_lua_word_at(state_of(main), place) : NULL;
  if (!c_types) return sizeof *raw;
  const raw_c_type *types = hcen_lua_word_at(c_types, 0);
  const raw_c_type *type = &types[raw->type];
  while (type->info >> C_TYPE_SHIFT == C_ATTRIBUTE)
    type = &types[(uint16_t)type->info];
  bool is_sized = type->info >> C_TYPE_SHIFT <= LAST_SIZED_C_TYPE;
  return sizeof *raw + (is_sized ? type->size : sizeof(void *));
}

static bool is_in_trace(const lua_State *thread) {
  return state_of(thread)->activity >= 0 &&
         hcen_lua_current_thread(thread) == thread;
}

static const hcen_lua_value *base_of(const lua_State *thread) {
  const hcen_lua_value *traced = hcen_lua_word_at(
      state_of(thread), hcen_lua_findings.current_thread + sizeof(void *));
  return traced && is_in_trace(thread) ? traced : raw_of(thread)->base;
}

/* NULL in the frames that LuaJIT makes up. */
static const hcen_lua_raw_closure *closure_below(const hcen_lua_value *base) {
  return hcen_lua_typed(base - 2, HCEN_LUA_FUNCTION);
}

/* While a Lua function runs, the thread's own `top` is stale. */
static const hcen_lua_value *top_of(const lua_State *thread) {
  const raw_thread *raw = raw_of(thread);
  const hcen_lua_value *base = base_of(thread), *top = raw->top;
  const hcen_lua_raw_closure *closure =
      raw->c_frame && base > raw->stack + 2 ? closure_below(base) : NULL;
  const hcen_lua_raw_code *code =
      closure ? hcen_lua_read_function(closure).code : NULL;
  if (code) top = base + code->frame_size;
  if (top < base) top = base;
  return top < raw->stack + raw->stack_size ? top
                                            : raw->stack + raw->stack_size;
}

hcen_lua_thread hcen_lua_read_thread(const lua_State *thread) {
  const raw_thread *raw = raw_of(thread);
  return (hcen_lua_thread){
      .stack = raw->stack,
      .top = top_of(thread),
      .globals = raw->globals,
      .bytes = thread_bytes + raw->stack_size * sizeof *raw->stack,
      .block = raw};
}

/* ---- Stacks. A frame's `call` is the address of its first variable. ---- */

static int position_of(const hcen_lua_raw_code *code, uintptr_t instruction) {
  size_t position = (instruction - (uintptr_t)(code + 1)) / sizeof(uint32_t);
  return position < code->instruction_count ? (int)position : -1;
}

static const char *c_frame_of(const lua_State *thread) {
  return (const char *)(raw_of(thread)->c_frame &
                        ~(uintptr_t)HCEN_LUA_C_FRAME_BITS);
}

/* The address after the instruction that a frame has reached, or zero. */
static uintptr_t next_instruction(const hcen_lua_frame *frame) {
  const hcen_lua_value *callee = frame->callee;
  if (callee) {
    uint64_t link = callee[-1].bits;
    if (!(link & FRAME_TYPE_BITS)) return link;
    return (link & FRAME_TAG_BITS) == CONTINUATION_FRAME ? callee[-3].bits : 0;
  }
  const char *c_frame = c_frame_of(frame->thread);
  return c_frame ? (uintptr_t)hcen_lua_word_at(c_frame, POSITION_IN_C_FRAME)
                 : 0;
}

static const hcen_lua_value *outer_base(const hcen_lua_value *base) {
  uint64_t link = base[-1].bits;
  if (link & FRAME_TYPE_BITS) return base - link / sizeof *base;
  if (!link) return base;
  uint8_t slot = (uint8_t)(((const uint32_t *)(uintptr_t)link)[-1] >> 8);
  return base - 2 - slot;
}

static bool read_frame(hcen_lua_frame *frame, const hcen_lua_value *base) {
  if (base <= raw_of(frame->thread)->stack + 2 || base - 2 >= frame->start)
    return false;
  const hcen_lua_raw_closure *closure = closure_below(base);
  *frame = (hcen_lua_frame){.thread = frame->thread,
                            .call = base,
                            .callee = frame->call,
                            .closure = closure,
                            .position = -1,
                            .start = base - 2,
                            .variables = base,
                            .end = frame->start};
  /* A function with "..." has a second frame, above its arguments. */
  if ((base[-1].bits & FRAME_TAG_BITS) == VARARG_FRAME) {
    frame->call = outer_base(base);
    frame->start = outer_base(base) - 2;
  }
  if (!closure) return true;
  frame->code = hcen_lua_read_function(closure).code;
  if (frame->code)
    frame->position =
        position_of(frame->code, next_instruction(frame) - sizeof(uint32_t));
  else if (closure->builtin > 1)
    frame->c_function = closure->builtin;
  else
    frame->c_function = (uintptr_t)hcen_lua_word_at(closure, sizeof *closure);
  return true;
}

static const raw_trace *const *traces_of(const lua_State *thread) {
  return hcen_lua_word_at(state_of(thread), hcen_lua_findings.traces);
}

static const raw_trace *running_trace(const lua_State *thread) {
  if (!hcen_lua_findings.traces || !is_in_trace(thread)) return NULL;
  return traces_of(thread)[state_of(thread)->activity];
}

/* A side trace may start in a function that has no frame. */
static int position_of_trace(const hcen_lua_frame *frame) {
  const raw_trace *trace = running_trace(frame->thread);
  if (!trace) return -1;
  if (trace->number == state_of(frame->thread)->activity && trace->root)
    trace = traces_of(frame->thread)[trace->root];
  return trace ? position_of(frame->code, (uintptr_t)trace->start[1]) : -1;
}

bool hcen_lua_innermost_frame(const lua_State *thread, hcen_lua_frame *frame) {
  *frame = (hcen_lua_frame){.thread = thread, .start = top_of(thread)};
  if (!read_frame(frame, base_of(thread))) return false;
  if (frame->code && is_in_trace(thread))
    frame->position = position_of_trace(frame);
  return true;
}

bool hcen_lua_outer_frame(hcen_lua_frame *frame) {
  return read_frame(frame, outer_base(frame->call));
}

/* The instruction from which the interpreter would redo the machine code that
 * called the allocator, or NULL. */
static const uint32_t *last_exit(const raw_trace *trace,
                                 const hcen_lua_request *request) {
  for (size_t i = 0; i < HCEN_LUA_C_WORDS; i++) {
    uintptr_t offset = hcen_lua_c_word(request, i) - trace->machine_code - 1;
    if (offset >= trace->machine_bytes - 1) continue;
    const raw_exit *exit = &trace->exits[trace->exit_count - 1];
    while (exit > trace->exits && exit->machine_offset > offset / MACHINE_UNIT)
      exit--;
    uint64_t place;
    memcpy(&place, &trace->slots[exit->first_slot + exit->slot_count],
           sizeof place);
    return (const uint32_t *)(uintptr_t)(place >> 8);
  }
  return NULL;
}

static void locate_in_trace(hcen_lua_frame *frame, const raw_trace *trace,
                            const hcen_lua_request *request) {
  const uint32_t *instruction = last_exit(trace, request);
  if (!instruction) return;
  const uint32_t *header = instruction;
  while ((uint8_t)*header < FIRST_HEADER) header--;
  if ((uint8_t)*header > LAST_HEADER) return; /* A C function's. */
  const hcen_lua_raw_code *code = (const hcen_lua_raw_code *)header - 1;
  if (code != frame->code) frame->closure = NULL;
  frame->code = code;
  frame->position = (int)(instruction - header);
  hcen_lua_seek_making(frame, request);
}

/* It waits to be swept, and what it refers to may be gone. */
static bool is_condemned(const lua_State *main,
                         const hcen_lua_raw_object *object) {
  return object->marks & ~state_of(main)->phase[0] & WHITE_BITS;
}

void hcen_lua_find_position(hcen_lua_frame *frame,
                            const hcen_lua_request *request) {
  (void)frame, (void)request;
}

void hcen_lua_each_in_registers(const lua_State *main,
                                const hcen_lua_request *request,
                                void (*take)(void *context, const void *object),
                                void *context) {
  if (state_of(main)->activity < 0) return;
  const hcen_lua_raw_object *object = state_of(main)->lists[0];
  for (int age = 0; object && age < NEWEST_OBJECTS;
       age++, object = object->next_object) {
    if (object->tag != HCEN_LUA_TABLE_TAG || is_condemned(main, object))
      continue;
    for (size_t i = 0; i < HCEN_LUA_C_WORDS; i++)
      if (hcen_lua_c_word(request, i) == (uintptr_t)object)
        take(context, object);
  }
}

bool hcen_lua_locate_allocation(hcen_lua_frame *frame,
                                const hcen_lua_request *request) {
  const raw_trace *trace = running_trace(frame->thread);
  if (trace) locate_in_trace(frame, trace, request);
  return !is_in_trace(frame->thread) && (!frame->code || frame->position >= 0);
}

const char *hcen_lua_name_of_call(const hcen_lua_frame *frame) {
  if (!frame->closure || is_in_trace(frame->thread)) return NULL;
  ptrdiff_t slot = frame->variables - 1 - raw_of(frame->thread)->stack;
  if (slot > UINT16_MAX) return NULL;
  lua_Debug record = {.i_ci = (int)slot};
  lua_getinfo((lua_State *)frame->thread, "n", &record);
  return record.name;
}

bool hcen_lua_is_active(const lua_State *thread) {
  return raw_of(thread)->c_frame && raw_of(thread)->status == 0;
}

/* ---- The state as a whole ---- */

const lua_State *hcen_lua_main_thread(const lua_State *thread) {
  return state_of(thread)->main_thread;
}

const lua_State *hcen_lua_current_thread(const lua_State *main) {
  return hcen_lua_word_at(state_of(main), hcen_lua_findings.current_thread);
}

const lua_State *hcen_lua_thread_in(const lua_State *main, const void *block) {
  (void)main, (void)block;
  return NULL; /* LuaJIT knows which thread runs, so none is looked for. */
}

size_t hcen_lua_list_metatables(const lua_State *main,
                                const void *metatables[HCEN_LUA_MOST_TYPES]) {
  memcpy(metatables,
         (const char *)state_of(main) + hcen_lua_findings.metatables,
         HCEN_LUA_MOST_TYPES * sizeof *metatables);
  return HCEN_LUA_MOST_TYPES;
}

const void *hcen_lua_globals(const lua_State *main) {
  return raw_of(main)->globals;
}

const void *hcen_lua_registry(const lua_State *main) {
  return hcen_lua_object_in(&state_of(main)->registry);
}

size_t hcen_lua_bytes_in_use(const lua_State *main) {
  return state_of(main)->total;
}

size_t hcen_lua_string_table_bytes(const lua_State *main) {
  return (state_of(main)->string_mask + (size_t)1) * sizeof(void *);
}

bool hcen_lua_collector_is_stopped(const lua_State *running) {
  return !(state_of(running)->hook_mask & IN_FINALIZER_BIT) &&
         state_of(running)->threshold >> HCEN_LUA_ADDRESS_BITS;
}

/* Not while it collects, compiles a trace, or rebuilds a stack to leave one. */
bool hcen_lua_can_be_read(const lua_State *main) {
  int32_t activity = state_of(main)->activity;
  return activity >= 0 || activity == INTERPRETING || activity == IN_C;
}

/* ---- Experiments ---- */

static size_t find_in_state(const lua_State *L, const void *wanted) {
  return hcen_lua_find_word(state_of(L), sizeof(raw_state),
                            STATE_WORDS * sizeof(void *), wanted);
}

static int find_current_thread(lua_State *L) {
  hcen_lua_findings.current_thread = find_in_state(L, L);
  return 0;
}

/* The first word from `first` on that points at one of the probe's blocks. */
static size_t find_block(const lua_State *L, const hcen_lua_probe *probe,
                         size_t first, size_t words) {
  for (size_t at = first; words--; at += sizeof(void *))
    if (hcen_lua_probed_size(probe, hcen_lua_word_at(state_of(L), at)))
      return at;
  return 0;
}

/* LuaJIT may have been built without either. */
static void find_c_types(lua_State *L, hcen_lua_probe *probe) {
  probe->count = 0;
  if (luaL_dostring(L, "require 'ffi'") == 0)
    hcen_lua_findings.c_types =
        find_block(L, probe, hcen_lua_findings.current_thread, 4);
}

static void find_traces(lua_State *L, hcen_lua_probe *probe) {
  if (luaL_loadstring(L, "for _ = 1, 200 do end") != 0) return;
  probe->count = 0;
  lua_call(L, 0, 0);
  for (size_t at = hcen_lua_findings.metatables;
       at < COMPILER_WORDS * sizeof(void *); at += sizeof(void *)) {
    const raw_trace *const *traces = hcen_lua_word_at(state_of(L), at);
    if (hcen_lua_probed_size(probe, traces) >= 2 * sizeof *traces &&
        hcen_lua_probed_size(probe, traces[1]) >= sizeof **traces &&
        traces[1]->tag == HCEN_LUA_TRACE_TAG)
      hcen_lua_findings.traces = at;
  }
}

/* Those whose operands are followed as constants. */
static bool instructions_agree(lua_State *L) {
  static const uint8_t expected[] = {HCEN_LUA_COPY_TABLE, HCEN_LUA_GET_GLOBAL,
                                     HCEN_LUA_GET_FIELD, HCEN_LUA_NEW_CLOSURE};
  if (luaL_loadstring(L, "return {x = 1}, y.z, function() end") != 0)
    return false;
  const hcen_lua_raw_closure *chunk = lua_topointer(L, -1);
  for (size_t i = 0; i < sizeof expected; i++)
    if ((uint8_t)chunk->instructions[1 + i] != expected[i]) return false;
  return true;
}

const char *hcen_lua_probe_state(lua_State *L, hcen_lua_probe *probe) {
  probe->count = 0;
  lua_State *thread = lua_newthread(L);
  thread_bytes = hcen_lua_probed_size(probe, thread);
  if (thread_bytes < sizeof(raw_thread) ||
      (uintptr_t)state_of(L) != (uintptr_t)L + thread_bytes ||
      !hcen_lua_probed_size(probe, raw_of(thread)->stack))
    return "threads";
  if (state_of(L)->main_thread != L) return "global state";
  lua_pushcfunction(thread, find_current_thread);
  lua_resume(thread, 0);
  lua_pushliteral(L, "");
  size_t of_strings =
      lua_getmetatable(L, -1) ? find_in_state(L, lua_topointer(L, -1)) : 0;
  if (!of_strings || !hcen_lua_findings.current_thread) return "global state";
  hcen_lua_findings.metatables =
      of_strings - HCEN_LUA_STRING_TAG * sizeof(void *);
  if (!instructions_agree(L)) return "instructions";
  find_c_types(L, probe);
  find_traces(L, probe);
  return NULL;
}

#endif
