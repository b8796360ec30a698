#include "adapters/ghc/cells/cells.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "adapters/ghc/cells/tracked.h"
#include "adapters/ghc/cells/values.h"

enum { FEW_CELLS = 16, MOST_NESTED_NAMES = 8, LONGEST_NAME = 256 };

static hcen_ghc_cell_name *names;
static _Atomic uint64_t cells_made;

uint64_t hcen_ghc_cells_made(void) { return cells_made; }

static hcen_ghc_cell_name *name_at(hcen_ghc_site *site,
                                   hcen_ghc_cell_name *inner) {
  hcen_ghc_cell_name *name = site->state;
  while (name && name->inner != inner) name = name->next_of_site;
  if (name || !(name = hcen_ghc_keep(sizeof *name))) return name;
  *name = (hcen_ghc_cell_name){.site = site,
                               .inner = inner,
                               .source = inner ? inner->source : NULL,
                               .next = names,
                               .next_of_site = site->state};
  if (inner) inner->outer_count++;
  return site->state = names = name;
}

static hcen_ghc_entry *entry_of(const StgClosure *cell, size_t *steps) {
  const hcen_ghc_tracked *cells = &hcen_ghc_lists[HCEN_GHC_CELLS];
  size_t at = 0;
  while (at < cells->count && cells->entries[at].closure != cell) at++;
  *steps += at;
  return at < cells->count ? &cells->entries[at] : NULL;
}

void hcen_ghc_note_cells(hcen_ghc_site *site, const StgClosure *made) {
  hcen_ghc_cell_name *name = name_at(site, NULL);
  hcen_ghc_parts parts;
  hcen_ghc_list_parts(made, &parts);
  for (size_t i = 0, steps = 0; name && i < parts.count; i++) {
    if (!hcen_ghc_is_cell(parts.all[i].table->type)) continue;
    const hcen_ghc_entry *known = entry_of(parts.all[i].closure, &steps);
    if (known) {
      name->source = known->owner;
      continue;
    }
    hcen_ghc_entry entry = {parts.all[i].closure, name, cells_made++};
    name->cell_count++;
    name->is_partial |= !hcen_ghc_track(HCEN_GHC_CELLS, entry);
  }
}

void hcen_ghc_note_value(hcen_ghc_site *site, const StgClosure *pointer) {
  hcen_ghc_cell_name *name = name_at(site, NULL);
  hcen_ghc_value value;
  if (!name || !hcen_ghc_read_value(pointer, &value)) return;
  name->is_partial = true;
  if (name->cell_count++ < FEW_CELLS) {
    hcen_ghc_track(HCEN_GHC_CELLS,
                   (hcen_ghc_entry){.closure = value.closure, .owner = name});
  }
}

void hcen_ghc_give_up_on(hcen_ghc_site *site) {
  for (hcen_ghc_cell_name *name = site->state; name;
       name = name->next_of_site) {
    name->is_partial = true;
  }
}

static size_t depth_of(const hcen_ghc_cell_name *name) {
  return name ? 1 + depth_of(name->inner) : 0;
}

static bool has_field(const hcen_ghc_cell_name *name) {
  return name && (hcen_ghc_names_field(name->site) || has_field(name->inner));
}

static void rename_cells(hcen_ghc_site *site, const StgClosure *result,
                         uint64_t made_before, bool only_unsettled) {
  hcen_ghc_parts parts;
  hcen_ghc_list_parts(result, &parts);
  for (size_t i = 0, steps = 0; i < parts.count; i++) {
    if (!hcen_ghc_is_cell(parts.all[i].table->type)) continue;
    hcen_ghc_entry *entry = entry_of(parts.all[i].closure, &steps);
    if (!entry || entry->number < made_before) continue;
    hcen_ghc_cell_name *inner = entry->owner;
    if (inner->site == site || depth_of(inner) == MOST_NESTED_NAMES) continue;
    if (only_unsettled && (inner->is_written || has_field(inner))) continue;
    hcen_ghc_cell_name *outer = name_at(site, inner);
    if (!outer) continue;
    inner->cell_count--;
    outer->cell_count++;
    entry->owner = outer;
  }
}

