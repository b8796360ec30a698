#include "lib/findings/haskell_source.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Each list has patterns of words, and ends with NULL. */
static const char *const MAKES_IOREF[] = {"newIORef", "newSTRef", NULL};
static const char *const MAKES_MVAR[] = {"newMVar", "newEmptyMVar", "newChan",
                                         "dupChan", NULL};
static const char *const MAKES_TVAR[] = {"new*T*Var*", "new*TChan*",
                                         "newT*Queue*", "dupTChan", NULL};
static const char *const WRITES[] = {
    "*[mM]odify*Ref*", "modify*Var*", "*[wW]rite*Ref*",
    "writeTVar",       "write*Chan",  "writeT*Queue",
    "put*MVar",        "swap*Var",    NULL};
static const char *const FORKS[] = {"fork*", "async", NULL};
static const char *const DEEP_LOOPS[] = {"mapM",     "forM",       "traverse",
                                         "sequence", "replicateM", "filterM",
                                         "zipWithM", "foldr",      NULL};

static bool is_word_byte(char byte) {
  return isalnum((unsigned char)byte) || byte == '_' || byte == '\'' ||
         (unsigned char)byte >= 0x80;
}

static const char *after_string(const char *at) {
  for (at++; *at && *at != '"'; at++) {
    if (*at == '\\' && at[1]) at++;
  }
  return *at ? at + 1 : at;
}

/* The first word from `at` that is not in a string or a line comment. At the
 * end of the line it is empty. */
static hcen_word word_from(const char *at) {
  while (*at && !is_word_byte(*at)) {
    if (strncmp(at, "--", 2) == 0) return (hcen_word){at, 0};
    at = *at == '"' ? after_string(at) : at + 1;
  }
  hcen_word word = {at, 0};
  while (is_word_byte(at[word.length])) word.length++;
  return word;
}

static hcen_word word_after(hcen_word word) {
  return word_from(word.text + word.length);
}

static bool same_word(hcen_word a, hcen_word b) {
  return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static bool mentions(const char *line, hcen_word name) {
  hcen_word word = word_from(line);
  while (word.length && !same_word(word, name)) word = word_after(word);
  return word.length > 0;
}

static bool mentions_any(const char *line, const char *const *patterns) {
  if (strncmp(line, "import ", strlen("import ")) == 0) return false;
  for (hcen_word word = word_from(line); word.length; word = word_after(word)) {
    char text[32];
    snprintf(text, sizeof text, "%.*s", (int)word.length, word.text);
    for (const char *const *pattern = patterns; *pattern; pattern++) {
      if (fnmatch(*pattern, text, 0) == 0) return true;
    }
  }
  return false;
}

bool hcen_is_haskell(const hcen_source_file *file) {
  return fnmatch("*.hs", file->name, 0) == 0;
}

hcen_word hcen_haskell_bound_name(const hcen_source_file *file, uint64_t line) {
  return word_from(hcen_source_line(file, line));
}

static bool starts_declaration(const char *line) {
  return is_word_byte(line[0]);
}

static bool starts_equation(const char *line) {
  if (!starts_declaration(line)) return false;
  const char *rest = line + word_from(line).length;
  return strncmp(rest + strspn(rest, " "), "::", 2) != 0 && rest[0] != ',' &&
         strncmp(line, "import ", strlen("import ")) != 0;
}

uint64_t hcen_haskell_enclosing(const hcen_source_file *file, uint64_t line) {
  if (line > file->line_count) return 0;
  while (line > 0 && !starts_declaration(hcen_source_line(file, line))) line--;
  return line;
}

static uint64_t definition_of(const hcen_source_file *file, hcen_word name) {
  for (uint64_t line = 1; line <= file->line_count; line++) {
    const char *text = hcen_source_line(file, line);
    if (starts_equation(text) && same_word(word_from(text), name)) return line;
  }
  return 0;
}

uint64_t hcen_haskell_callee(const hcen_source_file *file, uint64_t line,
                             uint64_t column) {
  const char *text = hcen_source_line(file, line);
  hcen_word caller =
      hcen_haskell_bound_name(file, hcen_haskell_enclosing(file, line));
  uint64_t before = 0;
  for (hcen_word word = word_from(text); word.length; word = word_after(word)) {
    bool qualified = word.text > text && word.text[-1] == '.';
    if (qualified || same_word(word, caller)) continue;
    uint64_t found = definition_of(file, word);
    if (!found) continue;
    if ((uint64_t)(word.text - text) + 1 >= column) return found;
    before = found;
  }
  return before;
}

static const char *const *makers_of(const char *cell) {
  if (strcmp(cell, "IORef") == 0) return MAKES_IOREF;
  return strcmp(cell, "MVar") == 0 ? MAKES_MVAR : MAKES_TVAR;
}

uint64_t hcen_haskell_cell_named(const hcen_source_file *file, uint64_t line,
                                 const char *cell) {
  const char *use = hcen_source_line(file, line);
  uint64_t found = 0;
  /* The nearest binding above; failing that, a parameter is often named as it
   * is by a caller further down. */
  for (uint64_t at = 1; at <= file->line_count && !(found && at > line); at++) {
    const char *text = hcen_source_line(file, at);
    if (mentions_any(text, makers_of(cell)) && mentions(use, word_from(text))) {
      found = at;
    }
  }
  return found;
}

/* The next line after `after` with one of the words, in the equation that
 * `line` is in, or anywhere if that is 0. */
static uint64_t next_with(const hcen_source_file *file, uint64_t line,
                          const char *const *patterns, uint64_t after) {
  if (line > file->line_count) return 0;
  uint64_t first = hcen_haskell_enclosing(file, line);
  for (uint64_t at = after < first ? first : after + 1; at <= file->line_count;
       at++) {
    const char *text = hcen_source_line(file, at);
    if (line && at > first && starts_declaration(text)) break;
    if (mentions_any(text, patterns)) return at;
  }
  return 0;
}

uint64_t hcen_haskell_cell_nearby(const hcen_source_file *file, uint64_t line,
                                  const char *cell, uint64_t after) {
  return next_with(file, line, makers_of(cell), after);
}

uint64_t hcen_haskell_deep_loop(const hcen_source_file *file, uint64_t line) {
  return next_with(file, line, DEEP_LOOPS, 0);
}

uint64_t hcen_haskell_cell_write(const hcen_source_file *file, uint64_t line,
                                 uint64_t after) {
  hcen_word name = hcen_haskell_bound_name(file, line);
  do {
    after = next_with(file, 0, WRITES, after);
  } while (after && line && !mentions(hcen_source_line(file, after), name));
  return after;
}

uint64_t hcen_haskell_fork(const hcen_source_file *file, uint64_t line) {
  uint64_t first = hcen_haskell_enclosing(file, line);
  if (first == 0) return 0;
  for (uint64_t at = line; at >= first; at--) {
    if (mentions_any(hcen_source_line(file, at), FORKS)) return at;
  }
  hcen_word function = hcen_haskell_bound_name(file, first);
  for (uint64_t at = 1; at <= file->line_count; at++) {
    const char *text = hcen_source_line(file, at);
    if (mentions(text, function) && mentions_any(text, FORKS)) return at;
  }
  return 0;
}
