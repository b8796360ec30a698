/* The objects of LuaJIT 2.1 with 64-bit references, which is its default on
 * x86-64 and ARM64. Include layout.h instead. */
#ifndef HCEN_LUA_LUAJIT_H
#define HCEN_LUA_LUAJIT_H

#define HCEN_LUA_HEADER    \
  const void *next_object; \
  uint8_t marks;           \
  uint8_t tag

/* A value holds the complement of its tag above a 47-bit address. */
enum {
  HCEN_LUA_STRING_TAG = 4,
  HCEN_LUA_THREAD_TAG = 6,
  HCEN_LUA_CODE_TAG = 7,
  HCEN_LUA_FUNCTION_TAG = 8,
  HCEN_LUA_TRACE_TAG = 9,
  HCEN_LUA_CDATA_TAG = 10,
  HCEN_LUA_TABLE_TAG = 11,
  HCEN_LUA_USERDATA_TAG = 12,
  HCEN_LUA_ADDRESS_BITS = 47,
  HCEN_LUA_MOST_INNER_SLOTS = 16
};

enum {
  HCEN_LUA_HAS_EPHEMERONS = false,
  HCEN_LUA_EXITS_WITH_BOOLEAN = true,
  HCEN_LUA_HAS_TRACES = true,
  HCEN_LUA_LISTS_THREADS = false,
  HCEN_LUA_C_FRAME_BITS = 3,
#ifdef __aarch64__
  HCEN_LUA_RESULTS_IN_C_FRAME = 40
#else
  HCEN_LUA_RESULTS_IN_C_FRAME = 8
#endif
};

enum {
  HCEN_LUA_NEW_CLOSURE = 51,
  HCEN_LUA_COPY_TABLE = 53,
  HCEN_LUA_GET_GLOBAL = 54,
  HCEN_LUA_GET_FIELD = 57
};

struct hcen_lua_value {
  uint64_t bits;
};

struct hcen_lua_entry {
  hcen_lua_value value;
  hcen_lua_value key;
  const void *next;
};

typedef struct hcen_lua_raw_object {
  HCEN_LUA_HEADER;
} hcen_lua_raw_object;

typedef struct hcen_lua_raw_string {
  HCEN_LUA_HEADER;
  uint32_t id;
  uint32_t hash;
  uint32_t length;
} hcen_lua_raw_string;

typedef struct hcen_lua_raw_table {
  HCEN_LUA_HEADER;
  uint8_t flags;
  int8_t inner_slots; /* Negative once the array has moved out of them. */
  const hcen_lua_value *array;
  const void *gray_link;
  const void *metatable;
  const hcen_lua_entry *entries;
  uint32_t array_size;
  uint32_t entry_mask;
  const void *last_free;
} hcen_lua_raw_table;

typedef struct hcen_lua_raw_upvalue {
  HCEN_LUA_HEADER;
  const void *links[2];
  const hcen_lua_value *value;
  uint32_t hash;
} hcen_lua_raw_upvalue;

/* There follow a C function and its values, or else the cells. */
typedef struct hcen_lua_raw_closure {
  HCEN_LUA_HEADER;
  uint8_t builtin; /* Zero for Lua, one for C, or a built-in's number. */
  uint8_t upvalue_count;
  const void *environment;
  const void *gray_link;
  const uint32_t *instructions;
} hcen_lua_raw_closure;

/* Its instructions follow. */
typedef struct hcen_lua_raw_code {
  HCEN_LUA_HEADER;
  uint8_t parameter_count;
  uint8_t frame_size;
  uint32_t instruction_count;
  uint32_t unused;
  const void *gray_link;
  const void *const *constants; /* The objects lie before this address. */
  const void *upvalues;
  uint32_t object_count;
  uint32_t number_count;
  uint32_t bytes;
  uint8_t upvalue_count;
  const void *source;
  int32_t first_line;
  int32_t line_count;
  const void *lines;
  const char *upvalue_names;
  const char *variables;
} hcen_lua_raw_code;

typedef struct hcen_lua_raw_thread {
  HCEN_LUA_HEADER;
  uint8_t builtin, status;
  const void *state;
  const void *gray_link;
  const hcen_lua_value *base, *top, *last, *stack;
  const void *open_upvalues;
  const void *globals;
  uintptr_t c_frame;
  uint32_t stack_size;
} hcen_lua_raw_thread;

/* What hcen_lua_check_layout finds out: offsets in the global state. */
extern struct hcen_lua_findings {
  size_t current_thread; /* The base of a trace's frame comes next. */
  size_t c_types;
  size_t metatables;
  size_t traces;
} hcen_lua_findings;

enum { HCEN_LUA_CELL_BYTES = sizeof(hcen_lua_raw_upvalue) };

static inline uint32_t hcen_lua_tag_in(const hcen_lua_value *value) {
  return (uint32_t)(~value->bits >> HCEN_LUA_ADDRESS_BITS);
}

static inline const void *hcen_lua_address_in(const hcen_lua_value *value) {
  return (
      const void *)(uintptr_t)(value->bits &
                               ((UINT64_C(1) << HCEN_LUA_ADDRESS_BITS) - 1));
}

