#include "adapters/scheme/guile/code/forms.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "adapters/scheme/guile/memory.h"

enum { TAB_WIDTH = 8 };

/* ---- Parsing ---- */

static bool opens_list(char byte) { return byte == '(' || byte == '['; }
static bool closes_list(char byte) { return byte == ')' || byte == ']'; }

static const char *past(const char *at, const char *closer) {
  const char *found = strstr(at, closer);
  return found ? found + strlen(closer) : at + strlen(at);
}

static const char *past_nested_comment(const char *at) {
  size_t depth = 0;
  do {
    bool opens = at[0] == '#' && at[1] == '|';
    bool closes = at[0] == '|' && at[1] == '#';
    depth = depth + opens - closes;
    at += opens || closes ? 2 : 1;
  } while (*at && depth);
  return at;
}

/* `#!/usr/bin/guile` opens a comment, and `#!r6rs` does not. */
static bool opens_script_header(const char *at) {
  return at[0] == '#' && at[1] == '!' && !isalpha((unsigned char)at[2]);
}

/* Quotation marks and `#;` are skipped too: what follows them is a form. */
static const char *past_blanks(const char *at) {
  for (;;) {
    if (isspace((unsigned char)*at) || (*at && strchr("'`,", *at))) {
      at += at[0] == ',' && at[1] == '@' ? 2 : 1;
    } else if (*at == ';') {
      at = past(at, "\n");
    } else if (at[0] == '#' && at[1] == '|') {
      at = past_nested_comment(at);
    } else if (opens_script_header(at)) {
      at = past(at + 2, "!#");
    } else if (at[0] == '#' && at[1] && strchr(";'`,", at[1])) {
      at += 2;
    } else {
      return at;
    }
  }
}

static const char *past_atom(const char *at) {
  if (*at == '"') {
    for (at++; *at && *at != '"'; at++) at += at[0] == '\\' && at[1];
    return at + (*at != '\0');
  }
  if (at[0] == '#' && at[1] == '{') return past(at, "}#");
  at += at[0] == '#' && at[1] == '\\' && at[2] ? 3 : 1;
  return at + strcspn(at, "()[]\"; \t\n\v\f\r");
}

static bool find_forms(hcen_forms *forms) {
  size_t capacity = 0;
  if (!HCEN_MAKE_ROOM(forms->extents, forms->count, capacity)) return false;
  forms->extents[forms->count++] = (hcen_form_extent){0};
  hcen_form open = 0, previous = 0;
  for (const char *at = forms->text; *(at = past_blanks(at));) {
    uint32_t start = (uint32_t)(at - forms->text);
    if (closes_list(*at++)) {
      if (!open) continue;
      forms->extents[open].end = start + 1;
      previous = open;
      open = forms->extents[open].parent;
      continue;
    }
    if (!HCEN_MAKE_ROOM(forms->extents, forms->count, capacity)) return false;
    hcen_form form = (hcen_form)forms->count++;
    bool is_list = opens_list(at[-1]);
    if (!is_list) at = past_atom(at - 1);
    size_t end = is_list ? forms->length : (size_t)(at - forms->text);
    forms->extents[form] = (hcen_form_extent){start, (uint32_t)end, open, 0};
    if (previous) forms->extents[previous].next = form;
    previous = is_list ? 0 : form;
    if (is_list) open = form;
  }
  return true;
}

static bool find_lines(hcen_forms *forms) {
  size_t capacity = 0;
  for (const char *at = forms->text; *at; at = past(at, "\n")) {
    if (!HCEN_MAKE_ROOM(forms->line_starts, forms->line_count, capacity))
      return false;
    forms->line_starts[forms->line_count++] = (uint32_t)(at - forms->text);
  }
  return true;
}

bool hcen_forms_parse(hcen_forms *forms, char *text, size_t length) {
  *forms = (hcen_forms){.text = text, .length = strnlen(text, length)};
  if (find_forms(forms) && find_lines(forms)) return true;
  hcen_forms_free(forms);
  return false;
}

void hcen_forms_free(hcen_forms *forms) {
  hcen_guile_free(forms->text);
  hcen_guile_free(forms->extents);
  hcen_guile_free(forms->line_starts);
  *forms = (hcen_forms){0};
}

/* ---- Looking at forms ---- */

static const char *text_of(const hcen_forms *forms, hcen_form form) {
  return forms->text + forms->extents[form].start;
}

static size_t length_of(const hcen_forms *forms, hcen_form form) {
  return forms->extents[form].end - forms->extents[form].start;
}

bool hcen_form_is_list(const hcen_forms *forms, hcen_form form) {
  return form && opens_list(*text_of(forms, form));
}

bool hcen_form_starts_with(const hcen_forms *forms, hcen_form form,
                           const char *prefix) {
  return form && length_of(forms, form) >= strlen(prefix) &&
         strncmp(text_of(forms, form), prefix, strlen(prefix)) == 0;
}

bool hcen_form_is(const hcen_forms *forms, hcen_form form, const char *atom) {
  return hcen_form_starts_with(forms, form, atom) &&
         length_of(forms, form) == strlen(atom);
}

hcen_form hcen_form_element(const hcen_forms *forms, hcen_form list,
                            unsigned place) {
  hcen_form form = list + 1;
  if (!list || form >= forms->count || forms->extents[form].parent != list)
    return 0;
  while (form && place--) form = forms->extents[form].next;
  return form;
}

static size_t offset_of(const hcen_forms *forms, uint32_t line,
                        uint32_t column) {
  const char *at = forms->text + forms->line_starts[line - 1];
  for (uint32_t passed = 0; passed + 1 < column && *at && *at != '\n';) {
    passed += *at == '\t' ? TAB_WIDTH - passed % TAB_WIDTH : 1;
    do at++;
    while ((*at & 0xc0) == 0x80);
  }
  return (size_t)(past_blanks(at) - forms->text);
}

hcen_form hcen_form_at(const hcen_forms *forms, uint32_t line,
                       uint32_t column) {
  if (!line || line > forms->line_count) return 0;
  size_t offset = offset_of(forms, line, column);
  size_t low = 1, high = forms->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (forms->extents[middle].start == offset) return (hcen_form)middle;
    if (forms->extents[middle].start < offset) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return 0;
}

uint32_t hcen_form_line(const hcen_forms *forms, hcen_form form) {
  size_t low = 0, high = form ? forms->line_count : 0;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (forms->line_starts[middle] <= forms->extents[form].start) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return (uint32_t)low;
}

void hcen_form_copy(const hcen_forms *forms, hcen_form form, bool strings,
                    char *out, size_t size) {
  static const char more[] = " ...", hidden[] = "\"...\"";
  const char *at = text_of(forms, form), *end = at + length_of(forms, form);
  size_t used = 0;
  while (at < end && *at != '\n' && *at != ';') {
    bool is_atom = !strchr("()[]'`, \t", *at);
    const char *piece = at, *next = is_atom ? past_atom(at) : at + 1;
    size_t length = (size_t)(next - at);
    if (*at == '"' && !strings) {
      piece = hidden;
      length = strlen(hidden);
    }
    if (used + length + sizeof more > size || memchr(piece, '\n', length))
      break;
    memcpy(out + used, piece, length);
    used += length;
    at = next;
  }
  while (used && isspace((unsigned char)out[used - 1])) used--;
  (void)snprintf(out + used, size - used, "%s", at < end ? more : "");
}
