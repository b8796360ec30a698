/* Names for what a thread keeps in its stack frames. The optimiser takes a
 * record apart when it passes one on, so its fields may be there without it,
 * and at the next census within it. And a thread may be caught changing what a
 * cell holds. The chain must be the same each time. */
#include "adapters/ghc/cells/tracked.h"
#include "adapters/ghc/cells/values.h"
#include "adapters/ghc/cells/writes.h"
#include "adapters/ghc/census/uncollected.h"
#include "adapters/ghc/holders/holders_walk.h"

enum { DEEPEST_SEARCH = 256, ELEMENTS_ASKED = 8, STEPS_FOR_A_CELL = 4096 };
enum { NEAREST_PARTS = 8 };

static bool is_busy(const StgClosure *cell) {
  unsigned type = get_itbl(cell)->type;
  bool is_mvar = type == MVAR_CLEAN || type == MVAR_DIRTY;
  if (!is_mvar && type != MUT_VAR_CLEAN && type != MUT_VAR_DIRTY) return false;
  hcen_ghc_parts parts;
  const StgClosure *contents = hcen_ghc_contents(cell);
  hcen_ghc_list_parts(contents, &parts);
  for (size_t i = 0; i < parts.count && i < NEAREST_PARTS; i++) {
    if (parts.all[i].table->type == BLACKHOLE) return true;
  }
  return !contents;
}

void hcen_ghc_find_busy_cells(hcen_ghc_walk *walk) {
  const hcen_ghc_tracked *cells = &hcen_ghc_lists[HCEN_GHC_CELLS];
  for (size_t i = 0;
       i < cells->count && walk->busy_count < HCEN_GHC_MOST_BUSY_CELLS; i++) {
    const hcen_ghc_cell_name *name = cells->entries[i].owner;
    if (name->is_written && name->identity && hcen_ghc_starts_chain(name) &&
        is_busy(cells->entries[i].closure)) {
      walk->busy_cells[walk->busy_count++] = name;
    }
  }
}

static bool is_among_busy(const hcen_ghc_walk *walk,
                          const hcen_ghc_cell_name *cell) {
  size_t at = 0;
  while (at < walk->busy_count && walk->busy_cells[at] != cell) at++;
  return at < walk->busy_count;
}

/* The site of this kind whose expression made the closure, or NULL. */
static hcen_ghc_site *maker_of(const StgClosure *closure,
                               hcen_ghc_site_kind kind) {
  hcen_ghc_ipe entry;
  hcen_ghc_place place;
  if (hcen_ghc_find_ipe((uintptr_t)closure->header.info, &entry) !=
          HCEN_FOUND ||
      !hcen_ghc_find_place(&entry, &place)) {
    return NULL;
  }
  /* A span may be that of the whole equation whose result the site is. */
  hcen_ghc_site *site = hcen_ghc_site_around(
      place.module, kind, place.span.line, place.span.column);
  return site || kind != HCEN_GHC_INSERTS
             ? site
             : hcen_ghc_site_around(place.module, kind, place.span.end_line,
                                    place.span.end_column - 1);
}

/* The insert that made an element, or what a library's thunk combines into it.
 */
static hcen_ghc_site *inserter_of(const hcen_ghc_value *element) {
  hcen_ghc_site *site = maker_of(element->closure, HCEN_GHC_INSERTS);
  hcen_ghc_value part;
  for (size_t i = 0; !site && i < element->child_count && i < NEAREST_PARTS;
       i++) {
    if (hcen_ghc_read_value(element->children[i], &part)) {
      site = maker_of(part.closure, HCEN_GHC_INSERTS);
    }
  }
  return site;
}

/* Looks among a container's own nodes for one that a sampled write marked. A
 * small one replaces its nodes too soon, but its elements may tell. */
