/* The lines that made the tables which are one of a kind: the containers and
 * classes, for which sampling is of no use. Tables are watched while a chunk
 * sets itself up, and a line that makes more than a few is forgotten. */
#ifndef HCEN_LUA_BIRTHS_H
#define HCEN_LUA_BIRTHS_H

#include "adapters/lua/program/program.h"

enum { HCEN_LUA_BIRTH_FILTER_BITS = 14 };

typedef struct hcen_lua_birth {
  hcen_lua_place place;
  const struct birth_site *site;
  /* Once it has been named as a class, the name outlasts its variable. */
  char class_name[HCEN_LUA_LONGEST_WORD + 1];
  uint8_t class_fit; /* Zero until then. */
} hcen_lua_birth;

typedef struct hcen_lua_births {
  hcen_lua_map tables;
  hcen_lua_map sites;
  uint8_t filter[1 << HCEN_LUA_BIRTH_FILTER_BITS]; /* Counts of `tables`. */
} hcen_lua_births;

/* `births` must be zeroed. */
void hcen_lua_births_open(hcen_lua_births *births, hcen_allocator allocator);
void hcen_lua_births_close(hcen_lua_births *births);

/* `site` is any number that stands for the instruction. Returns whether the
 * table is remembered. */
bool hcen_lua_note_birth(hcen_lua_births *births, const void *table,
                         uint64_t site, hcen_lua_place place);
void hcen_lua_note_death(hcen_lua_births *births, const void *table);

static inline bool hcen_lua_may_know(const hcen_lua_births *births,
                                     const void *table) {
  return births
      ->filter[hcen_lua_slot((uintptr_t)table, HCEN_LUA_BIRTH_FILTER_BITS)];
}

/* Each gives NULL if the table is not known. */
static inline hcen_lua_birth *hcen_lua_birth_of(const hcen_lua_births *births,
                                                const void *table) {
  return hcen_lua_may_know(births, table)
             ? hcen_lua_find(&births->tables, (uintptr_t)table)
             : NULL;
}

static inline const hcen_lua_place *hcen_lua_birthplace(
    const hcen_lua_births *births, const void *table) {
  const hcen_lua_birth *birth = hcen_lua_birth_of(births, table);
  return birth ? &birth->place : NULL;
}

#endif
