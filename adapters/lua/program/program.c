#include "adapters/lua/program/program.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
  MOST_DATA_SHOWN = 4096,
  MOST_TEXTS = 1024,
  HASHED_OF_TEXT = 256,
  DEEPEST_FUNCTION = 200, /* Lua's own limit on nesting. */
  DEEPEST_LIBRARY_TABLE = 3
};

typedef struct word {
  bool is_data; /* It was shown only because of data=on. */
} word;

typedef struct file {
  bool is_learned; /* All of it, from its main chunk. */
  const char *origin;
  char name[]; /* Empty for text that the host ran. */
} file;

/* ---- Words ---- */

static word *obtain_word(hcen_lua_program *program, const char *text,
                         size_t length) {
  if (length > HCEN_LUA_LONGEST_WORD) return NULL;
  return hcen_lua_obtain(&program->words, hcen_lua_hash(text, length, 0),
                         sizeof(word));
}

static const word *find_word(const hcen_lua_program *program, const char *text,
                             size_t length) {
  if (length > HCEN_LUA_LONGEST_WORD) return NULL;
  return hcen_lua_find(&program->words, hcen_lua_hash(text, length, 0));
}

static void learn_text(hcen_lua_program *program, const char *text,
                       size_t length) {
  word *learned = obtain_word(program, text, length);
  if (learned) learned->is_data = false;
}

static void learn_name(hcen_lua_program *program, const char *name) {
  if (name) learn_text(program, name, strlen(name));
}

static void learn_string(hcen_lua_program *program, const void *object) {
  if (!object) return;
  hcen_lua_string string = hcen_lua_read_string(object);
  learn_text(program, string.text, string.length);
}

static bool is_readable(const char *text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    unsigned char byte = (unsigned char)text[i];
    if (byte < ' ' || byte == 0x7f || byte == '"' || byte == '\\') return false;
  }
  return true;
}

bool hcen_lua_is_word(const hcen_lua_program *program, const char *text,
                      size_t length) {
  const word *found = find_word(program, text, length);
  return found && !found->is_data;
}

bool hcen_lua_may_show(hcen_lua_program *program, const char *text,
                       size_t length) {
  if (!text || length > HCEN_LUA_LONGEST_WORD) return false;
  if (find_word(program, text, length)) return is_readable(text, length);
  if (!program->shows_data || program->data_shown == MOST_DATA_SHOWN ||
      !is_readable(text, length))
    return false;
  word *shown = obtain_word(program, text, length);
  if (!shown) return false;
  shown->is_data = true;
  program->data_shown++;
  return true;
}

const char *hcen_lua_shown_name(hcen_lua_program *program, const char *name) {
  return name && name[0] && hcen_lua_may_show(program, name, strlen(name))
             ? name
             : "?";
}

/* ---- Tables ---- */

const hcen_lua_value *hcen_lua_field(const void *table, const char *key) {
  if (!table) return NULL;
  hcen_lua_table read = hcen_lua_read_table(table);
  size_t length = strlen(key);
  hcen_lua_string found;
  for (size_t i = 0; i < read.entry_count; i++)
    if (hcen_lua_read_key(&read.entries[i], &found) && found.length == length &&
        memcmp(found.text, key, length) == 0)
      return hcen_lua_value_of(&read.entries[i]);
  return NULL;
}

/* Learns a table's keys, and those of the tables in it down to `depth`. */
static void learn_keys(hcen_lua_program *program, const void *table,
                       int depth) {
  if (!table || !depth) return;
  hcen_lua_table read = hcen_lua_read_table(table);
  hcen_lua_string key;
  for (size_t i = 0; i < read.entry_count; i++) {
    if (!hcen_lua_read_key(&read.entries[i], &key)) continue;
    learn_text(program, key.text, key.length);
    const hcen_lua_value *value = hcen_lua_value_of(&read.entries[i]);
    learn_keys(program, hcen_lua_typed(value, HCEN_LUA_TABLE), depth - 1);
  }
}

