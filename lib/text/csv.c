#include "lib/text/csv.h"

#include <string.h>

#include "lib/text/escape.h"

/* Spreadsheets may trim spaces before they look for a formula. */
static bool needs_guard(const char *text) {
  text += strspn(text, " ");
  return *text && strchr("=+-@'", *text);
}

static void append_quoted(hcen_buffer *out, const char *text) {
  hcen_buffer_append_text(out, "\"");
  for (; *text; text++) {
    if (*text == '"') hcen_buffer_append_text(out, "\"");
    hcen_buffer_append(out, text, 1);
  }
  hcen_buffer_append_text(out, "\"");
}

void hcen_append_csv_cell(hcen_buffer *out, const char *text) {
  hcen_buffer cell = {0};
  if (needs_guard(text)) hcen_buffer_append_text(&cell, "'");
  hcen_append_escaped(&cell, text);
  const char *safe = hcen_buffer_text(&cell);
  /* In some locales a semicolon separates cells. */
  if (strpbrk(safe, "\",;")) {
    append_quoted(out, safe);
  } else {
    hcen_buffer_append_text(out, safe);
  }
  out->failed |= cell.failed;
  hcen_buffer_free(&cell);
}