static hcen_ghc_mark search_container(hcen_ghc_walk *walk,
                                      const StgClosure *top) {
  const StgClosure *waiting[DEEPEST_SEARCH] = {top};
  hcen_ghc_site *by_mark = NULL, *by_element = NULL;
  size_t asked = 0, since_mark = 0;
  for (size_t count = 1; count > 0 && walk->search_steps > 0;) {
    hcen_ghc_value node;
    if (by_mark && (!walk->busy_count || since_mark++ > STEPS_FOR_A_CELL))
      break;
    walk->search_steps--;
    if (!hcen_ghc_read_value(waiting[--count], &node)) continue;
    if (!hcen_ghc_are_akin(get_itbl(top), node.table)) {
      if (!by_element && node.child_count && asked++ < ELEMENTS_ASKED) {
        by_element = inserter_of(&node);
      }
      continue;
    }
    hcen_ghc_mark mark = hcen_ghc_mark_of(node.closure);
    if (mark.cell && is_among_busy(walk, mark.cell)) return mark;
    if (!mark.cell && !by_mark) by_mark = mark.site;
    for (size_t i = node.child_count; i > 0 && count < DEEPEST_SEARCH; i--) {
      waiting[count++] = node.children[i - 1];
    }
  }
  return (hcen_ghc_mark){.site = by_mark ? by_mark : by_element};
}

static bool add_marked(hcen_ghc_walk *walk, hcen_ghc_mark mark,
                       const StgClosure *closure) {
  uint64_t name =
      mark.site ? hcen_ghc_holder_identity(walk->recorder, mark.site) : 0;
  const void *object = closure;
  if (mark.cell && name && walk->bridge_count < HCEN_GHC_MOST_BRIDGES) {
    walk->bridges[walk->bridge_count] =
        (struct hcen_ghc_bridge){&stg_IND_info, name, closure};
    object = &walk->bridges[walk->bridge_count++];
  }
  if (!mark.cell && !(name && walk->is_elder)) return false;
  hcen_trace_root(walk->trace, mark.cell ? mark.cell->identity : name, object);
  return true;
}

bool hcen_ghc_visit_bridge(hcen_ghc_walk *walk, const void *object) {
  if ((uintptr_t)object - (uintptr_t)walk->bridges >= sizeof walk->bridges) {
    return false;
  }
  const struct hcen_ghc_bridge *bridge = object;
  hcen_trace_edge(walk->trace, bridge->field, bridge->value);
  return true;
}

static bool add_record(hcen_ghc_walk *walk, const StgClosure *record,
                       hcen_ghc_site *fields) {
  for (size_t i = 0; i < walk->busy_count; i++) {
    const hcen_ghc_cell_name *cell = walk->busy_cells[i];
    if (cell->contents &&
        hcen_ghc_known_fields(walk, cell->contents) == fields) {
      return add_marked(walk, (hcen_ghc_mark){.cell = cell}, record);
    }
  }
  for (size_t i = 0; i < get_itbl(record)->layout.payload.ptrs; i++) {
    const StgClosure *value = hcen_ghc_untagged(record->payload[i]);
    if (hcen_ghc_in_heap(walk, value)) {
      add_marked(walk, (hcen_ghc_mark){.site = &fields[i]}, value);
    }
  }
  return false;
}

static bool add_value(hcen_ghc_walk *walk, const StgClosure *closure) {
  const StgClosure *value = hcen_ghc_replacement(closure);
  if (value && hcen_ghc_in_heap(walk, value)) closure = value;
  const StgInfoTable *table = get_itbl(closure);
  if (table->type >= THUNK_STATIC) return false;
  const hcen_ghc_cell_name *filled = hcen_ghc_shown_cell(closure);
  if (filled) return add_marked(walk, (hcen_ghc_mark){.cell = filled}, closure);
  hcen_ghc_site *fields = hcen_ghc_known_fields(walk, table);
  if (fields) return add_record(walk, closure, fields);
  if (hcen_ghc_may_be_named_container(table)) {
    return add_marked(walk, search_container(walk, closure), closure);
  }
  /* A thunk or list cell that computes a name from its old value is the new. */
  hcen_ghc_site *update =
      walk->is_elder ? maker_of(closure, HCEN_GHC_UPDATES) : NULL;
  return update && *update->name &&
         add_marked(walk, (hcen_ghc_mark){.site = update}, closure);
}

/* A handler or a continuation has variables of the frame's function in it. */
bool hcen_ghc_add_variable(hcen_ghc_walk *walk, const StgClosure *closure) {
  if (add_value(walk, closure)) return true;
  const StgInfoTable *table = get_itbl(closure);
  if (table->type < FUN || table->type >= THUNK_STATIC) return false;
  StgClosure *const *parts = table->type >= THUNK
                                 ? ((const StgThunk *)closure)->payload
                                 : closure->payload;
  for (size_t i = 0; i < table->layout.payload.ptrs; i++) {
    const StgClosure *part = hcen_ghc_untagged(parts[i]);
    if (hcen_ghc_in_heap(walk, part)) add_value(walk, part);
  }
  return false;
}