/* LuaJIT keeps a constructor's constants in a table, which it copies. */
static void learn_template(hcen_lua_program *program, const void *table) {
  hcen_lua_table read = hcen_lua_read_table(table);
  learn_keys(program, table, 1);
  for (size_t i = 0; i < read.array_size; i++)
    learn_string(program, hcen_lua_typed(&read.array[i], HCEN_LUA_STRING));
  for (size_t i = 0; i < read.entry_count; i++)
    learn_string(program, hcen_lua_typed(hcen_lua_value_of(&read.entries[i]),
                                         HCEN_LUA_STRING));
}

const void *hcen_lua_modules(const lua_State *main) {
  const hcen_lua_value *value =
      hcen_lua_field(hcen_lua_registry(main), "_LOADED");
  return value ? hcen_lua_typed(value, HCEN_LUA_TABLE) : NULL;
}

void hcen_lua_learn_modules(hcen_lua_program *program, const void *modules) {
  /* A program with more makes their names up as it runs. */
  enum { MOST_MODULES = 2048 };
  if (modules && hcen_lua_read_table(modules).entry_count <= MOST_MODULES)
    learn_keys(program, modules, 1);
}

static int open_libraries(lua_State *L) {
  luaL_openlibs(L);
  return 0;
}

/* From a state of our own, since the host's may have data among them. */
static void learn_libraries(hcen_lua_program *program) {
  static const char *const given[] = {
      "arg",     "heapcensus", "census", "marker",    "start",
      "stop",    "=stdin",     "=?",     "=LUA_INIT", "=(command line)",
      "=(load)", "_ENV"};
  for (size_t i = 0; i < sizeof given / sizeof *given; i++)
    learn_name(program, given[i]);
  lua_State *L = luaL_newstate();
  if (!L) return;
  lua_pushcfunction(L, open_libraries);
  if (lua_pcall(L, 0, 0, 0) == 0)
    learn_keys(program, hcen_lua_registry(L), DEEPEST_LIBRARY_TABLE);
  lua_close(L);
}

/* ---- Code ---- */

typedef struct lesson {
  hcen_lua_program *program;
  const void *source;
  int depth;
} lesson;

static void learn_part(void *context, const void *object);

/* Apart, to keep its array out of the recursion. */
static __attribute__((noinline)) void learn_variables(const lesson *taken,
                                                      const void *code) {
  hcen_lua_variable variables[HCEN_LUA_MOST_VARIABLES];
  size_t count = hcen_lua_list_variables(code, -1, variables);
  while (count) learn_name(taken->program, variables[--count].name);
  const char *name;
  for (unsigned i = 0; (name = hcen_lua_upvalue_name(code, i)); i++)
    learn_name(taken->program, name);
}

static void learn_function(lesson *taken, const void *code) {
  learn_variables(taken, code);
  hcen_lua_each_part(code, learn_part, taken);
}

static void learn_part(void *context, const void *object) {
  lesson *taken = context;
  hcen_lua_kind kind = hcen_lua_kind_of(object);
  if (kind == HCEN_LUA_STRING && object != taken->source) {
    learn_string(taken->program, object);
  } else if (kind == HCEN_LUA_TABLE) {
    learn_template(taken->program, object);
  } else if (kind == HCEN_LUA_CODE && taken->depth < DEEPEST_FUNCTION) {
    lesson inner = {taken->program, taken->source, taken->depth + 1};
    learn_function(&inner, object);
  }
}

static void learn_all_of(hcen_lua_program *program, const void *code) {
  lesson whole = {program, hcen_lua_read_code(code).source, 0};
  learn_function(&whole, code);
}

static void note_inner_function(void *context, const void *object) {
  if (hcen_lua_kind_of(object) == HCEN_LUA_CODE) *(bool *)context = true;
}

static bool does_more_than_data(const void *code) {
  bool has_function = hcen_lua_read_code(code).line > 0;
  if (!has_function)
    hcen_lua_each_part(code, note_inner_function, &has_function);
  return has_function || hcen_lua_has_jumps(code);
}

static hcen_lua_string source_of(const void *code) {
  const void *source = hcen_lua_read_code(code).source;
  return source ? hcen_lua_read_string(source)
                : (hcen_lua_string){.text = "=?", .length = 2};
}

