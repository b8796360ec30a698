#include "lib/text/table.h"

#include <string.h>

#include "lib/text/escape.h"
#include "lib/text/utf8.h"

enum {
  GAP = 2,
  NARROWEST_CUT = 20,
  /* One huge name must not push every other row out this far. */
  WIDEST_PADDING = 80
};

static const char *entry_text(const hcen_table *table, size_t offset) {
  return (const char *)table->text.bytes + offset + 1;
}

static void add_entry(hcen_table *table, hcen_table_column *column,
                      hcen_style style, const char *text) {
  size_t offset = table->text.length;
  uint8_t style_byte = (uint8_t)style;
  hcen_buffer_append(&table->text, &style_byte, 1);
  hcen_append_escaped(&table->text, text);
  hcen_buffer_append(&table->text, "", 1);
  if (table->text.failed) return;
  size_t width = hcen_display_width(entry_text(table, offset));
  if (width > column->width) column->width = width;
}

void hcen_table_add_column(hcen_table *table, const char *title,
                           hcen_alignment alignment) {
  if (table->column_count == HCEN_MAX_TABLE_COLUMNS) {
    table->text.failed = true;
    return;
  }
  hcen_table_column *column = &table->columns[table->column_count++];
  column->alignment = alignment;
  add_entry(table, column, HCEN_BOLD, title);
}

void hcen_table_add_cell(hcen_table *table, hcen_style style,
                         const char *text) {
  hcen_table_column *column =
      &table->columns[table->cell_count++ % table->column_count];
  column->used |= text && *text;
  add_entry(table, column, style, text ? text : "");
}

void hcen_table_take_cell(hcen_table *table, hcen_style style,
                          hcen_buffer *text) {
  hcen_table_add_cell(table, style, hcen_buffer_text(text));
  table->text.failed |= text->failed;
  hcen_buffer_truncate(text, 0);
}

/* Takes one cell from the widest column of text, if the table needs that. */
static bool narrow(hcen_table *table, size_t limit) {
  hcen_table_column *widest = NULL;
  size_t total = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    hcen_table_column *column = &table->columns[i];
    if (!column->used) continue;
    total += column->width + GAP;
    if (column->alignment == HCEN_RIGHT) continue;
    if (!widest || column->width > widest->width) widest = column;
  }
  if (total <= limit + GAP || !widest || widest->width <= NARROWEST_CUT) {
    return false;
  }
  widest->width--;
  return true;
}

/* Keeps both ends: names differ at the start, and lines are at the end.
 * Returns the width printed. */
static size_t print_cut(FILE *out, const char *text, size_t width) {
  size_t head_width = (width - 3) / 2;
  size_t head = hcen_bytes_in_width(text, head_width);
  const char *tail = text + hcen_bytes_in_width(text, hcen_display_width(text) -
                                                          head_width + 1);
  fprintf(out, "%.*s...%s", (int)head, text, tail);
  if (hcen_bytes_in_width(text, head_width - 1) == head) head_width--;
  return head_width + 3 + hcen_display_width(tail);
}

/* Padding is owed until more text follows, so no line ends in spaces. */
static void print_entry(const hcen_table *table, size_t offset,
                        const hcen_table_column *column, bool cuts,
                        size_t *owed, FILE *out) {
  const char *text = entry_text(table, offset);
  hcen_style style = (hcen_style)table->text.bytes[offset];
  size_t width = hcen_display_width(text);
  size_t room = column->width;
  if (!cuts && room > WIDEST_PADDING) room = WIDEST_PADDING;
  if (column->alignment == HCEN_RIGHT && width < room) {
    *owed += room - width;
    room = width;
  }
  if (*text) {
    fprintf(out, "%*s", (int)*owed, "");
    *owed = 0;
    if (style != HCEN_PLAIN) hcen_set_style(out, style);
    if (cuts && width > room) {
      width = print_cut(out, text, room);
    } else {
      fputs(text, out);
    }
    if (style != HCEN_PLAIN) hcen_set_style(out, HCEN_PLAIN);
  }
  *owed += GAP + (width < room ? room - width : 0);
}

/* Returns the offset of the next row. */
static size_t print_row(const hcen_table *table, size_t offset, bool cuts,
                        FILE *out) {
  size_t owed = 0;
  for (size_t i = 0; i < table->column_count; i++) {
    if (offset == table->text.length) break;
    const hcen_table_column *column = &table->columns[i];
    if (column->used) print_entry(table, offset, column, cuts, &owed, out);
    offset += strlen(entry_text(table, offset)) + 2;
  }
  fputc('\n', out);
  return offset;
}

/* The heading is the first row, unless all its titles are empty. */
static size_t first_row(const hcen_table *table) {
  size_t offset = 0;
  for (size_t i = 0; i < table->column_count; i++, offset += 2) {
    if (*entry_text(table, offset)) return 0;
  }
  return offset;
}

bool hcen_table_finish(hcen_table *table, FILE *out) {
  bool whole = !table->text.failed;
  size_t limit = table->keeps_whole_cells ? 0 : hcen_terminal_width(out);
  while (limit && narrow(table, limit)) continue;
  if (whole && table->cell_count) {
    for (size_t offset = first_row(table); offset < table->text.length;) {
      offset = print_row(table, offset, limit > 0, out);
    }
  }
  hcen_buffer_free(&table->text);
  return whole;
}