void hcen_ghc_rename_cells(hcen_ghc_site *site, const StgClosure *result,
                           uint64_t made_before) {
  rename_cells(site, result, made_before, false);
}

void hcen_ghc_name_nameless_cells(hcen_ghc_site *site,
                                  const StgClosure *value) {
  rename_cells(site, value, 0, true);
}

bool hcen_ghc_starts_chain(const hcen_ghc_cell_name *name) {
  return name->cell_count <= FEW_CELLS;
}

/* To name only some of a line's cells would make the rest seem to grow as those
 * die. */
static bool is_shown(const hcen_ghc_cell_name *name) {
  if (hcen_ghc_starts_chain(name)) return true;
  while (name && !name->is_partial) name = name->inner;
  return !name;
}

hcen_ghc_cell_name *hcen_ghc_name_of_cell(const StgClosure *cell,
                                          size_t *steps) {
  const hcen_ghc_entry *entry = entry_of(cell, steps);
  return entry && is_shown(entry->owner) ? entry->owner : NULL;
}

/* Whether its site tells these cells from others better than the inner does. */
static bool tells_apart(const hcen_ghc_cell_name *name) {
  return !name->inner || name->site->kind == HCEN_GHC_NAMES_CELL ||
         name->inner->outer_count > 1;
}

/* A site that only names a variable has no line. */
static const hcen_ghc_site *place_of(const hcen_ghc_cell_name *name) {
  bool is_here = tells_apart(name) && (name->site->line || !name->inner);
  return is_here ? name->site : place_of(name->inner);
}

static const char *type_of(const hcen_ghc_cell_name *name) {
  return name->inner ? type_of(name->inner) : name->site->type;
}

void hcen_ghc_spell_cell(const hcen_ghc_cell_name *name, char *text,
                         size_t capacity) {
  const hcen_ghc_site *site = name->site;
  char inner[LONGEST_NAME] = "";
  if (site->kind == HCEN_GHC_NAMES_RECORD) {
    hcen_ghc_spell_cell(name->inner, inner, sizeof inner);
  }
  bool is_unnamed = !*inner && (name->inner ? site->kind != HCEN_GHC_NAMES_CELL
                                            : !*site->name);
  if (is_unnamed && name->writer) {
    snprintf(inner, sizeof inner, "%s", name->writer->name);
  }
  const char *dot = strchr(inner, '.');
  if (!*inner) {
    snprintf(text, capacity, "%s", site->name);
  } else if (hcen_ghc_names_field(site)) {
    snprintf(text, capacity, "%s.%s", site->name, dot ? dot + 1 : inner);
  } else if (name->inner && tells_apart(name)) {
    snprintf(text, capacity, "%s of %s", inner, site->name);
  } else {
    snprintf(text, capacity, "%s", inner);
  }
}

const hcen_ghc_cell_name *hcen_ghc_intern_cells(hcen_recorder *recorder) {
  for (hcen_ghc_cell_name *name = names; name; name = name->next) {
    name->identity = 0;
    if (!name->cell_count || !is_shown(name)) continue;
    if (name->site->kind == HCEN_GHC_FILLS) {
      name->identity = hcen_ghc_holder_identity(recorder, name->site);
      continue;
    }
    char text[LONGEST_NAME];
    hcen_ghc_spell_cell(name, text, sizeof text);
    const hcen_ghc_site *place = place_of(name);
    name->identity =
        hcen_ghc_intern_in(recorder, place->module,
                           (hcen_name){.name = *text ? text : type_of(name),
                                       .role = "cell",
                                       .type = type_of(name),
                                       .line = place->line,
                                       .column = place->column});
  }
  return names;
}

const hcen_ghc_cell_name *hcen_ghc_shown_cell(const StgClosure *closure) {
  const hcen_ghc_cell_name *name =
      hcen_ghc_find_tracked(HCEN_GHC_CELLS, closure);
  return name && name->identity ? name : NULL;
}
