#include "adapters/lua/paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/lua/hash_table.h"

enum {
  LONGEST_PATH = 12,
  /* Each length has its own share, so deep data cannot crowd out short paths.
   */
  MOST_PATHS_OF_A_LENGTH = 16384,
  MOST_FIELDS = 256,
  MOST_GLOBALS = 4096,
  LONGEST_FIELD_NAME = 64,
  LONGEST_PIECE = 128,
  STEP_CACHE_BITS = 10
};

static const char ELEMENT_PIECE[] = "[*]";
static const char REST_PIECE[] = "...";

typedef struct path_key {
  uint64_t parent; /* Its address. */
  uint64_t piece;
} path_key;

struct hcen_lua_path {
  hcen_path recorded;
  hcen_lua_path *parent;
  unsigned length;
  unsigned children;
  bool is_rest;
  path_key key;
  UT_hash_handle hh;
};

typedef struct cached_step {
  const hcen_lua_path *parent;
  hcen_lua_step step;
  hcen_lua_path *path;
} cached_step;

struct hcen_lua_paths {
  hcen_lua_sites *sites;
  hcen_domain *domain;
  hcen_lua_path empty;
  hcen_lua_path *all;
  unsigned count_by_length[LONGEST_PATH];
  cached_step cache[1 << STEP_CACHE_BITS];
};

hcen_lua_paths *hcen_lua_paths_new(hcen_lua_sites *sites, hcen_domain *domain) {
  hcen_lua_paths *paths = calloc(1, sizeof *paths);
  if (!paths) return NULL;
  paths->sites = sites;
  paths->domain = domain;
  return paths;
}

void hcen_lua_paths_free(hcen_lua_paths *paths) {
  if (!paths) return;
  hcen_lua_path *path = paths->all;
  HASH_CLEAR(hh, paths->all);
  while (path) {
    hcen_lua_path *next = path->hh.next;
    free(path);
    path = next;
  }
  free(paths);
}

hcen_lua_path *hcen_lua_paths_begin_walk(hcen_lua_paths *paths) {
  memset(paths->cache, 0, sizeof paths->cache);
  return &paths->empty;
}

uint64_t hcen_lua_path_key(const hcen_lua_path *path) {
  return path->recorded.key;
}

/* ---- Spelling a step ---- */

static bool is_identifier(const char *name) {
  static const char allowed[] =
      "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return name[0] > '9' && name[strspn(name, allowed)] == '\0';
}

static bool is_readable(const char *name, size_t length) {
  if (length > LONGEST_FIELD_NAME) return false;
  for (size_t i = 0; i < length; i++) {
    unsigned char byte = (unsigned char)name[i];
    if (byte < ' ' || byte == 0x7f || byte == '"' || byte == '\\') return false;
  }
  return true;
}

static bool is_field(const hcen_lua_step *step) {
  return step->kind == HCEN_LUA_FIELD || step->kind == HCEN_LUA_GLOBAL;
}

static void spell_step(const hcen_lua_step *step, char piece[LONGEST_PIECE]) {
  static const char *const brackets[][2] = {
      [HCEN_LUA_ROOT] = {"", ""},
      [HCEN_LUA_FIELD] = {"[\"", "\"]"},
      [HCEN_LUA_GLOBAL] = {"[\"", "\"]"},
      [HCEN_LUA_LINK] = {"<", ">"},
      [HCEN_LUA_UPVALUE] = {"<upvalue ", ">"},
      [HCEN_LUA_LOCAL] = {"<local ", ">"},
      [HCEN_LUA_ROOT_LOCAL] = {"local ", ""}};
  if (is_field(step) && is_identifier(step->name)) {
    (void)snprintf(piece, LONGEST_PIECE, ".%s", step->name);
  } else {
    (void)snprintf(piece, LONGEST_PIECE, "%s%.100s%s", brackets[step->kind][0],
                   step->name, brackets[step->kind][1]);
  }
}

/* ---- The tree of paths ---- */

static path_key key_of(hcen_lua_paths *paths, const hcen_lua_path *parent,
                       const char *piece, uint64_t function) {
  hcen_lua_site site = {.kind = "path", .name = piece};
  if (function) {
    site.file = hcen_lua_site_of(paths->sites, function)->file;
    site.line = hcen_lua_site_of(paths->sites, function)->line;
  }
  return (path_key){(uintptr_t)parent, hcen_lua_identify(paths->sites, &site)};
}

