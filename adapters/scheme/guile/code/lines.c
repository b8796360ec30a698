#include "adapters/scheme/guile/code/lines.h"

#include "adapters/scheme/guile/memory.h"

/* The header is the same in every file, up to the names. */
enum {
  HEADER_LENGTH_AT = 6,
  HEADER_LENGTH_END = 10,
  FILE_NAMES_AT = 25,
  BYTES_AFTER_FILE_NAME = 4,
  INSTRUCTION_BYTES = 4,
  LINE_BASE = -4,
  LINE_RANGE = 15,
  ROWS_PER_BOOKMARK = 64
};

enum {
  EXTENDED = 0,
  ADVANCE_OFFSET = 2,
  ADVANCE_LINE = 3,
  SET_FILE = 4,
  SET_COLUMN = 5,
  ADVANCE_OFFSET_FAR = 8,
  FIRST_SPECIAL = 10,
  EXTENDED_SET_ADDRESS = 2
};

static hcen_line_row before_first_row(const hcen_line_table *table) {
  uint32_t length;
  hcen_bytes_peek(table->section, HEADER_LENGTH_AT, &length, sizeof length);
  return (hcen_line_row){
      .rest = hcen_bytes_from(table->section, HEADER_LENGTH_END + length),
      .file = 1,
      .line = 1};
}

static bool set_address(hcen_line_row *row) {
  hcen_bytes_byte(&row->rest);
  uintptr_t address;
  if (hcen_bytes_byte(&row->rest) != EXTENDED_SET_ADDRESS) return false;
  hcen_bytes_take(&row->rest, &address, sizeof address);
  row->offset = (uint32_t)address;
  return true;
}

static bool next_row(hcen_line_row *row) {
  for (;;) {
    unsigned code = hcen_bytes_byte(&row->rest);
    if (code >= FIRST_SPECIAL) {
      row->offset += (code - FIRST_SPECIAL) / LINE_RANGE * INSTRUCTION_BYTES;
      row->line += (code - FIRST_SPECIAL) % LINE_RANGE + (unsigned)LINE_BASE;
      return true;
    }
    switch (code) {
      case ADVANCE_OFFSET:
        row->offset += hcen_bytes_number(&row->rest, false) * INSTRUCTION_BYTES;
        break;
      case ADVANCE_OFFSET_FAR:
        row->offset += (255 - FIRST_SPECIAL) / LINE_RANGE * INSTRUCTION_BYTES;
        break;
      case ADVANCE_LINE:
        row->line += hcen_bytes_number(&row->rest, true);
        break;
      case SET_FILE:
        row->file = hcen_bytes_number(&row->rest, false);
        break;
      case SET_COLUMN:
        row->column = hcen_bytes_number(&row->rest, false);
        break;
      default:
        if (code != EXTENDED || !set_address(row)) return false;
    }
  }
}

hcen_line_row hcen_line_table_find(hcen_line_table *table, size_t offset) {
  size_t low = 0, high = table->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (table->bookmarks[middle].offset <= offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  hcen_line_row found = low ? table->bookmarks[low - 1] : (hcen_line_row){0};
  hcen_line_row row = low ? found : before_first_row(table);
  bool is_new_ground = low == table->count;
  for (size_t rows = 1; next_row(&row) && row.offset <= offset; rows++) {
    found = row;
    if (is_new_ground && rows % ROWS_PER_BOOKMARK == 0 &&
        HCEN_MAKE_ROOM(table->bookmarks, table->count, table->capacity))
      table->bookmarks[table->count++] = row;
  }
  return found;
}

const char *hcen_line_table_file(const hcen_line_table *table, uint32_t file) {
  size_t offset = FILE_NAMES_AT;
  for (uint32_t number = 1; number <= file; number++) {
    const char *name = hcen_bytes_string(table->section, offset);
    if (!name || number == file) return name;
    offset += strlen(name) + BYTES_AFTER_FILE_NAME;
  }
  return NULL;
}

const char *hcen_line_table_own_file(const hcen_line_table *table) {
  hcen_line_row row = before_first_row(table);
  return next_row(&row) ? hcen_line_table_file(table, row.file) : NULL;
}
