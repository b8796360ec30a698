/* Any profile as a census file, with nothing lost. */
#include "lib/base/error.h"
#include "lib/export/export.h"
#include "lib/format/writer.h"

typedef struct census_export {
  hcen_writer writer;
  FILE *out;
} census_export;

/* The file numbers identities and paths as the catalog does, after the
 * special ones. Only those that rows use are written. */
static uint32_t number_of(const hcen_identity *identity, size_t index) {
  switch (identity->role) {
    case HCEN_ROLE_OVERFLOW:
      return HCEN_REF_OVERFLOW;
    case HCEN_ROLE_UNATTRIBUTED:
      return HCEN_REF_UNATTRIBUTED;
    case HCEN_ROLE_ORDINARY:
      break;
  }
  return (uint32_t)(HCEN_REF_FIRST + index);
}

static uint32_t identity_number(const hcen_identity *identity) {
  return number_of(identity, identity->index);
}

static uint32_t path_number(const hcen_path_node *path) {
  return path ? number_of(path->identity, path->index) : HCEN_REF_EMPTY;
}

static bool define_series(hcen_dictionary *dictionary,
                          const hcen_series_info *series) {
  hcen_series_shape shape = {.key_count = series->key_count,
                             .value_count = series->value_count,
                             .values = series->values};
  for (size_t i = 0; i < series->key_count; i++) {
    const hcen_domain_info *domain = series->keys[i].domain;
    shape.key_names[i] = series->keys[i].name;
    shape.key_domains[i] = domain ? (uint32_t)domain->index : HCEN_PATH_COLUMN;
  }
  return hcen_define_series(dictionary, series->name, &shape);
}

static bool define_identity(hcen_dictionary *dictionary,
                            const hcen_identity *identity) {
  hcen_buffer fields = {0};
  for (size_t i = 0; i < identity->field_count; i++) {
    hcen_put_text(&fields, identity->fields[i].key);
    hcen_put_text(&fields, identity->fields[i].value);
  }
  hcen_identity_facts facts = {
      .domain = identity->domain ? (uint32_t)identity->domain->index : 0,
      .value = identity->value,
      .generation = identity->generation,
      .lookup = identity->lookup,
      .field_count = identity->field_count,
      .fields = &fields};
  bool defined = !fields.failed && hcen_define_identity(dictionary, &facts);
  hcen_buffer_free(&fields);
  return defined;
}

static bool define_catalog(hcen_dictionary *dictionary,
                           const hcen_catalog *catalog) {
  bool defined = true;
  for (size_t i = 0; defined && i < hcen_catalog_domain_count(catalog); i++) {
    const hcen_domain_info *domain = hcen_catalog_domain_at(catalog, i);
    defined = hcen_define_domain(dictionary, domain->name, domain->addresses);
  }
  for (size_t i = 0; defined && i < hcen_catalog_series_count(catalog); i++) {
    defined = define_series(dictionary, hcen_catalog_series_at(catalog, i));
  }
  for (size_t i = 0; defined && i < hcen_catalog_identity_count(catalog); i++) {
    defined = define_identity(dictionary, hcen_catalog_identity_at(catalog, i));
  }
  for (size_t i = 0; defined && i < hcen_catalog_path_count(catalog); i++) {
    const hcen_path_node *path = hcen_catalog_path_at(catalog, i);
    defined = hcen_define_path(dictionary, path_number(path->parent),
                               identity_number(path->identity));
    if (defined && path->gaps) {
      hcen_define_gaps(dictionary, path_number(path), path->gaps);
    }
  }
  return defined;
}

/* A file that is still being written may have gained names since the scan. */
static bool is_defined(const hcen_dictionary *dictionary, const hcen_key *key) {
  if (key->identity) return key->identity->index < dictionary->identity_count;
  return !key->path || key->path->index < dictionary->path_count;
}

static bool write_frame(hcen_writer *writer, const hcen_frame *frame) {
  const hcen_series_info *series = frame->series;
  if (series->index >= writer->dictionary.series_count) return false;
  hcen_writer_begin_frame(writer, (uint32_t)series->index);
  for (size_t row = 0; row < frame->row_count; row++) {
    uint64_t numbers[HCEN_MAX_KEY_COLUMNS];
    for (size_t i = 0; i < series->key_count; i++) {
      const hcen_key *key = &frame->buckets[row]->keys[i];
      if (!is_defined(&writer->dictionary, key)) return false;
      numbers[i] = key->identity ? identity_number(key->identity)
                                 : path_number(key->path);
    }
    hcen_writer_row(writer, numbers, &frame->values[row * series->value_count]);
  }
  hcen_writer_end_frame(
      writer, &(hcen_frame_facts){.time_ns = frame->time_ns,
                                  .cost_ns = frame->cost_ns,
                                  .flags = frame->flags,
                                  .has_live_bytes = frame->has_live_bytes,
                                  .live_bytes = frame->live_bytes});
  return true;
}

static hcen_status drain(census_export *export, hcen_error *error) {
  hcen_buffer *bytes = &export->writer.out;
  hcen_status status = hcen_writer_status(&export->writer, error);
  if (status == HCEN_OK) fwrite(bytes->bytes, 1, bytes->length, export->out);
  hcen_buffer_truncate(bytes, 0);
  return status;
}

static hcen_status write_event(void *context, const hcen_event *event,
                               hcen_error *error) {
  census_export *export = context;
  hcen_writer *writer = &export->writer;
  if (event->kind == HCEN_EVENT_FRAME && !write_frame(writer, event->frame)) {
    return hcen_fail(error, HCEN_ERROR_IO,
                     "the profile grew while it was read: export a copy of it");
  }
  if (event->kind == HCEN_EVENT_NOTE) {
    hcen_writer_note(writer, event->key, event->text);
  }
  if (event->kind == HCEN_EVENT_MARKER || event->kind == HCEN_EVENT_MESSAGE) {
    hcen_writer_timed_text(writer,
                           event->kind == HCEN_EVENT_MARKER
                               ? HCEN_RECORD_MARKER
                               : HCEN_RECORD_MESSAGE,
                           event->time_ns, event->text);
  }
  return drain(export, error);
}

static hcen_status write_events(census_export *export, hcen_profile *profile,
                                hcen_error *error) {
  if (!define_catalog(&export->writer.dictionary,
                      hcen_profile_catalog(profile))) {
    return hcen_fail_memory(error);
  }
  hcen_status status = hcen_profile_read(profile, write_event, export, error);
  if (status != HCEN_OK) return status;
  /* A killed run must not come to look finished. */
  if (!hcen_profile_stops_early(profile)) hcen_writer_end(&export->writer);
  return drain(export, error);
}

static hcen_status write_census(hcen_profile *profile,
                                const hcen_selection *selection, FILE *out,
                                hcen_error *error) {
  (void)selection;
  hcen_status status = hcen_profile_scan(profile, error);
  if (status != HCEN_OK) return status;
  census_export export = {.out = out};
  hcen_writer_init(&export.writer, NULL);
  status = write_events(&export, profile, error);
  hcen_writer_free(&export.writer);
  return status;
}

const hcen_exporter hcen_census_exporter = {
    .name = "census", .binary = true, .write = write_census};