static hcen_lua_path *find_path(hcen_lua_paths *paths, path_key key) {
  hcen_lua_path *path;
  HASH_FIND(hh, paths->all, &key, sizeof key, path);
  return path;
}

static hcen_lua_path *add_path(hcen_lua_paths *paths, hcen_lua_path *parent,
                               path_key key) {
  hcen_lua_path *path = malloc(sizeof *path);
  if (!path) return parent;
  *path = (hcen_lua_path){.recorded = hcen_path_extend(
                              paths->domain, parent->recorded, &key.piece, 1),
                          .parent = parent,
                          .length = parent->length + 1,
                          .key = key};
  HASH_ADD(hh, paths->all, key, sizeof key, path);
  if (path->hh.tbl) return path;
  free(path);
  return parent;
}

static hcen_lua_path *rest_below(hcen_lua_paths *paths, hcen_lua_path *parent) {
  path_key key = key_of(paths, parent, REST_PIECE, 0);
  hcen_lua_path *rest = find_path(paths, key);
  if (!rest) rest = add_path(paths, parent, key);
  if (rest != parent) rest->is_rest = true;
  return rest;
}

static bool has_room_below(const hcen_lua_paths *paths,
                           const hcen_lua_path *parent) {
  return parent->length < LONGEST_PATH &&
         paths->count_by_length[parent->length] < MOST_PATHS_OF_A_LENGTH;
}

static hcen_lua_path *add_if_room(hcen_lua_paths *paths, hcen_lua_path *parent,
                                  path_key key) {
  if (!has_room_below(paths, parent)) return rest_below(paths, parent);
  paths->count_by_length[parent->length]++;
  parent->children++;
  return add_path(paths, parent, key);
}

static hcen_lua_path *element_of(hcen_lua_paths *paths, hcen_lua_path *parent) {
  path_key key = key_of(paths, parent, ELEMENT_PIECE, 0);
  hcen_lua_path *known = find_path(paths, key);
  return known ? known : add_if_room(paths, parent, key);
}

static bool has_piece(const hcen_lua_path *path, uint64_t piece) {
  for (; path->parent; path = path->parent)
    if (path->key.piece == piece) return true;
  return false;
}

static hcen_lua_path *named_child(hcen_lua_paths *paths, hcen_lua_path *parent,
                                  const hcen_lua_step *step) {
  char piece[LONGEST_PIECE];
  spell_step(step, piece);
  /* A field that cannot get a path must not use up an identity either. */
  unsigned most = step->kind == HCEN_LUA_FIELD ? MOST_FIELDS : MOST_GLOBALS;
  bool is_full = is_field(step) &&
                 (parent->children >= most || !has_room_below(paths, parent));
  hcen_lua_site field = {.kind = "path", .name = piece};
  if (is_full && !hcen_lua_is_known(paths->sites, &field))
    return element_of(paths, parent);

  path_key key = key_of(paths, parent, piece, step->function);
  hcen_lua_path *known = find_path(paths, key);
  if (known) return known;
  if (has_piece(parent, key.piece)) return rest_below(paths, parent);
  return is_full ? element_of(paths, parent) : add_if_room(paths, parent, key);
}

/* Kept out of line, so that a cached step is cheap. */
__attribute__((noinline)) static hcen_lua_path *take_step(
    hcen_lua_paths *paths, hcen_lua_path *parent, const hcen_lua_step *step) {
  if (step->kind == HCEN_LUA_ELEMENT ||
      (is_field(step) && !is_readable(step->name, step->length)))
    return element_of(paths, parent);
  return named_child(paths, parent, step);
}

hcen_lua_path *hcen_lua_path_step(hcen_lua_paths *paths, hcen_lua_path *parent,
                                  const hcen_lua_step *step) {
  if (parent->is_rest) return parent;
  uint64_t mixed =
      ((uintptr_t)parent * 31 + (uintptr_t)step->name + step->function) *
      UINT64_C(0x9e3779b97f4a7c15);
  cached_step *slot = &paths->cache[mixed >> (64 - STEP_CACHE_BITS)];
  if (slot->parent != parent || slot->step.name != step->name ||
      slot->step.kind != step->kind || slot->step.function != step->function)
    *slot = (cached_step){parent, *step, take_step(paths, parent, step)};
  return slot->path;
}