static bool is_name(hcen_lua_string source) {
  return source.text[0] == '@' || source.text[0] == '=';
}

static bool ends_in_lua(hcen_lua_string source) {
  return source.length > 4 &&
         strcmp(source.text + source.length - 4, ".lua") == 0;
}

/* NULL if it has none. Many hosts leave out the "@". */
static const char *file_name_in(hcen_lua_string source) {
  if (source.length >= PATH_MAX || strlen(source.text) != source.length)
    return NULL;
  bool is_file = source.text[0] == '@' ||
                 (ends_in_lua(source) && !strpbrk(source.text, " \n\"'("));
  return is_file ? source.text + is_name(source) : NULL;
}

bool hcen_lua_is_from_file(const void *code) {
  return file_name_in(source_of(code)) != NULL;
}

static uint64_t key_of(hcen_lua_string source) {
  size_t hashed = source.length < HASHED_OF_TEXT || is_name(source)
                      ? source.length
                      : HASHED_OF_TEXT;
  return hcen_lua_hash(source.text, hashed, source.length);
}

static file *find_file(const hcen_lua_program *program,
                       hcen_lua_string source) {
  return hcen_lua_find(&program->files, key_of(source));
}

static const char *origin_of(const char *name) {
  static const char *const folders[] = {"/share/lua/", "/lib/lua/",
                                        "lua_modules/", "/lualib/"};
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
    if (strstr(name, folders[i])) return "library";
  return strncmp(name, "/usr/lib/", 9) == 0 ||
                 strncmp(name, "/usr/share/", 11) == 0
             ? "library"
             : "user";
}

/* Anyone may give `load` a name that begins with "@". But a host may read its
 * scripts from an archive. */
static bool is_real_file(const hcen_lua_program *program,
                         hcen_lua_string source) {
  struct stat status;
  return (!program->has_interpreter && ends_in_lua(source)) ||
         stat(file_name_in(source), &status) == 0;
}

static file *add_file(hcen_lua_program *program, hcen_lua_string source,
                      const char *name) {
  size_t size = strlen(name) + 1;
  file *added =
      hcen_lua_obtain(&program->files, key_of(source), sizeof *added + size);
  if (!added) return NULL;
  memcpy(added->name, name, size);
  added->origin = origin_of(name);
  return added;
}

/* The code's file, which joins the program unless it is made up or data. */
static file *admit_file(hcen_lua_program *program, const void *code,
                        bool is_script) {
  hcen_lua_string source = source_of(code);
  const char *name = file_name_in(source);
  if (!name || !(is_script || does_more_than_data(code))) return NULL;
  file *found = find_file(program, source);
  if (found || !is_real_file(program, source)) return found;
  return add_file(program, source, name);
}

/* For text that the host runs. */
static file *admit_text(hcen_lua_program *program, const void *code) {
  hcen_lua_string source = source_of(code);
  if (program->texts_admitted == MOST_TEXTS || !does_more_than_data(code))
    return NULL;
  program->texts_admitted++;
  if (is_name(source)) learn_text(program, source.text, source.length);
  return add_file(program, source, "");
}

static bool is_recent(hcen_lua_program *program, const void *code) {
  hcen_lua_code read = hcen_lua_read_code(code);
  uintptr_t mark = (uintptr_t)code + (uintptr_t)read.source * 31 + read.bytes;
  uintptr_t *slot =
      &program->recent_chunks[hcen_lua_slot(mark, HCEN_LUA_RECENT_CHUNK_BITS)];
  bool was_there = *slot == mark;
  *slot = mark;
  return was_there;
}

static bool is_from_environment(const void *code) {
  return strncmp(source_of(code).text, "=LUA_INIT", strlen("=LUA_INIT")) == 0;
}

