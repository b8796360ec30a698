/* The objects of Lua 5.1 to 5.4. Include layout.h instead. */
#ifndef HCEN_LUA_STOCK_H
#define HCEN_LUA_STOCK_H

#if LUA_VERSION_NUM < 501 || LUA_VERSION_NUM > 504
#error "This adapter is for Lua 5.1 to 5.4, and LuaJIT."
#endif

#define HCEN_LUA_HEADER    \
  const void *next_object; \
  uint8_t tag;             \
  uint8_t marks

enum {
  HCEN_LUA_TYPE_BITS = 0x0f,
  HCEN_LUA_VARIANT_BIT = 1 << 4, /* A long string, or a light C function. */
  HCEN_LUA_OBJECT_BIT = 1 << 6,
  HCEN_LUA_ROUNDED_ARRAY_BIT = 1 << 7
};

enum {
  HCEN_LUA_HAS_EPHEMERONS = LUA_VERSION_NUM > 501,
  HCEN_LUA_EXITS_WITH_BOOLEAN = LUA_VERSION_NUM > 501,
  HCEN_LUA_HAS_TRACES = false,
  HCEN_LUA_LISTS_THREADS = true /* As Lua does not say which one runs. */
};

typedef union hcen_lua_payload {
  const void *object;
  lua_Number number;
#if LUA_VERSION_NUM >= 503
  lua_Integer integer;
#endif
} hcen_lua_payload;

struct hcen_lua_value {
  hcen_lua_payload payload;
#if LUA_VERSION_NUM == 504
  uint8_t tag;
#else
  int tag;
#endif
};

struct hcen_lua_entry {
#if LUA_VERSION_NUM == 504
  hcen_lua_payload value;
  uint8_t value_tag;
  uint8_t key_tag;
  int next;
  hcen_lua_payload key;
#else
  hcen_lua_value value;
  hcen_lua_payload key;
  int key_tag;
#if LUA_VERSION_NUM == 503
  int next;
#else
  const void *next;
#endif
#endif
};

typedef struct hcen_lua_raw_object {
  HCEN_LUA_HEADER;
} hcen_lua_raw_object;

typedef struct hcen_lua_raw_string {
  HCEN_LUA_HEADER;
  uint8_t extra;
  uint8_t short_length; /* From 5.3. */
  unsigned hash;
  size_t length;
} hcen_lua_raw_string;

typedef struct hcen_lua_raw_table {
  HCEN_LUA_HEADER;
  uint8_t flags;
  uint8_t entry_bits;
  unsigned array_size;
  const hcen_lua_value *array;
  const hcen_lua_entry *entries;
  const void *last_free, *metatable, *gray_link;
} hcen_lua_raw_table;

/* Up to Lua 5.2.3. */
typedef struct hcen_lua_early_table {
  HCEN_LUA_HEADER;
  uint8_t flags;
  uint8_t entry_bits;
  const void *metatable;
  const hcen_lua_value *array;
  const hcen_lua_entry *entries;
  const void *last_free, *gray_link;
  unsigned array_size;
} hcen_lua_early_table;

typedef struct hcen_lua_raw_upvalue {
#if LUA_VERSION_NUM == 503
  const hcen_lua_value *value;
  size_t references;
#else
  HCEN_LUA_HEADER;
  const hcen_lua_value *value;
#endif
  hcen_lua_value closed;
} hcen_lua_raw_upvalue;

/* Its upvalues follow: values after a C function, and cells after code. */
typedef struct hcen_lua_raw_closure {
  HCEN_LUA_HEADER;
#if LUA_VERSION_NUM == 501
  uint8_t is_c;
#endif
  uint8_t upvalue_count;
  const void *gray_link;
#if LUA_VERSION_NUM == 501
  const void *environment;
#endif
  const void *body;
} hcen_lua_raw_closure;

/* What hcen_lua_check_layout finds out. */
extern struct hcen_lua_findings {
  const hcen_lua_entry *no_entries; /* All tables without any share it. */
  bool rounding_is_marked;          /* In 5.4.0, not in a table's flags. */
  bool tables_are_early;
  size_t thread_in_block;
  size_t stack_in_thread;
  size_t metatables_in_state;
} hcen_lua_findings;

enum { HCEN_LUA_CELL_BYTES = sizeof(hcen_lua_raw_upvalue) };

static inline bool hcen_lua_is_object_tag(int tag) {
#if LUA_VERSION_NUM == 501
  return tag >= LUA_TSTRING;
#else
  return tag & HCEN_LUA_OBJECT_BIT;
#endif
}

static inline hcen_lua_kind hcen_lua_kind_of(const void *object) {
  int type = ((const hcen_lua_raw_object *)object)->tag & HCEN_LUA_TYPE_BITS;
  return type > LUA_TTHREAD ? HCEN_LUA_CODE
                            : (hcen_lua_kind)(type - LUA_TSTRING);
}

/* ---- Values and entries. What is no object gives NULL. ---- */

static inline bool hcen_lua_is_nil(const hcen_lua_value *value) {
  return (value->tag & HCEN_LUA_TYPE_BITS) == LUA_TNIL;
}

static inline const void *hcen_lua_object_in(const hcen_lua_value *value) {
  return hcen_lua_is_object_tag(value->tag) ? value->payload.object : NULL;
}

