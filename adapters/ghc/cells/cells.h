/* Telling cells apart by where they were made and what they were then called.
 * A line that makes very many has no use for that: they are the elements of
 * something, and the field that leads to them is their name. */
#ifndef HCEN_GHC_CELLS_H
#define HCEN_GHC_CELLS_H

#include "adapters/ghc/provenance/sites.h"

enum { HCEN_GHC_MOST_CELLS_OF_A_SITE = 256 };

/* The cells that went through the same sites. */
typedef struct hcen_ghc_cell_name {
  hcen_ghc_site *site;
  /* If the site only named them, what they were called before. */
  struct hcen_ghc_cell_name *inner;
  /* For a copy of a channel, the channel whose messages it gets. */
  const struct hcen_ghc_cell_name *source;
  const hcen_ghc_site *writer; /* The first that had a name for one. */
  struct hcen_ghc_cell_name *next, *next_of_site;
  unsigned cell_count, outer_count;
  const StgInfoTable *contents; /* Of the value that a write last left. */
  bool is_written;
  bool is_partial;   /* Its site has gone on making cells, unseen. */
  uint64_t identity; /* During a trace. Zero if they are not to be shown. */
} hcen_ghc_cell_name;

/* ---- From a probe, by one thread at a time ---- */

/* Rises with each cell that is made. Any thread may ask. */
uint64_t hcen_ghc_cells_made(void);

void hcen_ghc_note_cells(hcen_ghc_site *site, const StgClosure *made);
void hcen_ghc_note_value(hcen_ghc_site *site, const StgClosure *pointer);
void hcen_ghc_give_up_on(hcen_ghc_site *site);

/* Names those cells of `result` that are newer than `made_before`. */
void hcen_ghc_rename_cells(hcen_ghc_site *site, const StgClosure *result,
                           uint64_t made_before);

/* Names those that no field has named, unless they are in use by now: a new
 * name would cut their history in two. */
void hcen_ghc_name_nameless_cells(hcen_ghc_site *site, const StgClosure *value);

/* NULL if it has none to show. `*steps` gains what the search cost. */
hcen_ghc_cell_name *hcen_ghc_name_of_cell(const StgClosure *cell,
                                          size_t *steps);

/* ---- In a trace ---- */

/* Sets the identity of each name, and gives the first. */
const hcen_ghc_cell_name *hcen_ghc_intern_cells(hcen_recorder *recorder);

/* NULL unless the closure is a cell with a name to show. */
const hcen_ghc_cell_name *hcen_ghc_shown_cell(const StgClosure *closure);

/* One of a few is a part of the program, whoever reaches it first. */
bool hcen_ghc_starts_chain(const hcen_ghc_cell_name *name);

/* Such as "Env.byUser". Empty if only its line is known. */
void hcen_ghc_spell_cell(const hcen_ghc_cell_name *name, char *text,
                         size_t capacity);

#endif
