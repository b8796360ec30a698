/* The catalog's series, with their buckets and frames under construction. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/read/catalog_parts.h"

static hcen_series_entry *entry_of(hcen_catalog *catalog,
                                   const hcen_series_info *series) {
  return catalog->series.items[series->index];
}

void hcen_catalog_free_series(hcen_catalog *catalog) {
  for (size_t i = 0; i < catalog->series.count; i++) {
    hcen_series_entry *entry = catalog->series.items[i];
    hcen_interner_free(&entry->buckets, &catalog->arena);
    HCEN_RELEASE_ARRAY(&catalog->allocator, entry->row_buckets,
                       entry->row_bucket_capacity);
    HCEN_RELEASE_ARRAY(&catalog->allocator, entry->row_values,
                       entry->row_value_capacity);
  }
  hcen_interner_free(&catalog->series, &catalog->arena);
}

static bool same_columns(const hcen_series_info *a, const hcen_series_info *b) {
  bool same = a->key_count == b->key_count && a->value_count == b->value_count;
  for (size_t i = 0; same && i < a->key_count; i++) {
    same = a->keys[i].domain == b->keys[i].domain;
  }
  for (size_t i = 0; same && i < a->value_count; i++) {
    same = strcmp(a->values[i].name, b->values[i].name) == 0 &&
           a->values[i].kind == b->values[i].kind;
  }
  return same;
}

static bool keep_text(hcen_catalog *catalog, const char **text) {
  *text = hcen_catalog_text(catalog, *text, strlen(*text));
  return *text != NULL;
}

static bool copy_shape(hcen_catalog *catalog, const hcen_series_info *shape,
                       hcen_series_entry *copy) {
  copy->info = *shape;
  bool kept = keep_text(catalog, &copy->info.name);
  for (size_t i = 0; kept && i < shape->key_count; i++) {
    copy->keys[i] = shape->keys[i];
    kept = keep_text(catalog, &copy->keys[i].name);
  }
  for (size_t i = 0; kept && i < shape->value_count; i++) {
    copy->values[i] = shape->values[i];
    kept = keep_text(catalog, &copy->values[i].name) &&
           keep_text(catalog, &copy->values[i].unit);
  }
  return kept;
}

const hcen_series_info *hcen_catalog_series(hcen_catalog *catalog,
                                            const hcen_series_info *shape) {
  const hcen_series_info *known =
      hcen_catalog_find_series(catalog, shape->name);
  if (known && same_columns(known, shape)) return known;
  if (known || shape->key_count > HCEN_MAX_KEY_COLUMNS ||
      shape->value_count == 0 || shape->value_count > HCEN_MAX_VALUE_COLUMNS) {
    hcen_fail(&catalog->error, HCEN_ERROR_FORMAT,
              "series '%.100s' has the wrong columns", shape->name);
    return NULL;
  }
  hcen_series_entry copy = {0};
  if (!copy_shape(catalog, shape, &copy)) return NULL;
  hcen_series_entry *entry =
      hcen_catalog_add(catalog, &catalog->series, "series", shape->name,
                       strlen(shape->name), sizeof *entry);
  if (!entry) return NULL;
  *entry = copy;
  entry->info.index = catalog->series.count - 1;
  entry->info.keys = entry->keys;
  entry->info.values = entry->values;
  return &entry->info;
}

const hcen_series_info *hcen_catalog_find_series(const hcen_catalog *catalog,
                                                 const char *name) {
  return hcen_interner_find(&catalog->series, name, strlen(name));
}

static const hcen_identity *special_key(const hcen_key *key) {
  const hcen_identity *identity =
      key->path ? key->path->identity : key->identity;
  return identity && identity->role != HCEN_ROLE_ORDINARY ? identity : NULL;
}

/* Overflow and unattributed rows have that one identity in every column. */
static bool is_special_bucket(const hcen_key *keys, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (!special_key(&keys[i]) || special_key(&keys[i]) != special_key(keys) ||
        (keys[i].path && keys[i].path->parent)) {
      return false;
    }
  }
  return true;
}

static const char *bucket_id(hcen_catalog *catalog,
                             const hcen_series_info *series,
                             const hcen_key *keys) {
  if (series->key_count == 0) return series->name;
  if (series->key_count == 1 && keys->identity) return keys->identity->id;
  if (is_special_bucket(keys, series->key_count)) return special_key(keys)->id;
  /* Only an id that is just an address may begin with 0x. */
  if (series->key_count > 1)
    hcen_buffer_append_text(&catalog->scratch, "keys:");
  for (size_t i = 0; i < series->key_count; i++) {
    if (i > 0) hcen_buffer_append_text(&catalog->scratch, "/");
    if (keys[i].identity) {
      hcen_buffer_append_text(&catalog->scratch, keys[i].identity->id);
    } else {
      hcen_buffer_printf(&catalog->scratch, "path-%016" PRIx64,
                         hcen_path_hash(keys[i].path));
    }
  }
  return hcen_catalog_keep_scratch(catalog);
}

