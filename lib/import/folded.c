/* Folded stacks, as flame graph tools write them: "main;parse;lex 42". They
 * have no times, so the whole file is one frame. */
#include <string.h>

#include "lib/import/lines.h"
#include "lib/import/names.h"

enum { SNIFFED_LINES = 50 };

typedef struct folded_state {
  hcen_lines lines;
  const hcen_series_info *series;
  const hcen_domain_info *domain;
  bool warned_of_fraction;
} folded_state;

static bool split_line(hcen_slice line, hcen_slice *stack, uint64_t *count,
                       bool *exact) {
  hcen_slice word;
  if (memchr(line.at, 0, line.length) ||
      !hcen_split_last_word(line, stack, &word)) {
    return false;
  }
  /* "1,234" could be a little over one, or over a thousand. */
  bool ambiguous = word.length > 4 && word.at[word.length - 4] == ',';
  return !ambiguous && hcen_parse_decimal(word, 0, count, exact);
}

static const hcen_path_node *read_stack(hcen_import *import,
                                        const folded_state *folded,
                                        hcen_slice stack) {
  const hcen_path_node *path = NULL;
  while (stack.length > 0 && !hcen_import_failed(import)) {
    const char *end = memchr(stack.at, ';', stack.length);
    size_t length = end ? (size_t)(end - stack.at) : stack.length;
    hcen_slice name = hcen_trim((hcen_slice){stack.at, length});
    length += end != NULL;
    stack = (hcen_slice){stack.at + length, stack.length - length};
    if (name.length == 0) continue;

    hcen_named *frame =
        hcen_import_named(import, &import->names, name.at, name.length);
    if (!frame) break;
    if (!frame->identity) hcen_import_identify(import, frame, folded->domain);
    path = hcen_import_path(import, path, frame->identity);
  }
  return path;
}

/* A stack may itself start with '#', as Scheme's "#<procedure>" does. */
static bool is_comment(hcen_slice line) {
  return hcen_take_prefix(&line, "#") &&
         (line.length == 0 || *line.at == ' ' || *line.at == '#');
}

static void read_line(hcen_import *import, folded_state *folded,
                      hcen_slice line) {
  hcen_slice stack;
  uint64_t count = 0;
  bool exact = true;
  if (hcen_trim(line).length == 0 || is_comment(line)) return;
  if (!split_line(line, &stack, &count, &exact)) {
    if (folded->lines.unterminated) {
      import->finished = false;
      hcen_import_warn(import, "the last line is cut short, and is left out");
    } else {
      hcen_import_damage(import,
                         "expected a stack, a space and a count in plain "
                         "digits; skipped the line");
    }
    return;
  }
  if (!exact && !folded->warned_of_fraction) {
    folded->warned_of_fraction = true;
    hcen_import_warn(import, "counts with a fraction are rounded");
  }
  hcen_key key = {.path = read_stack(import, folded, stack)};
  hcen_import_row(import, folded->series,
                  hcen_import_bucket(import, folded->series, &key), &count);
}

static void advance(hcen_import *import, void *state) {
  folded_state *folded = state;
  if (!folded->series) {
    folded->domain = hcen_import_domain(import, "frame", false);
    folded->series = hcen_import_stacks_series(import);
    import->finished = true;
  }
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
    if (line.length == 0 || is_comment(line)) continue;
    hcen_slice stack;
    uint64_t count = 0;
    bool exact = true;
    bool is_cut = line.at + line.length == (const char *)bytes + length;
    if (is_text(line) && (split_line(line, &stack, &count, &exact) ||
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
