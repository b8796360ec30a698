#include <string.h>

#include "adapters/lua/heap/walker.h"

enum {
  PREFETCH_DISTANCE = 8,
  LEAST_PLAIN_BYTES = 4096,
  /* A table with this many words among its first entries is a dictionary that
   * was written out in the code. Its keys are no fields. */
  MOST_FIELDS = 256,
  ENTRIES_SAMPLED = 4 * MOST_FIELDS,
  /* With data=on, the keys of a larger table are still not named. */
  MOST_DATA_ENTRIES = 64
};

typedef struct table_visit {
  hcen_lua_walker *walker;
  const hcen_lua_item *item;
  bool names_words;
  bool names_data;
} table_visit;

/* ---- Metatables ---- */

static hcen_lua_memo read_metatable(hcen_lua_walker *walker, const void *object,
                                    const void *metatable) {
  const hcen_lua_value *value = hcen_lua_field(metatable, "__mode");
  const void *string = value ? hcen_lua_typed(value, HCEN_LUA_STRING) : NULL;
  const char *mode = string ? hcen_lua_read_string(string).text : "";
  return (hcen_lua_memo){.address = metatable,
                         .variant = hcen_lua_kind_of(object),
                         .weak_keys = strchr(mode, 'k') != NULL,
                         .weak_values = strchr(mode, 'v') != NULL,
                         .identity = hcen_lua_identify_instance(
                             &walker->names, object, metatable)};
}

hcen_lua_memo hcen_lua_classify(hcen_lua_walker *walker,
                                const hcen_lua_item *item,
                                const void *metatable) {
  hcen_lua_kind kind = hcen_lua_kind_of(item->object);
  if (!metatable) return (hcen_lua_memo){.identity = walker->names.plain[kind]};
  hcen_lua_memo *memo = hcen_lua_memo_for(&walker->names, metatable, kind);
  if (hcen_lua_remembers(memo, metatable, kind)) return *memo;
  hcen_lua_follow(walker, item, HCEN_LUA_TO_METATABLE, metatable);
  return *memo = read_metatable(walker, item->object, metatable);
}

/* ---- Entries ---- */

static bool is_dictionary(const hcen_lua_walker *walker,
                          const hcen_lua_table *table) {
  if (table->entry_count <= MOST_FIELDS) return false;
  size_t words = 0;
  hcen_lua_string key;
  for (size_t i = 0; i < table->entry_count && i < ENTRIES_SAMPLED; i++)
    words += hcen_lua_read_key(&table->entries[i], &key) &&
             hcen_lua_is_word(walker->config.program, key.text, key.length);
  return words > MOST_FIELDS;
}

/* Reaches a string key. Returns its link, or zero if it is not to be named. */
static uint64_t reach_key(const table_visit *table, const void *key) {
  hcen_lua_walker *walker = table->walker;
  /* Records share their few keys. */
  hcen_lua_memo *memo = hcen_lua_memo_for(&walker->names, key, 0);
  if (table->names_words && memo->address == key) return memo->identity;
  hcen_lua_reach(walker, table->item->node, 0, key);
  if (!table->names_words) return 0;
  hcen_lua_program *program = walker->config.program;
  hcen_lua_string text = hcen_lua_read_string(key);
  bool is_word = hcen_lua_is_word(program, text.text, text.length);
  if (!(is_word || table->names_data) ||
      !hcen_lua_may_show(program, text.text, text.length))
    return 0;
  uint64_t link =
      hcen_lua_link_field(&walker->names, text, (hcen_lua_place){0});
  if (is_word) *memo = (hcen_lua_memo){.address = key, .identity = link};
  return link;
}

static void reach_field(const table_visit *table, const void *key,
                        const void *value) {
  hcen_lua_walker *walker = table->walker;
  const hcen_lua_item *item = table->item;
  uint64_t link = reach_key(table, key);
  if (!value) return;
  if (!link) {
    hcen_lua_follow(walker, item, HCEN_LUA_TO_ELEMENT, value);
    return;
  }
  /* The registry's own reference would make it a holder of every module. */
  if (value == walker->modules && hcen_lua_has_reached(walker, value) &&
      item->object == hcen_lua_registry(walker->main))
    return;
  const hcen_lua_place *place =
      hcen_lua_birthplace(walker->config.births, value);
  if (place)
    link =
        hcen_lua_link_field(&walker->names, hcen_lua_read_string(key), *place);
  hcen_lua_reach(walker, item->node, link, value);
}

static void reach_entry(const table_visit *table, const hcen_lua_entry *entry) {
  const void *key = hcen_lua_key_of(entry);
  const void *value = hcen_lua_object_in(hcen_lua_value_of(entry));
  if (hcen_lua_has_string_key(entry)) {
    reach_field(table, key, value);
  } else {
    hcen_lua_follow(table->walker, table->item, HCEN_LUA_TO_KEY, key);
    hcen_lua_follow(table->walker, table->item, HCEN_LUA_TO_ELEMENT, value);
  }
}

/* ---- Weak tables. Strings are never cleared from them. ---- */

static const void *weakly_held(const hcen_lua_value *value) {
  return hcen_lua_typed(value, HCEN_LUA_STRING) ? NULL
                                                : hcen_lua_object_in(value);
}

