/* Names for what a loop keeps in its stack frame. The optimiser takes a record
 * apart when it passes one on, so its fields may be there without it, and at
 * the next census within it. Either way a field starts the chain. */
#include "adapters/ghc/cells/values.h"
#include "adapters/ghc/cells/writes.h"
#include "adapters/ghc/census/uncollected.h"
#include "adapters/ghc/holders/holders_walk.h"

enum { DEEPEST_SEARCH = 256 };

/* A thunk or list cell whose own line computes a field or variable from its old
 * value is the new value. */
static uint64_t name_by_line(hcen_ghc_walk *walk, const StgClosure *closure) {
  hcen_ghc_ipe entry;
  hcen_ghc_place place;
  if (hcen_ghc_find_ipe((uintptr_t)closure->header.info, &entry) !=
          HCEN_FOUND ||
      !hcen_ghc_find_place(&entry, &place)) {
    return 0;
  }
  hcen_ghc_site *site = hcen_ghc_site_around(
      place.module, HCEN_GHC_UPDATES, place.span.line, place.span.column);
  return site && *site->name ? hcen_ghc_holder_identity(walk->recorder, site)
                             : 0;
}

/* Looks among a container's own nodes for one that a sampled insert marked. */
static uint64_t name_by_insert(hcen_ghc_walk *walk, const StgClosure *top) {
  const StgClosure *waiting[DEEPEST_SEARCH] = {top};
  for (size_t count = 1; count > 0 && walk->search_steps > 0;) {
    hcen_ghc_value node;
    walk->search_steps--;
    if (!hcen_ghc_read_value(waiting[--count], &node) ||
        !hcen_ghc_are_akin(get_itbl(top), node.table)) {
      continue;
    }
    hcen_ghc_site *insert = hcen_ghc_inserter_of(node.closure);
    if (insert) return hcen_ghc_holder_identity(walk->recorder, insert);
    for (size_t i = node.child_count; i > 0 && count < DEEPEST_SEARCH; i--) {
      waiting[count++] = node.children[i - 1];
    }
  }
  return 0;
}

static void add_fields(hcen_ghc_walk *walk, const StgClosure *record,
                       hcen_ghc_site *fields) {
  for (size_t i = 0; i < get_itbl(record)->layout.payload.ptrs; i++) {
    const StgClosure *value = hcen_ghc_untagged(record->payload[i]);
    uint64_t field = hcen_ghc_holder_identity(walk->recorder, &fields[i]);
    if (field && hcen_ghc_in_heap(walk, value)) {
      hcen_trace_root(walk->trace, field, value);
    }
  }
}

uint64_t hcen_ghc_name_of_variable(hcen_ghc_walk *walk,
                                   const StgClosure *closure) {
  const StgClosure *value = hcen_ghc_replacement(closure);
  if (value && hcen_ghc_in_heap(walk, value)) closure = value;
  const StgInfoTable *table = get_itbl(closure);
  hcen_ghc_site *fields = hcen_ghc_known_fields(walk, table);
  if (fields) {
    add_fields(walk, closure, fields);
    return 0;
  }
  if (table->type >= THUNK_STATIC) return 0;
  if (hcen_ghc_may_be_named_container(table)) {
    return name_by_insert(walk, closure);
  }
  return name_by_line(walk, closure);
}
