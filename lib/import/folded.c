/* Folded stacks, as flame graph tools write them. They have no times, so the
 * whole file is one frame. */
#include <string.h>

#include "lib/base/decimal.h"
#include "lib/import/folded_lines.h"
#include "lib/import/folded_survey.h"
#include "lib/import/names.h"

enum { SNIFFED_LINES = 50 };

typedef struct folded_state {
  hcen_folded_form form;
  hcen_lines lines;
  const hcen_series_info *series;
  const hcen_domain_info *domain;
} folded_state;

static const hcen_path_node *read_stack(hcen_import *import,
                                        const folded_state *folded,
                                        hcen_slice stack) {
  const hcen_path_node *path = NULL;
  for (hcen_slice name;
       !hcen_import_failed(import) && hcen_folded_take_frame(&stack, &name);) {
    hcen_named *frame =
        hcen_import_named(import, &import->names, name.at, name.length);
    if (!frame) break;
    if (!frame->identity) hcen_import_identify(import, frame, folded->domain);
    path = hcen_import_path(import, path, frame->identity);
  }
  return path;
}

/* The last count is the first value, as it is what a flame graph draws. */
static bool take_counts(const folded_state *folded, hcen_slice *line,
                        uint64_t *values) {
  for (size_t i = 0; i < folded->series->value_count; i++) {
    hcen_slice count;
    if (!hcen_folded_take_count(line, &count) ||
        !hcen_scale_decimal(count.at, count.length, folded->form.scale,
                            &values[i])) {
      return false;
    }
  }
  return true;
}

static void read_line(hcen_import *import, folded_state *folded,
                      hcen_slice line) {
  uint64_t values[2];
  if (hcen_folded_is_filler(line)) return;
  if (take_counts(folded, &line, values)) {
    hcen_key key = {.path = read_stack(import, folded, line)};
    hcen_import_row(import, folded->series,
                    hcen_import_bucket(import, folded->series, &key), values);
  } else if (folded->lines.unterminated) {
    import->finished = false;
    hcen_import_warn(import, "the last line is cut short, and is left out");
  } else {
    hcen_import_damage(import,
                       "expected a stack, a space and a count in plain "
                       "digits; skipped the line");
  }
}

static void begin(hcen_import *import, folded_state *folded) {
  static const hcen_key_info KEY = {"stack", NULL};
  static const hcen_value_column VALUES[] = {
      {"samples", "count", HCEN_DELTA},
      {"samples_before", "count", HCEN_DELTA}};
  folded->form = hcen_survey_folded(import);
  folded->domain = hcen_import_domain(import, "frame", false);
  folded->series = hcen_import_series(
      import,
      (hcen_series_info){.name = "stacks",
                         .keys = &KEY,
                         .key_count = 1,
                         .values = VALUES,
                         .value_count = folded->form.has_two_counts ? 2 : 1});
  import->finished = true;
  import->place_unit = NULL;
  if (folded->form.scale > 1) {
    hcen_import_number_note(import, "scale", folded->form.scale);
  }
  if (folded->form.is_rounded) {
    hcen_import_warn(import, "counts are rounded to the nearest %g",
                     1 / (double)folded->form.scale);
  }
}

static void advance(hcen_import *import, void *state) {
  folded_state *folded = state;
  if (!folded->series) begin(import, folded);
  while (!hcen_import_should_yield(import)) {
    hcen_slice line;
    if (hcen_next_line(import, &folded->lines, &line)) {
      read_line(import, folded, line);
    } else {
      hcen_import_frame(import, folded->series, 0, 0);
      import->done = true;
    }
  }
}

static bool is_text(hcen_slice line) {
  for (size_t i = 0; i < line.length; i++) {
    if ((unsigned char)line.at[i] < '\t') return false;
  }
  return true;
}

/* Many a text has a line that ends in a number, so most lines must. Where the
 * first bytes end within a line, semicolons stand in for its count. */
static bool recognises(const uint8_t *bytes, size_t length) {
  hcen_slice text = {(const char *)bytes, length};
  int stacks = 0;
  int others = 0;
  while (text.length > 0 && stacks + others < SNIFFED_LINES) {
    hcen_slice line = hcen_sniff_line(&text);
    if (hcen_folded_is_filler(line)) continue;
    hcen_slice count;
    bool is_cut = line.at + line.length == (const char *)bytes + length;
    if (is_text(line) && (hcen_folded_take_count(&line, &count) ||
                          (is_cut && length >= HCEN_SNIFFED_BYTES &&
                           memchr(line.at, ';', line.length)))) {
      stacks++;
    } else if (!is_cut) {
      others++;
    }
  }
  return stacks > others;
}

const hcen_importer hcen_folded_importer = {"folded", sizeof(folded_state),
                                            recognises, advance, NULL};
