/* One table for all series: fixed columns, then one for each value's name. */
#include "lib/text/csv.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"
#include "lib/export/row_export.h"
#include "lib/profile/naming.h"
#include "lib/profile/provenance_json.h"
#include "lib/profile/scaled.h"
#include "lib/text/units.h"

static const char *const text_fields[] = {"kind", "type", "label", "module",
                                          "file"};

typedef struct sheet {
  const hcen_profile *profile;
  const char *only_series;
  uint64_t scale;
  const char **value_names;
  size_t value_count, value_capacity;
  hcen_buffer scratch;
} sheet;

static void append_next_cell(hcen_buffer *out, const char *text) {
  hcen_buffer_append_text(out, ",");
  if (text) hcen_append_csv_cell(out, text);
}

static void append_scratch(sheet *state, hcen_buffer *out) {
  append_next_cell(out, hcen_buffer_text(&state->scratch));
  out->failed |= state->scratch.failed;
  hcen_buffer_truncate(&state->scratch, 0);
}

static void add_value_column(sheet *state, hcen_buffer *out, const char *name) {
  for (size_t i = 0; i < state->value_count; i++) {
    if (strcmp(state->value_names[i], name) == 0) return;
  }
  if (!HCEN_RESERVE(NULL, state->value_names, state->value_capacity,
                    state->value_count + 1)) {
    out->failed = true;
    return;
  }
  state->value_names[state->value_count++] = name;
  hcen_buffer_printf(&state->scratch, "%s%s",
                     hcen_is_reserved_key(name) ? "value_" : "", name);
  append_scratch(state, out);
}

static void append_header(void *context, hcen_buffer *out) {
  sheet *state = context;
  const hcen_catalog *catalog = hcen_profile_catalog(state->profile);
  state->scale = hcen_profile_scale(state->profile);
  hcen_buffer_append_text(
      out, "series,frame,time,id,name,kind,type,label,module,file,line,stack");
  for (size_t i = 0; i < hcen_catalog_series_count(catalog); i++) {
    const hcen_series_info *series = hcen_catalog_series_at(catalog, i);
    if (hcen_catalog_bucket_count(series) == 0) continue;
    if (state->only_series && strcmp(series->name, state->only_series) != 0) {
      continue;
    }
    for (size_t j = 0; j < series->value_count; j++) {
      add_value_column(state, out, series->values[j].name);
    }
  }
  hcen_buffer_append_text(out, ",flags\n");
}

static void append_frame(hcen_buffer *out, const hcen_frame *frame) {
  hcen_append_csv_cell(out, frame->series->name);
  hcen_buffer_append_text(out, ",");
  hcen_append_decimal(out, frame->index);
  hcen_buffer_append_text(out, ",");
  hcen_append_seconds(out, frame->time_ns);
}

static void append_bucket(hcen_buffer *out, const hcen_series_info *series,
                          const hcen_bucket *bucket) {
  append_next_cell(out, hcen_row_id(series, bucket));
  append_next_cell(out, hcen_bucket_name(series, bucket));
  for (size_t i = 0; i < HCEN_COUNT_OF(text_fields); i++) {
    append_next_cell(out,
                     hcen_identity_field(bucket->identity, text_fields[i]));
  }
  uint64_t line = hcen_identity_line(bucket->identity);
  append_next_cell(out, NULL);
  if (line) hcen_append_decimal(out, line);
}

static void append_flags(hcen_buffer *out, unsigned flags) {
  const char *separator = "";
  append_next_cell(out, NULL);
  for (const hcen_frame_flag *flag = hcen_frame_flags; flag->bit; flag++) {
    if (!(flags & flag->bit)) continue;
    hcen_buffer_printf(out, "%s%s", separator, flag->word);
    separator = " ";
  }
}

static void append_rest(void *context, hcen_buffer *out,
                        const hcen_frame *frame, size_t row) {
  sheet *state = context;
  const hcen_series_info *series = frame->series;
  const hcen_path_node *path = frame->buckets[row]->path;
  if (path) {
    hcen_append_path(&state->scratch, path, ";");
    append_scratch(state, out);
  } else {
    append_next_cell(out, NULL);
  }
  for (size_t i = 0; i < state->value_count; i++) {
    size_t column = hcen_find_value(series, state->value_names[i]);
    append_next_cell(out, NULL);
    if (column == series->value_count) continue;
    uint64_t value = frame->values[row * series->value_count + column];
    if (state->scale > 1) {
      hcen_buffer_append_text(out,
                              hcen_format_scaled(value, state->scale).text);
    } else {
      hcen_append_decimal(out, value);
    }
  }
  append_flags(out, frame->flags);
  hcen_buffer_append_text(out, "\n");
}

static hcen_status write_csv(hcen_profile *profile,
                             const hcen_selection *selection, FILE *out,
                             hcen_error *error) {
  sheet state = {.profile = profile, .only_series = selection->series};
  hcen_row_format format = {append_header, append_frame, append_bucket,
                            append_rest, &state};
  hcen_status status =
      hcen_export_rows(profile, selection, &format, out, error);
  free(state.value_names);
  hcen_buffer_free(&state.scratch);
  return status;
}

const hcen_exporter hcen_csv_exporter = {
    .name = "csv",
    .heeds = HCEN_EXPORT_SERIES | HCEN_EXPORT_WINDOW,
    .write = write_csv};
