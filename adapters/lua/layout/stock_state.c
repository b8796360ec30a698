/* Userdata, threads and the global state in Lua 5.1 to 5.4. */
#include "adapters/lua/layout/probe.h"

#ifndef LUA_JITLIBNAME
#include "adapters/lua/layout/stock_code.h"

typedef struct raw_userdata {
  HCEN_LUA_HEADER;
#if LUA_VERSION_NUM == 504
  unsigned short value_count;
  size_t length;
  const void *metatable;
  const void *gray_link; /* Only if it has values, which follow. */
#elif LUA_VERSION_NUM == 503
  uint8_t value_tag;
  const void *metatable;
  size_t length;
  hcen_lua_payload value;
#else
  const void *metatable;
  const void *environment;
  size_t length;
#endif
} raw_userdata;

typedef struct raw_call {
#if LUA_VERSION_NUM == 501
  const hcen_lua_value *base, *function, *limit;
  const uint32_t *next_instruction;
  int counts[2];
#else
  const hcen_lua_value *function, *limit;
  const struct raw_call *outer, *inner;
#if LUA_VERSION_NUM == 502
  short status[2];
  ptrdiff_t extra;
#endif
#if LUA_VERSION_NUM < 504
  const hcen_lua_value *base;
#endif
  const uint32_t *next_instruction;
  const void *rest[LUA_VERSION_NUM == 502 ? 2 : 3];
#endif
} raw_call;

typedef struct raw_strings {
  const void *buckets;
  int count;
  int size;
} raw_strings;

typedef struct raw_state {
#if LUA_VERSION_NUM == 501
  raw_strings strings;
  const void *allocator[2];
  uint8_t phase[2];
  int swept;
  const void *lists[6], *buffer[3];
  size_t threshold, total, estimates[2];
  int speeds[2];
  const void *panic;
  hcen_lua_value registry;
#else
  const void *allocator[2];
  ptrdiff_t total, debt, estimates[2];
  raw_strings strings;
  hcen_lua_value registry;
#if LUA_VERSION_NUM == 504
  hcen_lua_value nil;
#endif
  unsigned seed;
  uint8_t phase[3];
  uint8_t may_not_collect; /* From 5.4.3. */
#endif
} raw_state;

typedef struct raw_thread {
  HCEN_LUA_HEADER;
#if LUA_VERSION_NUM == 503
  unsigned short call_count;
#endif
  uint8_t status;
#if LUA_VERSION_NUM == 504
  uint8_t allows_hook;
#endif
  const hcen_lua_value *top;
#if LUA_VERSION_NUM == 501
  const hcen_lua_value *base;
#endif
  const raw_state *state;
  const raw_call *call;
#if LUA_VERSION_NUM == 501
  const uint32_t *next_instruction;
  const void *stack[2];
  const raw_call *last_call, *first_call;
  int stack_size, call_capacity;
  int hook_counts[4];
  const void *hook;
  hcen_lua_value globals;
#elif LUA_VERSION_NUM == 502
  const void *stack[3];
  int counts[2];
  uint8_t hook_mask, allows_hook;
#elif LUA_VERSION_NUM == 503
  const void *stack[3], *links[4];
  raw_call first_call;
  const void *handlers[2];
  int counts[5];
  uint8_t allows_hook;
#endif
} raw_thread;

enum {
  SPARE_SLOTS = LUA_VERSION_NUM == 501 ? 6 : 5,
  TYPE_COUNT = LUA_TTHREAD + 1
};

static size_t main_thread_in_state;

static const raw_thread *raw_of(const lua_State *thread) {
  return (const void *)thread;
}

const char *hcen_lua_runtime(void) { return LUA_VERSION; }

/* ---- Objects ---- */

hcen_lua_userdata hcen_lua_read_userdata(const void *userdata) {
  const raw_userdata *raw = userdata;
  hcen_lua_userdata read = {raw->metatable, 1, sizeof *raw + raw->length};
#if LUA_VERSION_NUM == 504
  read.value_count = raw->value_count;
  read.bytes += raw->value_count * sizeof(hcen_lua_value);
  if (!raw->value_count) read.bytes -= sizeof raw->gray_link;
#endif
  return read;
}

const void *hcen_lua_user_value(const void *userdata, unsigned index) {
  const raw_userdata *raw = userdata;
  (void)index;
#if LUA_VERSION_NUM == 504
  return hcen_lua_object_in((const hcen_lua_value *)(raw + 1) + index);
#elif LUA_VERSION_NUM == 503
  return hcen_lua_is_object_tag(raw->value_tag) ? raw->value.object : NULL;
#else
  return raw->environment;
#endif
}

size_t hcen_lua_cdata_bytes(const lua_State *main, const void *cdata) {
  (void)main, (void)cdata;
  return 0; /* Only LuaJIT has any. */
}