static inline const void *hcen_lua_typed(const hcen_lua_value *value,
                                         hcen_lua_kind kind) {
  return (value->tag & HCEN_LUA_TYPE_BITS) == LUA_TSTRING + (int)kind
             ? value->payload.object
             : NULL;
}

static inline const hcen_lua_value *hcen_lua_value_of(
    const hcen_lua_entry *entry) {
  return (const void *)entry;
}

/* The key of an entry whose value is nil may have been freed. */
static inline const void *hcen_lua_key_of(const hcen_lua_entry *entry) {
  return hcen_lua_is_object_tag(entry->key_tag) ? entry->key.object : NULL;
}

static inline bool hcen_lua_has_string_key(const hcen_lua_entry *entry) {
  return (entry->key_tag & HCEN_LUA_TYPE_BITS) == LUA_TSTRING;
}

/* ---- Objects ---- */

static inline hcen_lua_string hcen_lua_read_string(const void *object) {
  const hcen_lua_raw_string *raw = object;
  bool is_short = !(raw->tag & HCEN_LUA_VARIANT_BIT);
  size_t length =
      LUA_VERSION_NUM >= 503 && is_short ? raw->short_length : raw->length;
  return (hcen_lua_string){
      (const char *)(raw + 1), length,
      sizeof *raw + length + 1 + (is_short ? sizeof(void *) : 0), is_short};
}

/* `table` arrives with the bytes of its header alone. */
static inline hcen_lua_table hcen_lua_add_parts(hcen_lua_table table,
                                                uint8_t entry_bits) {
  if (table.entries != hcen_lua_findings.no_entries)
    table.entry_count = (size_t)1 << entry_bits;
  table.bytes += table.array_size * sizeof *table.array +
                 table.entry_count * sizeof *table.entries;
  return table;
}

static inline hcen_lua_table hcen_lua_read_table(const void *object) {
  if (LUA_VERSION_NUM < 503 && hcen_lua_findings.tables_are_early) {
    const hcen_lua_early_table *raw = object;
    return hcen_lua_add_parts(
        (hcen_lua_table){raw->array, raw->array_size, raw->entries, 0,
                         raw->metatable, sizeof *raw},
        raw->entry_bits);
  }
  const hcen_lua_raw_table *raw = object;
  size_t slots = raw->array_size;
#if LUA_VERSION_NUM == 504
  /* The length operator may leave its answer in place of the size. */
  uint8_t bits = hcen_lua_findings.rounding_is_marked ? raw->marks : raw->flags;
  if (bits & HCEN_LUA_ROUNDED_ARRAY_BIT && slots > 1)
    slots = (size_t)2 << (31 - __builtin_clz(raw->array_size - 1));
#endif
  return hcen_lua_add_parts((hcen_lua_table){raw->array, slots, raw->entries, 0,
                                             raw->metatable, sizeof *raw},
                            raw->entry_bits);
}

static inline bool hcen_lua_is_c_closure(const hcen_lua_raw_closure *raw) {
#if LUA_VERSION_NUM == 501
  return raw->is_c;
#else
  return raw->tag != LUA_TFUNCTION;
#endif
}

static inline hcen_lua_function hcen_lua_read_function(const void *object) {
  const hcen_lua_raw_closure *raw = object;
  bool is_c = hcen_lua_is_c_closure(raw);
  size_t each = is_c ? sizeof(hcen_lua_value) : sizeof(void *);
  hcen_lua_function function = {
      .code = is_c ? NULL : raw->body,
      .upvalue_count = raw->upvalue_count,
      .bytes = sizeof *raw + each * raw->upvalue_count};
#if LUA_VERSION_NUM == 501
  function.environment = raw->environment;
#endif
  return function;
}

/* The object in an upvalue. `*cell` is set if closures may share that. */
static inline const void *hcen_lua_upvalue(const void *function, unsigned index,
                                           const void **cell) {
  const hcen_lua_raw_closure *raw = function;
  const void *upvalues = raw + 1;
  if (hcen_lua_is_c_closure(raw))
    return hcen_lua_object_in((const hcen_lua_value *)upvalues + index);
  /* A closure that is being made has no cells yet. */
  const hcen_lua_raw_upvalue *shared =
      ((const hcen_lua_raw_upvalue *const *)upvalues)[index];
  *cell = shared;
  return shared ? hcen_lua_object_in(shared->value) : NULL;
}

/* From the allocator's arguments for a new block. It may say so of others. */
static inline bool hcen_lua_may_be_table(size_t tag, size_t bytes) {
  return LUA_VERSION_NUM == 501 ? bytes == sizeof(hcen_lua_early_table)
                                : tag == LUA_TTABLE;
}

static inline bool hcen_lua_may_be_closure(size_t tag, size_t bytes) {
  return LUA_VERSION_NUM == 501 ? bytes % sizeof(void *) == 0
                                : tag == LUA_TFUNCTION;
}

static inline bool hcen_lua_may_begin_code(const lua_State *main, size_t tag,
                                           size_t bytes) {
  enum { CODE_TAG = LUA_TTHREAD + (LUA_VERSION_NUM == 504 ? 2 : 1) };
  (void)main;
  return LUA_VERSION_NUM == 501 ? bytes == hcen_lua_sizes.code
                                : tag == CODE_TAG;
}

#endif
