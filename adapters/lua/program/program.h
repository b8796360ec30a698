/* Tells the program from its data. No text of the heap's reaches a profile but
 * through here.
 *
 * A word is a constant or a variable's name in the program's code, a module's
 * name, or a key of the standard library. A chunk is the program's if it comes
 * from a file or straight from the host, and has a function, a branch or a
 * loop, or is the script. So text given to `load` is data, and so is a file
 * that only builds tables. Only hashes of words are kept. */
#ifndef HCEN_LUA_PROGRAM_H
#define HCEN_LUA_PROGRAM_H

#include "adapters/lua/base/map.h"
#include "adapters/lua/layout/layout.h"

enum {
  HCEN_LUA_LONGEST_WORD = 64,
  HCEN_LUA_NAME_SIZE = 2 * HCEN_LUA_LONGEST_WORD + 2,
  HCEN_LUA_RECENT_CHUNK_BITS = 6
};

typedef struct hcen_lua_program {
  hcen_lua_map words;
  hcen_lua_map files;
  bool shows_data; /* data=on */
  size_t data_shown;
  const char *script;   /* The first file that the host ran, or NULL. */
  bool has_interpreter; /* Which runs nothing after the script. */
  size_t texts_admitted;
  uintptr_t recent_chunks[1 << HCEN_LUA_RECENT_CHUNK_BITS];
} hcen_lua_program;

/* Where code came from. The text lasts as long as the program. */
typedef struct hcen_lua_place {
  const char *file;   /* NULL unless it is one of the program's. */
  const char *origin; /* "user", "library", or NULL with no file. */
  int line;
} hcen_lua_place;

void hcen_lua_program_open(hcen_lua_program *program, hcen_allocator allocator,
                           bool shows_data);
void hcen_lua_program_close(hcen_lua_program *program);

/* Learns a main chunk that is running, with all the functions in it. They may
 * be gone by the next census. Returns whether that was news. */
bool hcen_lua_learn_chunk(hcen_lua_program *program, const void *code,
                          bool is_run_by_host);

/* Learns code that a walk has come upon, unless its chunk is known. */
void hcen_lua_learn_code(hcen_lua_program *program, const void *code);

/* The table package.loaded, or NULL. */
const void *hcen_lua_modules(const lua_State *main);
void hcen_lua_learn_modules(hcen_lua_program *program, const void *modules);

bool hcen_lua_is_word(const hcen_lua_program *program, const char *text,
                      size_t length);

/* Whether it is a word, or data=on allows it. NULL is not. */
bool hcen_lua_may_show(hcen_lua_program *program, const char *text,
                       size_t length);

/* The name of a variable if it may be shown, and otherwise "?". */
const char *hcen_lua_shown_name(hcen_lua_program *program, const char *name);

/* The code's file, with that line. */
hcen_lua_place hcen_lua_place_in(const hcen_lua_program *program,
                                 const void *code, int line);

/* Whether its chunk's name says that it is a file, as text seldom does. */
bool hcen_lua_is_from_file(const void *code);

/* A hash that stands for the chunk. All that are neither the program's nor
 * named share this one. */
enum { HCEN_LUA_ANY_CHUNK = 1 };
uint64_t hcen_lua_chunk_number(const hcen_lua_program *program,
                               const void *code);

/* Writes what a traceback would call the code's chunk, if that may be shown. */
void hcen_lua_spell_chunk(hcen_lua_program *program, const void *code,
                          char name[HCEN_LUA_LONGEST_WORD]);

/* Names a Lua function by its place. */
void hcen_lua_spell_function(hcen_lua_program *program, const void *code,
                             char name[HCEN_LUA_NAME_SIZE]);

/* The value of a table under a string, or NULL. It reads every entry. */
const hcen_lua_value *hcen_lua_field(const void *table, const char *key);

/* The string that is an entry's key. False if it is none, or not in use. */
static inline bool hcen_lua_read_key(const hcen_lua_entry *entry,
                                     hcen_lua_string *key) {
  if (hcen_lua_is_nil(hcen_lua_value_of(entry)) ||
      !hcen_lua_has_string_key(entry))
    return false;
  *key = hcen_lua_read_string(hcen_lua_key_of(entry));
  return true;
}

#endif