bool hcen_lua_learn_chunk(hcen_lua_program *program, const void *code,
                          bool is_run_by_host) {
  if (is_recent(program, code)) return false;
  /* After an interpreter's script, a chunk is outermost only by a tail call. */
  bool is_hosts =
      is_run_by_host && !program->has_interpreter && !is_from_environment(code);
  bool may_be_script = is_hosts && !program->script;
  file *found = admit_file(program, code, may_be_script);
  if (!found && is_hosts) found = admit_text(program, code);
  if (!found) return false;
  size_t known = hcen_lua_map_size(&program->words);
  learn_all_of(program, code);
  found->is_learned = true;
  if (may_be_script && found->name[0]) {
    found->origin = "user";
    program->script = found->name;
    program->has_interpreter =
        strncmp(program_invocation_short_name, "lua", 3) == 0;
    return true;
  }
  return hcen_lua_map_size(&program->words) > known;
}

void hcen_lua_learn_code(hcen_lua_program *program, const void *code) {
  const file *found = find_file(program, source_of(code));
  if (!(found && found->is_learned) && admit_file(program, code, false))
    learn_all_of(program, code);
}

/* ---- Places ---- */

hcen_lua_place hcen_lua_place_in(const hcen_lua_program *program,
                                 const void *code, int line) {
  const file *found = find_file(program, source_of(code));
  if (!found || !found->name[0]) return (hcen_lua_place){0};
  return (hcen_lua_place){found->name, found->origin, line};
}

static bool is_named(const hcen_lua_program *program, const void *code) {
  hcen_lua_string source = source_of(code);
  const file *found = find_file(program, source);
  return program->shows_data || (found && found->name[0]) ||
         (is_name(source) && find_word(program, source.text, source.length));
}

uint64_t hcen_lua_chunk_number(const hcen_lua_program *program,
                               const void *code) {
  hcen_lua_string source = source_of(code);
  const file *found = find_file(program, source);
  if (found) return hcen_lua_key(found);
  if (!is_named(program, code)) return HCEN_LUA_ANY_CHUNK;
  return hcen_lua_hash(source.text, strnlen(source.text, HCEN_LUA_NAME_SIZE),
                       1);
}

/* How much of a chunk's text stands for it. */
static int start_of_text(const char *text) {
  enum { MOST = HCEN_LUA_LONGEST_WORD - sizeof "[string \"\"]" };
  int length = 0;
  while (length < MOST && (unsigned char)text[length] >= ' ') length++;
  return length;
}

void hcen_lua_spell_chunk(hcen_lua_program *program, const void *code,
                          char name[HCEN_LUA_LONGEST_WORD]) {
  enum { SIZE = HCEN_LUA_LONGEST_WORD, KEPT = SIZE - sizeof "..." };
  hcen_lua_string source = source_of(code);
  if (!is_named(program, code))
    (void)snprintf(name, SIZE, "(loaded text)");
  else if (!is_name(source) && !file_name_in(source))
    (void)snprintf(name, SIZE, "[string \"%.*s\"]", start_of_text(source.text),
                   source.text);
  else if (source.length < SIZE)
    (void)snprintf(name, SIZE, "%s", source.text + is_name(source));
  else
    (void)snprintf(name, SIZE, "...%s", source.text + source.length - KEPT);
}

void hcen_lua_spell_function(hcen_lua_program *program, const void *code,
                             char name[HCEN_LUA_NAME_SIZE]) {
  char chunk[HCEN_LUA_LONGEST_WORD];
  hcen_lua_spell_chunk(program, code, chunk);
  int line = hcen_lua_read_code(code).line;
  if (line == 0)
    (void)snprintf(name, HCEN_LUA_NAME_SIZE, "main chunk <%s>", chunk);
  else
    (void)snprintf(name, HCEN_LUA_NAME_SIZE, "function <%s:%d>", chunk, line);
}

void hcen_lua_program_open(hcen_lua_program *program, hcen_allocator allocator,
                           bool shows_data) {
  *program = (hcen_lua_program){.words.allocator = allocator,
                                .files.allocator = allocator,
                                .shows_data = shows_data};
  learn_libraries(program);
}

void hcen_lua_program_close(hcen_lua_program *program) {
  hcen_lua_clear(&program->words);
  hcen_lua_clear(&program->files);
}