static size_t count_calls(const raw_thread *raw) {
#if LUA_VERSION_NUM == 501
  return (size_t)raw->call_capacity;
#else
  size_t count = 0; /* The first is inside the thread. */
  for (const raw_call *call = raw->call; call->outer; call = call->outer)
    count++;
  for (const raw_call *call = raw->call->inner; call; call = call->inner)
    count++;
  return count;
#endif
}

hcen_lua_thread hcen_lua_read_thread(const lua_State *thread) {
  const raw_thread *raw = raw_of(thread);
  size_t place = hcen_lua_findings.stack_in_thread;
  hcen_lua_thread read = {
      .bytes = hcen_lua_sizes.thread,
      .block = (const char *)thread - hcen_lua_findings.thread_in_block};
  if (!raw->call) return read; /* It is being made. */
  read.stack = hcen_lua_word_at(raw, place);
  read.top = raw->top;
  const hcen_lua_value *last = hcen_lua_word_at(raw, place - sizeof(void *));
  read.bytes += (size_t)(last - read.stack + SPARE_SLOTS) * sizeof *last +
                count_calls(raw) * sizeof(raw_call);
#if LUA_VERSION_NUM == 501
  read.globals = hcen_lua_object_in(&raw->globals);
#endif
  return read;
}

/* ---- Stacks ---- */

static void read_function_slot(hcen_lua_frame *frame, const raw_call *call) {
  const hcen_lua_raw_closure *closure =
      hcen_lua_typed(call->function, HCEN_LUA_FUNCTION);
  frame->c_function = (uintptr_t)closure;
  if (!closure || !hcen_lua_object_in(call->function)) return;
  frame->closure = closure;
  frame->c_function = (uintptr_t)closure->body;
  if (hcen_lua_is_c_closure(closure)) return;
  frame->code = closure->body;
  const uint32_t *next = call->next_instruction;
#if LUA_VERSION_NUM == 501
  if (!frame->callee) next = raw_of(frame->thread)->next_instruction;
#endif
#if LUA_VERSION_NUM < 504
  frame->variables = call->base;
#endif
  frame->position = hcen_lua_position_before(frame->code, next);
}

static bool read_frame(hcen_lua_frame *frame, const raw_call *call) {
  const raw_thread *thread = raw_of(frame->thread);
#if LUA_VERSION_NUM == 501
  if (call == thread->first_call) return false;
#else
  if (!call || !call->outer) return false;
#endif
  *frame = (hcen_lua_frame){.thread = frame->thread,
                            .call = call,
                            .callee = frame->call,
                            .position = -1,
                            .start = call->function,
                            .variables = call->function + 1,
                            .end = frame->start};
  /* In these two, a yield moves the frame's start to the values that it gives.
   */
  bool has_moved = (LUA_VERSION_NUM == 502 || LUA_VERSION_NUM == 503) &&
                   thread->status == LUA_YIELD && !frame->callee;
  if (!has_moved) read_function_slot(frame, call);
  return true;
}

bool hcen_lua_innermost_frame(const lua_State *thread, hcen_lua_frame *frame) {
  *frame = (hcen_lua_frame){.thread = thread, .start = raw_of(thread)->top};
  return read_frame(frame, raw_of(thread)->call);
}

bool hcen_lua_outer_frame(hcen_lua_frame *frame) {
  const raw_call *call = frame->call;
#if LUA_VERSION_NUM == 501
  return read_frame(frame, call - 1);
#else
  return read_frame(frame, call->outer);
#endif
}

const char *hcen_lua_name_of_call(const hcen_lua_frame *frame) {
  lua_Debug record = {0};
#if LUA_VERSION_NUM == 501
  record.i_ci =
      (int)((const raw_call *)frame->call - raw_of(frame->thread)->first_call);
#else
  record.i_ci = (void *)frame->call;
#endif
  lua_getinfo((lua_State *)frame->thread, "n", &record);
  return record.name;
}

bool hcen_lua_is_active(const lua_State *thread) {
  const raw_thread *raw = raw_of(thread);
  if (raw->status != 0 || !raw->call) return false;
#if LUA_VERSION_NUM == 501
  return raw->call != raw->first_call;
#else
  return (uintptr_t)raw->call - (uintptr_t)raw >=
         hcen_lua_sizes.thread - hcen_lua_findings.thread_in_block;
#endif
}

/* ---- The state as a whole ---- */

const lua_State *hcen_lua_main_thread(const lua_State *thread) {
  return hcen_lua_word_at(raw_of(thread)->state, main_thread_in_state);
}

const lua_State *hcen_lua_current_thread(const lua_State *main) {
  (void)main;
  return NULL;
}

const lua_State *hcen_lua_thread_in(const lua_State *main, const void *block) {
  const raw_thread *raw =
      (const void *)((const char *)block + hcen_lua_findings.thread_in_block);
  bool is_thread = raw->tag == LUA_TTHREAD && raw->state == raw_of(main)->state;
  return is_thread ? (const lua_State *)raw : NULL;
}

