#include "tools/heapcensus/rank_view.h"

#include <ctype.h>
#include <string.h>

#include "lib/analyze/naming.h"
#include "lib/analyze/provenance_json.h"
#include "lib/text/units.h"

enum { DEFAULT_ROWS = 20, LONGEST_TITLE = 64 };

size_t rows_to_show(const invocation *call, size_t count) {
  uint64_t limit =
      flag_number(call, "limit", flag_given(call, "json") ? 0 : DEFAULT_ROWS);
  return limit && limit < count ? (size_t)limit : count;
}

/* A value's name in words, less a unit that its figure shows anyway. */
static void spell_out(const char *name, char words[LONGEST_TITLE]) {
  static const char suffix[] = "_bytes";
  snprintf(words, LONGEST_TITLE, "%s", name);
  char *unit = strstr(words, suffix);
  if (unit && strcmp(unit, suffix) == 0) *unit = '\0';
  for (; *words; words++) {
    if (*words == '_') *words = ' ';
  }
}

void print_amount(const hcen_value_column *column, uint64_t value) {
  char words[LONGEST_TITLE];
  spell_out(column->name, words);
  fputs(hcen_format_value(value, column->unit).text, stdout);
  if (strcmp(column->name, "bytes") != 0)
    hcen_print(stdout, HCEN_PLAIN, " %s", words);
}

static void add_column(hcen_table *table, const char *name,
                       hcen_alignment alignment) {
  char title[LONGEST_TITLE];
  spell_out(name, title);
  for (char *at = title; *at; at++) *at = (char)toupper((unsigned char)*at);
  hcen_table_add_column(table, title, alignment);
}

void add_value_column(hcen_table *table, const char *name) {
  add_column(table, name, HCEN_RIGHT);
}

/* "group" is the label; "source" the file and line; "largest" the name of the
 * largest member. The rest are provenance keys. */
static const char *const *columns_of(hcen_group_key key) {
  static const char *const site[] = {"name", "source", "kind", NULL};
  static const char *const id[] = {"group", "name", "source",
                                   "kind",  "type", NULL};
  static const char *const holder[] = {"name", "source", NULL};
  static const char *const line[] = {"group", "largest", NULL};
  static const char *const other[] = {"group", NULL};
  return key == HCEN_BY_SITE     ? site
         : key == HCEN_BY_ID     ? id
         : key == HCEN_BY_HOLDER ? holder
         : key == HCEN_BY_LINE   ? line
                                 : other;
}

void add_group_columns(hcen_table *table, hcen_group_key key) {
  const char *const *columns = columns_of(key);
  bool named_for_key = key != HCEN_BY_SITE;
  for (size_t i = 0; columns[i]; i++) {
    const char *title =
        i == 0 && named_for_key ? hcen_group_key_name(key) : columns[i];
    add_column(table, strcmp(title, "largest") == 0 ? "name" : title,
               HCEN_LEFT);
  }
}

static void append_cell_text(hcen_buffer *out, const hcen_rank *rank,
                             const char *column) {
  const char *name = hcen_identity_name(rank->identity);
  if (strcmp(column, "group") == 0) {
    hcen_buffer_append_text(out, rank->group->label);
  } else if (!rank->group->known && strcmp(column, "largest") != 0) {
    if (strcmp(column, "name") == 0)
      hcen_buffer_append_text(out, rank->group->label);
  } else if (strcmp(column, "source") == 0) {
    hcen_append_location(out, rank->identity);
  } else if (strcmp(column, "largest") == 0) {
    hcen_buffer_printf(out, "%s%s", name,
                       hcen_rank_field(rank, "name") ? "" : " and others");
  } else {
    const char *value = hcen_rank_field(rank, column);
    bool repeats_name =
        value && strcmp(column, "name") != 0 && strcmp(value, name) == 0;
    if (value && !repeats_name) hcen_buffer_append_text(out, value);
  }
}

static hcen_style style_of(const char *column) {
  if (strcmp(column, "source") == 0) return HCEN_CYAN;
  bool is_detail = strcmp(column, "kind") == 0 || strcmp(column, "type") == 0;
  return is_detail ? HCEN_DIM : HCEN_PLAIN;
}

void add_group_cells(hcen_table *table, hcen_group_key key,
                     const hcen_rank *rank, const char *rest) {
  const char *const *columns = columns_of(key);
  hcen_buffer text = {0};
  for (size_t i = 0; columns[i]; i++) {
    hcen_buffer_truncate(&text, 0);
    if (rank) append_cell_text(&text, rank, columns[i]);
    if (!rank && i == 0) hcen_buffer_append_text(&text, rest);
    hcen_table_add_cell(table, rank ? style_of(columns[i]) : HCEN_DIM,
                        hcen_buffer_text(&text));
    table->text.failed |= text.failed;
  }
  hcen_buffer_free(&text);
}

void write_group(hcen_json *json, hcen_group_key key, const hcen_rank *rank,
                 const hcen_series_info *series) {
  static const char *const keys[] = {"kind",   "type", "label",
                                     "module", "file", "line"};
  if (key == HCEN_BY_ID) {
    hcen_json_string(json, "id", rank->group->label);
    hcen_json_provenance(json, rank->identity, series);
    return;
  }
  bool known = rank->group->known;
  bool is_site = known && (key == HCEN_BY_SITE || key == HCEN_BY_HOLDER);
  hcen_json_string(
      json, "name",
      is_site ? hcen_identity_name(rank->identity) : rank->group->label);
  for (size_t i = 0; known && i < HCEN_COUNT_OF(keys); i++) {
    hcen_json_field(json, keys[i], hcen_rank_field(rank, keys[i]));
  }
}

void write_snapshot(hcen_json *json, const hcen_snapshot *snapshot) {
  hcen_json_uint(json, "frame", snapshot->frame_index);
  hcen_json_seconds(json, "time", snapshot->time_ns);
  hcen_json_uint(json, "frames", snapshot->frames_in_series);
  hcen_json_flags(json, snapshot->flags);
  hcen_json_begin_object(json, "total");
  hcen_json_values(json, snapshot->series, snapshot->totals);
  hcen_json_end_object(json);
}