static inline hcen_lua_kind hcen_lua_kind_of_tag(uint32_t tag) {
  static const uint8_t kinds[] = {
      HCEN_LUA_STRING, HCEN_LUA_KINDS,    HCEN_LUA_THREAD,
      HCEN_LUA_CODE,   HCEN_LUA_FUNCTION, HCEN_LUA_KINDS,
      HCEN_LUA_CDATA,  HCEN_LUA_TABLE,    HCEN_LUA_USERDATA};
  tag -= HCEN_LUA_STRING_TAG;
  return tag < sizeof kinds ? kinds[tag] : HCEN_LUA_KINDS;
}

static inline hcen_lua_kind hcen_lua_kind_of(const void *object) {
  return hcen_lua_kind_of_tag(((const hcen_lua_raw_object *)object)->tag);
}

/* ---- Values and entries. What is no object gives NULL. ---- */

static inline bool hcen_lua_is_nil(const hcen_lua_value *value) {
  return value->bits == UINT64_MAX;
}

static inline const void *hcen_lua_object_in(const hcen_lua_value *value) {
  return hcen_lua_kind_of_tag(hcen_lua_tag_in(value)) != HCEN_LUA_KINDS
             ? hcen_lua_address_in(value)
             : NULL;
}

static inline const void *hcen_lua_typed(const hcen_lua_value *value,
                                         hcen_lua_kind kind) {
  return hcen_lua_kind_of_tag(hcen_lua_tag_in(value)) == kind
             ? hcen_lua_address_in(value)
             : NULL;
}

static inline const hcen_lua_value *hcen_lua_value_of(
    const hcen_lua_entry *entry) {
  return &entry->value;
}

/* The key of an entry whose value is nil may have been freed. */
static inline const void *hcen_lua_key_of(const hcen_lua_entry *entry) {
  return hcen_lua_object_in(&entry->key);
}

static inline bool hcen_lua_has_string_key(const hcen_lua_entry *entry) {
  return hcen_lua_tag_in(&entry->key) == HCEN_LUA_STRING_TAG;
}

/* ---- Objects ---- */

static inline hcen_lua_string hcen_lua_read_string(const void *object) {
  const hcen_lua_raw_string *raw = object;
  size_t padded = (raw->length + (size_t)4) & ~(size_t)3;
  return (hcen_lua_string){(const char *)(raw + 1), raw->length,
                           sizeof *raw + padded + sizeof(void *), true};
}

static inline hcen_lua_table hcen_lua_read_table(const void *object) {
  const hcen_lua_raw_table *raw = object;
  size_t entries = raw->entry_mask ? raw->entry_mask + (size_t)1 : 0;
  size_t slots = (size_t)(raw->inner_slots & INT8_MAX) +
                 (raw->inner_slots > 0 ? 0 : raw->array_size);
  return (hcen_lua_table){.array = raw->array,
                          .array_size = raw->array_size,
                          .entries = raw->entries,
                          .entry_count = entries,
                          .metatable = raw->metatable,
                          .bytes = sizeof *raw + slots * sizeof *raw->array +
                                   entries * sizeof *raw->entries};
}

static inline hcen_lua_function hcen_lua_read_function(const void *object) {
  const hcen_lua_raw_closure *raw = object;
  const hcen_lua_raw_code *code = (const void *)raw->instructions;
  size_t words = raw->upvalue_count + (size_t)(raw->builtin != 0);
  return (hcen_lua_function){.code = raw->builtin ? NULL : code - 1,
                             .environment = raw->environment,
                             .upvalue_count = raw->upvalue_count,
                             .bytes = sizeof *raw + words * sizeof(void *)};
}

/* The object in an upvalue. `*cell` is set if closures may share that. */
static inline const void *hcen_lua_upvalue(const void *function, unsigned index,
                                           const void **cell) {
  const hcen_lua_raw_closure *raw = function;
  const void *upvalues = raw + 1;
  if (raw->builtin)
    return hcen_lua_object_in((const hcen_lua_value *)upvalues + 1 + index);
  const hcen_lua_raw_upvalue *shared =
      ((const hcen_lua_raw_upvalue *const *)upvalues)[index];
  *cell = shared;
  return hcen_lua_object_in(shared->value);
}

/* From the allocator's arguments for a new block. It may say so of others. */
static inline bool hcen_lua_may_be_table(size_t tag, size_t bytes) {
  (void)tag;
  return bytes % sizeof(hcen_lua_value) == 0 &&
         bytes - sizeof(hcen_lua_raw_table) <=
             HCEN_LUA_MOST_INNER_SLOTS * sizeof(hcen_lua_value);
}

static inline bool hcen_lua_may_be_closure(size_t tag, size_t bytes) {
  (void)tag;
  return bytes % sizeof(void *) == 0;
}

/* The parser begins each function with an empty table, and runs in a C frame
 * that has no Lua frame. */
static inline bool hcen_lua_may_begin_code(const lua_State *main, size_t tag,
                                           size_t bytes) {
  (void)tag;
  if (bytes != sizeof(hcen_lua_raw_table)) return false;
  const char *state = ((const hcen_lua_raw_thread *)main)->state;
  const hcen_lua_raw_thread *running =
      *(const void *const *)(state + hcen_lua_findings.current_thread);
  uintptr_t c_frame =
      running ? running->c_frame & ~(uintptr_t)HCEN_LUA_C_FRAME_BITS : 0;
  return !c_frame ||
         *(const int32_t *)(c_frame + HCEN_LUA_RESULTS_IN_C_FRAME) < 0;
}

#endif
