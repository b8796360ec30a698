/* One JSON object for each row of each frame. */
#include "lib/export/row_export.h"
#include "lib/profile/naming.h"
#include "lib/profile/provenance_json.h"

/* Each part of a row borrows the caller's buffer for a JSON writer. */
static hcen_json continue_row(const hcen_buffer *out) {
  return (hcen_json){.text = *out, .needs_comma = true};
}

static void append_frame(hcen_buffer *out, const hcen_frame *frame) {
  hcen_json json = {.text = *out};
  hcen_json_begin_object(&json, NULL);
  hcen_json_string(&json, "series", frame->series->name);
  hcen_json_uint(&json, "frame", frame->index);
  hcen_json_seconds(&json, "time", frame->time_ns);
  if (frame->flags) hcen_json_flags(&json, frame->flags);
  *out = json.text;
}

/* "name" and "stack" tell of one identity and one path. */
static bool has_further_keys(const hcen_series_info *series) {
  return series->key_count > 2 ||
         (series->key_count == 2 &&
          !series->keys[0].domain == !series->keys[1].domain);
}

static void write_place(hcen_json *json, const hcen_identity *identity) {
  hcen_json_field(json, "file", hcen_identity_field(identity, "file"));
  hcen_json_field(json, "line", hcen_identity_field(identity, "line"));
}

static void write_keys(hcen_json *json, const hcen_series_info *series,
                       const hcen_bucket *bucket) {
  hcen_json_begin_array(json, "keys");
  for (size_t i = 0; i < series->key_count; i++) {
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "key", series->keys[i].name);
    if (series->keys[i].domain) {
      hcen_json_string(json, "name",
                       hcen_identity_name(bucket->keys[i].identity));
      write_place(json, bucket->keys[i].identity);
    } else {
      hcen_json_stack(json, bucket->keys[i].path);
    }
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

static void append_bucket(hcen_buffer *out, const hcen_series_info *series,
                          const hcen_bucket *bucket) {
  hcen_json json = continue_row(out);
  hcen_json_string(&json, "id", hcen_row_id(series, bucket));
  if (series->key_count) {
    hcen_json_provenance(&json, bucket->identity, series);
  } else {
    hcen_json_string(&json, "name", series->name);
  }
  if (has_further_keys(series)) write_keys(&json, series, bucket);
  *out = json.text;
}

static void append_rest(void *context, hcen_buffer *out,
                        const hcen_frame *frame, size_t row) {
  uint64_t scale = hcen_profile_scale(context);
  const hcen_series_info *series = frame->series;
  hcen_json json = continue_row(out);
  if (hcen_series_has_paths(series)) {
    hcen_json_stack(&json, frame->buckets[row]->path);
  }
  hcen_json_values(&json, series, &frame->values[row * series->value_count]);
  if (scale > 1) hcen_json_uint(&json, "scale", scale);
  hcen_json_end_object(&json);
  hcen_json_end_line(&json);
  *out = json.text;
}

static hcen_status write_jsonl(hcen_profile *profile,
                               const hcen_selection *selection, FILE *out,
                               hcen_error *error) {
  hcen_row_format format = {.frame = append_frame,
                            .bucket = append_bucket,
                            .rest = append_rest,
                            .context = profile};
  return hcen_export_rows(profile, selection, &format, out, error);
}

const hcen_exporter hcen_jsonl_exporter = {
    .name = "jsonl",
    .heeds = HCEN_EXPORT_SERIES | HCEN_EXPORT_WINDOW,
    .write = write_jsonl};
