#include "tools/heapcensus/launch/interpreters.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/heapcensus/ghc/executable.h"
#include "tools/heapcensus/launch/installation.h"

enum { LONGEST_FIRST_LINE = 256 };

/* Unlike -l, this leaves `arg`, the globals and the search paths alone. It is
 * one line, so that the user's own LUA_INIT keeps its line numbers. */
static const char LUA_LOADER[] =
    "local open, why = package.loadlib("
    "folder .. '/' .. _VERSION:sub(5) .. '/heapcensus.so', "
    "'luaopen_heapcensus') "
    "if not open then "
    "io.stderr:write('heapcensus: ', _VERSION, ' is not recorded: ', why, "
    "'\\n') "
    "os.remove(os.getenv('HEAPCENSUS_FAILED') or '') "
    "elseif not package.loaded.heapcensus then "
    "package.loaded.heapcensus = open('heapcensus') end ";

static bool set_variable(const char *name, hcen_buffer *value) {
  const char *text = hcen_buffer_text(value);
  bool is_set = !value->failed && setenv(name, text, 1) == 0;
  hcen_buffer_free(value);
  return is_set;
}

static void append_lua_string(hcen_buffer *code, const char *text) {
  hcen_buffer_append_text(code, "'");
  for (; *text; text++) {
    unsigned char byte = (unsigned char)*text;
    bool is_plain = isprint(byte) && byte != '\'' && byte != '\\';
    hcen_buffer_printf(code, is_plain ? "%c" : "\\%03d", byte);
  }
  hcen_buffer_append_text(code, "'");
}

static bool begin_lua_init(const char *variable, const char *folder) {
  const char *users = getenv(variable);
  hcen_buffer code = {0};
  hcen_buffer_append_text(&code, "do local folder = ");
  append_lua_string(&code, folder);
  hcen_buffer_printf(&code, " %send ", LUA_LOADER);
  if (users && users[0] == '@') {
    hcen_buffer_append_text(&code, "dofile ");
    append_lua_string(&code, users + 1);
  } else if (users) {
    hcen_buffer_append_text(&code, users);
  }
  return set_variable(variable, &code);
}

static bool load_in_lua(const char *folder) {
  /* Each of these takes the place of LUA_INIT in its version. */
  static const char *const versioned[] = {"LUA_INIT_5_2", "LUA_INIT_5_3",
                                          "LUA_INIT_5_4"};
  for (size_t i = 0; i < HCEN_COUNT_OF(versioned); i++) {
    if (getenv(versioned[i]) && !begin_lua_init(versioned[i], folder)) {
      return false;
    }
  }
  return begin_lua_init("LUA_INIT", folder);
}

static bool begin_search_path(const char *variable, const char *folder) {
  const char *users = getenv(variable);
  hcen_buffer path = {0};
  hcen_buffer_append_text(&path, folder);
  if (users && *users) hcen_buffer_printf(&path, ":%s", users);
  return set_variable(variable, &path);
}

static bool load_in_guile(const char *folder) {
  return begin_search_path("GUILE_LOAD_PATH", folder);
}

static bool load_in_python(const char *folder) {
  return begin_search_path("PYTHONPATH", folder);
}

typedef struct interpreter {
  const char *names; /* A pattern for fnmatch. */
  const char *folder;
  bool (*load)(const char *folder);
} interpreter;

static const interpreter INTERPRETERS[] = {
    {"lua?(jit)?([-0-9]*)", "lib/lua", load_in_lua},
    {"guile?([-0-9]*)", "lib/heapcensus/guile/preload", load_in_guile},
    {"python?([0-9]*)", "lib/heapcensus/python/heapcensus/startup",
     load_in_python}};

static const interpreter *interpreter_called(const char *path) {
  for (size_t i = 0; i < HCEN_COUNT_OF(INTERPRETERS); i++) {
    if (fnmatch(INTERPRETERS[i].names, basename(path), FNM_EXTMATCH) == 0) {
      return &INTERPRETERS[i];
    }
  }
  return NULL;
}

/* Any word of a #! line may name it, as the first may be env. */
static const interpreter *interpreter_of_script(const char *program) {
  char path[PATH_MAX], line[LONGEST_FIRST_LINE + 1] = "";
  int descriptor = find_on_path(program, path)
                       ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                       : -1;
  if (descriptor < 0) return NULL;
  bool is_script = pread(descriptor, line, LONGEST_FIRST_LINE, 0) > 0 &&
                   strncmp(line, "#!", 2) == 0;
  close(descriptor);
  line[strcspn(line, "\n")] = '\0';
  const interpreter *found = NULL;
  for (char *rest = line + 2; is_script && rest && !found;) {
    found = interpreter_called(strsep(&rest, " \t\r"));
  }
  return found;
}

static const interpreter *interpreter_of(const char *program) {
  const interpreter *known = interpreter_called(program);
  return known ? known : interpreter_of_script(program);
}

bool is_interpreted(const char *program) {
  return interpreter_of(program) != NULL;
}

static bool ends_mit_options(const char *word) {
  return fnmatch("--?(load|eval|args)", word, FNM_EXTMATCH) == 0;
}

/* MIT Scheme has no variable for this, and loads files in the order given. */
static void add_mit_line(char *const *words, word_list *line) {
  while (*words && !ends_mit_options(*words)) add_word(line, "%s", *words++);
  char path[PATH_MAX];
  if (find_installed("lib/heapcensus/mit-scheme/heapcensus.scm", path)) {
    ADD_WORDS(line, "--load", path);
  }
  add_words(line, (const char *const *)words);
}

bool prepare_interpreters(char *const *words, word_list *line) {
  if (fnmatch("mit-scheme*", basename(words[0]), 0) == 0) {
    add_mit_line(words, line);
    return !line->failed;
  }
  add_words(line, (const char *const *)words);
  const interpreter *known = interpreter_of(words[0]);
  for (size_t i = 0; i < HCEN_COUNT_OF(INTERPRETERS); i++) {
    const interpreter *each = &INTERPRETERS[i];
    char folder[PATH_MAX];
    if ((known && known != each) || !find_installed(each->folder, folder)) {
      continue;
    }
    if (!each->load(folder)) return false;
  }
  return !line->failed;
}
