#include "tools/heapcensus/views/rank_view.h"

#include <ctype.h>
#include <string.h>

#include "lib/profile/naming.h"
#include "lib/profile/provenance_json.h"
#include "lib/profile/scaled.h"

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

static const char *singular_of(const char *words) {
  static const char *const nouns[][2] = {
      {"objects", "object"}, {"samples", "sample"}, {"entries", "entry"},
      {"threads", "thread"}, {"writes", "write"},   {"ticks", "tick"}};
  for (size_t i = 0; i < HCEN_COUNT_OF(nouns); i++) {
    if (strcmp(nouns[i][0], words) == 0) return nouns[i][1];
  }
  return words;
}

hcen_figure format_figure(const hcen_value_column *kind, uint64_t value,
                          uint64_t scale) {
  return scale > 1 ? hcen_format_scaled(value, scale)
                   : hcen_format_value(value, kind->unit);
}

void print_amount(const hcen_value_column *kind, uint64_t value,
                  uint64_t scale) {
  char words[LONGEST_TITLE];
  spell_out(kind->name, words);
  fputs(format_figure(kind, value, scale).text, stdout);
  if (strcmp(kind->name, "bytes") != 0) {
    hcen_print(stdout, HCEN_PLAIN, " %s",
               value == scale ? singular_of(words) : words);
  }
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

typedef enum column {
  NO_MORE_COLUMNS = 0,
  NAME,
  ID,
  SOURCE,
  KIND,
  TYPE,
  LARGEST_MEMBER
} column;

static const column *columns_of(hcen_group_key key) {
  static const column site[] = {NAME, SOURCE, KIND, NO_MORE_COLUMNS};
  static const column id[] = {ID, NAME, SOURCE, KIND, TYPE, NO_MORE_COLUMNS};
  static const column line[] = {NAME, LARGEST_MEMBER, NO_MORE_COLUMNS};
  static const column other[] = {NAME, NO_MORE_COLUMNS};
  if (key == HCEN_BY_SITE || key == HCEN_BY_HOLDER) return site;
  return key == HCEN_BY_ID ? id : key == HCEN_BY_LINE ? line : other;
}

static const struct {
  const char *title;
  hcen_style style;
} looks[] = {
    [NAME] = {"name", HCEN_PLAIN},    [ID] = {"id", HCEN_PLAIN},
    [SOURCE] = {"source", HCEN_CYAN}, [KIND] = {"kind", HCEN_DIM},
    [TYPE] = {"type", HCEN_DIM},      [LARGEST_MEMBER] = {"name", HCEN_DIM}};

void add_group_columns(hcen_table *table, hcen_group_key key) {
  const column *columns = columns_of(key);
  for (size_t i = 0; columns[i]; i++) {
    bool named_for_key = i == 0 && key != HCEN_BY_SITE;
    add_column(
        table,
        named_for_key ? hcen_group_key_name(key) : looks[columns[i]].title,
        HCEN_LEFT);
  }
}

static void append_unless_same(hcen_buffer *out, const char *text,
                               const char *shown) {
  if (text && strcmp(text, shown) != 0) hcen_buffer_append_text(out, text);
}

static void append_cell(hcen_buffer *out, hcen_group_key key,
                        const hcen_rank *rank, column which) {
  const char *name = hcen_rank_name(rank, key);
  if (which == NAME) {
    append_unless_same(out, name, key == HCEN_BY_ID ? rank->group->label : "");
  } else if (which == ID) {
    hcen_buffer_append_text(out, rank->group->label);
  } else if (which == LARGEST_MEMBER) {
    append_unless_same(out, hcen_identity_name(rank->identity), name);
    if (!hcen_rank_field(rank, "name")) {
      hcen_buffer_append_text(out, " and others");
    }
  } else if (rank->group->known && which == SOURCE) {
    hcen_append_location(out, rank->identity);
  } else if (rank->group->known && !hcen_is_path_piece(rank->identity)) {
    append_unless_same(out, hcen_rank_field(rank, looks[which].title), name);
  }
}

void add_group_cells(hcen_table *table, hcen_group_key key,
                     const hcen_rank *rank, const char *rest) {
  const column *columns = columns_of(key);
  hcen_buffer text = {0};
  for (size_t i = 0; columns[i]; i++) {
    if (rank) append_cell(&text, key, rank, columns[i]);
    if (!rank && i == 0) hcen_buffer_append_text(&text, rest);
    hcen_table_take_cell(table, rank ? looks[columns[i]].style : HCEN_DIM,
                         &text);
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
  hcen_json_string(json, "name", hcen_rank_name(rank, key));
  for (size_t i = 0; rank->group->known && i < HCEN_COUNT_OF(keys); i++) {
    hcen_json_field(json, keys[i], hcen_rank_field(rank, keys[i]));
  }
}

void write_snapshot(hcen_json *json, const hcen_snapshot *snapshot) {
  hcen_json_uint(json, "frame", snapshot->frame_index);
  hcen_json_seconds(json, "time", snapshot->time_ns);
  hcen_json_uint(json, "frames", snapshot->frames_in_series);
  hcen_json_flags(json, snapshot->flags);
  if (snapshot->scale > 1) hcen_json_uint(json, "scale", snapshot->scale);
  hcen_json_begin_object(json, "total");
  hcen_json_values(json, snapshot->series, snapshot->totals);
  hcen_json_end_object(json);
}