static void put_off(const table_visit *table, const void *condition,
                    const void *object, bool is_value) {
  if (!object) return;
  hcen_lua_weak_entry *entry = hcen_lua_append(
      table->walker, &table->walker->weak_entries, sizeof *entry);
  if (entry)
    *entry =
        (hcen_lua_weak_entry){condition, object, table->item->node, is_value};
}

static void reach_weak_entry(const table_visit *table,
                             const hcen_lua_memo *class,
                             const hcen_lua_entry *entry) {
  const hcen_lua_value *value = hcen_lua_value_of(entry);
  const void *key = hcen_lua_key_of(entry);
  bool is_string = hcen_lua_has_string_key(entry);
  const void *weak_key = class->weak_keys && !is_string ? key : NULL;
  const void *weak_value = class->weak_values ? weakly_held(value) : NULL;
  if (!weak_key && !weak_value)
    reach_entry(table, entry);
  else if (!weak_value)
    put_off(table, key, hcen_lua_object_in(value), true);
  else if (is_string)
    put_off(table, weak_value, key, false);
  else if (!weak_key)
    hcen_lua_follow(table->walker, table->item, HCEN_LUA_TO_KEY, key);
}

/* ---- Tables ---- */

typedef struct usage {
  size_t slots;
  size_t plain_bytes; /* Of the slots whose values are no objects. */
} usage;

static void note_slot(usage *used, const hcen_lua_value *value, size_t bytes) {
  used->slots++;
  if (!hcen_lua_object_in(value)) used->plain_bytes += bytes;
}

static void visit_array(hcen_lua_walker *walker, const hcen_lua_item *item,
                        const hcen_lua_table *table, bool is_weak,
                        usage *used) {
  for (size_t i = 0; i < table->array_size; i++) {
    const hcen_lua_value *value = &table->array[i];
    if (hcen_lua_is_nil(value)) continue;
    note_slot(used, value, sizeof *value);
    hcen_lua_follow(walker, item, HCEN_LUA_TO_ELEMENT,
                    is_weak ? hcen_lua_typed(value, HCEN_LUA_STRING)
                            : hcen_lua_object_in(value));
  }
}

static void visit_entries(hcen_lua_walker *walker, const hcen_lua_item *item,
                          const hcen_lua_table *table,
                          const hcen_lua_memo *class, usage *used) {
  bool is_namespace =
      item->object == walker->globals || item->object == walker->modules;
  table_visit visit = {
      .walker = walker,
      .item = item,
      .names_words =
          walker->trace && (is_namespace || !is_dictionary(walker, table)),
      .names_data = is_namespace || table->entry_count <= MOST_DATA_ENTRIES};
  for (size_t i = 0; i < table->entry_count; i++) {
    const hcen_lua_entry *entry = &table->entries[i];
    /* A map's keys lie far apart. */
    if (i + PREFETCH_DISTANCE < table->entry_count && visit.names_words)
      __builtin_prefetch(hcen_lua_key_of(entry + PREFETCH_DISTANCE));
    if (hcen_lua_is_nil(hcen_lua_value_of(entry))) continue;
    note_slot(used, hcen_lua_value_of(entry), sizeof *entry);
    if (class->weak_keys || class->weak_values)
      reach_weak_entry(&visit, class, entry);
    else
      reach_entry(&visit, entry);
  }
}

/* A table of numbers that is ever fuller grows only when it doubles. Counted
 * apart, the slots in use show the steady growth. */
static void count_table(hcen_lua_walker *walker, const hcen_lua_item *item,
                        uint64_t identity, size_t bytes, size_t plain_bytes) {
  if (plain_bytes >= LEAST_PLAIN_BYTES) {
    hcen_lua_count_part(walker, item->node, 0, walker->names.plain_values,
                        plain_bytes);
    walker->bytes += plain_bytes;
    bytes -= plain_bytes;
  }
  hcen_lua_count(walker, item->node, identity, bytes);
}

void hcen_lua_visit_table(hcen_lua_walker *walker, const hcen_lua_item *item) {
  enum { FEWEST_SLOTS_WASTED = 32, MOST_USED_OF_WASTED = 8 };
  hcen_lua_table table = hcen_lua_read_table(item->object);
  hcen_lua_memo class = hcen_lua_classify(walker, item, table.metatable);
  usage used = {0};
  size_t slots = table.array_size + table.entry_count;
  if (table.array_size) {
    hcen_lua_own(walker, item->node, table.array);
    visit_array(walker, item, &table, class.weak_values, &used);
  }
  if (table.entry_count) {
    hcen_lua_own(walker, item->node, table.entries);
    visit_entries(walker, item, &table, &class, &used);
  }
  count_table(walker, item, class.identity, table.bytes, used.plain_bytes);
  /* A weak table is as large as the garbage of one cycle makes it. */
  if (slots >= FEWEST_SLOTS_WASTED &&
      used.slots <= slots / MOST_USED_OF_WASTED && !class.weak_keys &&
      !class.weak_values)
    hcen_lua_note_sparse_table(walker, item, used.slots);
}