size_t hcen_lua_list_metatables(const lua_State *main,
                                const void *metatables[HCEN_LUA_MOST_TYPES]) {
  for (size_t type = 0; type < TYPE_COUNT; type++)
    metatables[type] = hcen_lua_word_at(
        raw_of(main)->state,
        hcen_lua_findings.metatables_in_state + type * sizeof(void *));
  return TYPE_COUNT;
}

const void *hcen_lua_registry(const lua_State *main) {
  return hcen_lua_object_in(&raw_of(main)->state->registry);
}

const void *hcen_lua_globals(const lua_State *main) {
#if LUA_VERSION_NUM == 501
  return hcen_lua_object_in(&raw_of(main)->globals);
#else
  hcen_lua_table registry = hcen_lua_read_table(hcen_lua_registry(main));
  if (registry.array_size < LUA_RIDX_GLOBALS) return NULL;
  return hcen_lua_typed(&registry.array[LUA_RIDX_GLOBALS - 1], HCEN_LUA_TABLE);
#endif
}

size_t hcen_lua_bytes_in_use(const lua_State *main) {
  const raw_state *state = raw_of(main)->state;
#if LUA_VERSION_NUM == 501
  return state->total;
#else
  return (size_t)state->total + (size_t)state->debt;
#endif
}

size_t hcen_lua_string_table_bytes(const lua_State *main) {
  return (size_t)raw_of(main)->state->strings.size * sizeof(void *);
}

bool hcen_lua_collector_is_stopped(const lua_State *running) {
#if LUA_VERSION_NUM == 501
  return raw_of(running)->state->threshold > SIZE_MAX / 2;
#else
  return raw_of(running)->allows_hook &&
         lua_gc((lua_State *)running, LUA_GCISRUNNING, 0) == 0;
#endif
}

bool hcen_lua_can_be_read(const lua_State *main) {
#if LUA_VERSION_NUM == 504
  /* From 5.4.6 a stack's pointers are offsets while it moves. Before 5.4.3 this
   * byte is a percentage, 20 by default. */
  return raw_of(main)->state->may_not_collect != 1;
#else
  (void)main;
  return true;
#endif
}

/* ---- Experiments ---- */

static bool find_stack(lua_State *L, hcen_lua_probe *probe) {
  probe->count = 0;
  const lua_State *thread = lua_newthread(L);
  const raw_thread *raw = raw_of(thread);
  hcen_lua_sizes.thread = probe->sizes[0];
  hcen_lua_findings.thread_in_block =
      (uintptr_t)thread - (uintptr_t)probe->blocks[0];
  /* Its stack is the last block, and has one slot in use. */
  const hcen_lua_value *stack = probe->blocks[probe->count - 1];
  hcen_lua_findings.stack_in_thread =
      hcen_lua_find_word(raw, sizeof(void *), 12 * sizeof(void *), stack);
  return hcen_lua_findings.stack_in_thread && raw->top == stack + 1 &&
         raw->state == raw_of(L)->state &&
         (LUA_VERSION_NUM == 501
              ? hcen_lua_probed_size(probe, raw->call) > 0
              : (uintptr_t)raw->call - (uintptr_t)raw < probe->sizes[0]);
}

static bool find_roots(lua_State *L) {
  /* The global state shares a block with the main thread, and follows it. */
  const void *state = raw_of(L)->state;
  if ((uintptr_t)state - (uintptr_t)L > hcen_lua_sizes.thread) return false;
  size_t limit = 80 * sizeof(void *);
  lua_pushliteral(L, "");
  if (!lua_getmetatable(L, -1)) return false;
  size_t of_strings =
      hcen_lua_find_word(state, sizeof(raw_state), limit, lua_topointer(L, -1));
  if (!of_strings) return false;
  hcen_lua_findings.metatables_in_state =
      of_strings - LUA_TSTRING * sizeof(void *);
  /* The collector's lists, which come first, may hold the main thread too. */
  for (size_t at = sizeof(raw_state);
       (at = hcen_lua_find_word(state, at, of_strings, L));
       at += sizeof(void *))
    main_thread_in_state = at;
  return main_thread_in_state != 0;
}

const char *hcen_lua_probe_state(lua_State *L, hcen_lua_probe *probe) {
  hcen_lua_sizes.code = sizeof(hcen_lua_raw_code);
  lua_newtable(L);
  const hcen_lua_raw_table *empty = lua_topointer(L, -1);
  hcen_lua_findings.tables_are_early = !empty->entries;
  hcen_lua_findings.no_entries = hcen_lua_read_table(empty).entries;
  hcen_lua_findings.rounding_is_marked =
      empty->flags & HCEN_LUA_ROUNDED_ARRAY_BIT;
  if (!find_stack(L, probe)) return "threads";
  return find_roots(L) ? NULL : "global state";
}

#endif