static const hcen_bucket *add_bucket(hcen_catalog *catalog,
                                     hcen_series_entry *series,
                                     const hcen_key *keys) {
  size_t keys_size = series->info.key_count * sizeof *keys;
  const char *id = bucket_id(catalog, &series->info, keys);
  if (!id) return NULL;
  /* The interner's copy of the key lands in the entry's `keys`. */
  hcen_bucket_entry *entry =
      hcen_catalog_add(catalog, &series->buckets, "buckets", keys, keys_size,
                       offsetof(hcen_bucket_entry, keys));
  if (!entry) return NULL;
  hcen_bucket *bucket = &entry->bucket;
  *bucket = (hcen_bucket){
      .index = series->buckets.count - 1, .id = id, .keys = entry->keys};
  for (size_t i = series->info.key_count; i-- > 0;) {
    if (series->keys[i].domain) {
      bucket->identity = keys[i].identity;
    } else {
      bucket->path = keys[i].path;
    }
  }
  if (!bucket->identity && bucket->path)
    bucket->identity = bucket->path->identity;
  return bucket;
}

const hcen_bucket *hcen_catalog_bucket(hcen_catalog *catalog,
                                       const hcen_series_info *series,
                                       const hcen_key *keys) {
  static const hcen_key no_key = {0};
  if (series->key_count == 0) keys = &no_key;
  hcen_identity_entry *only_key = NULL;
  if (series->key_count == 1 && keys->identity) {
    only_key = (hcen_identity_entry *)keys->identity;
    if (only_key->recent_series == series) return only_key->recent_bucket;
  }
  hcen_series_entry *entry = entry_of(catalog, series);
  const hcen_bucket *bucket = hcen_interner_find(
      &entry->buckets, keys, series->key_count * sizeof *keys);
  if (!bucket) bucket = add_bucket(catalog, entry, keys);
  if (bucket && only_key) {
    only_key->recent_series = series;
    only_key->recent_bucket = bucket;
  }
  return bucket;
}

static bool add_to_row(hcen_catalog *catalog, uint64_t *sums,
                       const uint64_t *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (values[i] > UINT64_MAX - sums[i]) {
      hcen_fail(&catalog->error, HCEN_ERROR_LIMIT, "a sum exceeds 64 bits");
      return false;
    }
    sums[i] += values[i];
  }
  return true;
}

bool hcen_catalog_add_row(hcen_catalog *catalog, const hcen_series_info *series,
                          const hcen_bucket *bucket, const uint64_t *values) {
  hcen_series_entry *entry = entry_of(catalog, series);
  size_t *row = &((hcen_bucket_entry *)bucket)->row;
  size_t width = series->value_count;
  if (*row < entry->row_count && entry->row_buckets[*row] == bucket) {
    return add_to_row(catalog, &entry->row_values[*row * width], values, width);
  }
  size_t rows = entry->row_count + 1;
  if (!HCEN_RESERVE(&catalog->allocator, entry->row_buckets,
                    entry->row_bucket_capacity, rows) ||
      !HCEN_RESERVE(&catalog->allocator, entry->row_values,
                    entry->row_value_capacity, rows * width)) {
    hcen_fail_memory(&catalog->error);
    return false;
  }
  *row = entry->row_count++;
  entry->row_buckets[*row] = bucket;
  for (size_t i = 0; i < width; i++)
    entry->row_values[*row * width + i] = values[i];
  return true;
}

size_t hcen_catalog_row_count(const hcen_series_info *series) {
  return ((const hcen_series_entry *)series)->row_count;
}

void hcen_catalog_drop_rows(hcen_catalog *catalog,
                            const hcen_series_info *series) {
  entry_of(catalog, series)->row_count = 0;
}

hcen_frame *hcen_catalog_finish_frame(hcen_catalog *catalog,
                                      const hcen_series_info *series,
                                      uint64_t time_ns) {
  hcen_series_entry *entry = entry_of(catalog, series);
  entry->frame = (hcen_frame){.series = series,
                              .index = entry->frame_count++,
                              .time_ns = time_ns,
                              .row_count = entry->row_count,
                              .buckets = entry->row_buckets,
                              .values = entry->row_values};
  entry->row_count = 0;
  return &entry->frame;
}

void hcen_catalog_rewind(hcen_catalog *catalog) {
  for (size_t i = 0; i < catalog->series.count; i++) {
    hcen_series_entry *entry = catalog->series.items[i];
    entry->row_count = 0;
    entry->frame_count = 0;
  }
}

size_t hcen_catalog_series_count(const hcen_catalog *catalog) {
  return catalog->series.count;
}

const hcen_series_info *hcen_catalog_series_at(const hcen_catalog *catalog,
                                               size_t index) {
  return catalog->series.items[index];
}

size_t hcen_catalog_bucket_count(const hcen_series_info *series) {
  return ((const hcen_series_entry *)series)->buckets.count;
}

const hcen_bucket *hcen_catalog_bucket_at(const hcen_series_info *series,
                                          size_t index) {
  return ((const hcen_series_entry *)series)->buckets.items[index];
}
