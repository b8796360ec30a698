#include "examples/scheme/runtime/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/memory.h"

global_variable *globals;
static size_t globals_capacity;

static ARRAY(value) symbols;

/* Open addressing by name. A bucket holds a symbol's number plus one, not its
 * address, so collections leave the table alone. */
static uint32_t *buckets;
static size_t bucket_count;

static size_t hash_name(const char *name, size_t length) {
  size_t hash = 0;
  for (size_t i = 0; i < length; i++) hash = hash * 131 + (uint8_t)name[i];
  return hash * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static uint32_t *find_bucket(const char *name, size_t length) {
  for (size_t at = hash_name(name, length);; at++) {
    uint32_t *bucket = &buckets[at & (bucket_count - 1)];
    if (!*bucket) return bucket;
    value found = symbols.items[*bucket - 1];
    if (symbol_length(found) == length &&
        memcmp(symbol_name(found), name, length) == 0) {
      return bucket;
    }
  }
}

static void grow_buckets(void) {
  free(buckets);
  bucket_count = bucket_count ? bucket_count * 2 : 2048;
  buckets = allocate_zeroed(bucket_count * sizeof *buckets);
  for (uint32_t i = 0; i < symbols.count; i++) {
    value known = symbols.items[i];
    *find_bucket(symbol_name(known), symbol_length(known)) = i + 1;
  }
}

static void add_symbol(const char *name, size_t length) {
  value made = allocate(TYPE_SYMBOL, sizeof(uint32_t) + length + 1);
  symbol_object *fields = (symbol_object *)made;
  fields->number = (uint32_t)symbols.count;
  memcpy(fields->name, name, length);
  fields->name[length] = '\0';
  APPEND(symbols, made);
  globals =
      reserve(globals, &globals_capacity, global_count(), sizeof *globals);
  globals[global_named(made, LIBRARY)] = globals[global_named(made, PROGRAM)] =
      (global_variable){.contents = UNDEFINED};
}

value intern(const char *name, size_t length) {
  if (symbols.count * 2 >= bucket_count) grow_buckets();
  uint32_t *bucket = find_bucket(name, length);
  if (!*bucket) {
    add_symbol(name, length);
    *bucket = (uint32_t)symbols.count;
  }
  return symbols.items[*bucket - 1];
}

value symbol(const char *name) { return intern(name, strlen(name)); }

value numbered_symbol(uint32_t number) { return symbols.items[number]; }

size_t global_count(void) { return symbols.count * NAME_SPACES; }

value library_value(const char *name) {
  global_id global = global_named(symbol(name), LIBRARY);
  return globals[global].contents;
}

void define_in_library(const char *name, value contents) {
  global_id global = global_named(symbol(name), LIBRARY);
  globals[global].contents = contents;
}

void export_library(void) {
  for (size_t i = 0; i < symbols.count; i++) {
    value name = symbols.items[i];
    library_global(name)->is_in_source = true;
    if (symbol_name(name)[0] == '%') continue;
    globals[global_named(name, PROGRAM)].contents =
        globals[global_named(name, LIBRARY)].contents;
  }
}

bool is_program_global(global_id global) {
  global_id original = global_named(global_name(global), LIBRARY);
  return globals[global].contents != globals[original].contents;
}

void symbols_visit_roots(root_visitor visit) {
  for (size_t i = 0; i < symbols.count; i++) visit(&symbols.items[i]);
  for (size_t i = 0; i < global_count(); i++) visit(&globals[i].contents);
}
