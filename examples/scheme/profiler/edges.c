/* Names the slots of records and closures, as links for chains of holders. */
#include <stdio.h>

#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/runtime/code.h"
#include "examples/scheme/runtime/objects.h"

enum { REMEMBERED_EDGES = 1021 };

bool has_named_slots(uintptr_t header) {
  object_type type = header_type(header);
  site_id site = header_site(header);
  return type >= TYPE_RECORD ||
         (type == TYPE_CLOSURE && site && site_at(site)->captured_count > 0);
}

static uint64_t intern_edge(const char *text, const char *role, site_id site) {
  if (site == NO_SITE) return 0; /* The library's own. */
  const site_info *info = site_at(site);
  phrase procedure = site_procedure(site);
  hcen_name name = {.size = sizeof name,
                    .name = text,
                    .kind = role,
                    .role = role,
                    .origin = "user",
                    .label = procedure.text,
                    .file = info->file->name,
                    .line = info->line};
  return hcen_intern(hcen_monitor_recorder(monitor), &name);
}

static uint64_t field_edge(object_type type, size_t slot) {
  if (slot < RECORD_FIRST_FIELD) return 0;
  const record_kind *kind = record_kind_of(type);
  slot_name field = kind->fields[slot - RECORD_FIRST_FIELD];
  phrase name;
  snprintf(name.text, sizeof name.text, "%s.%s", shown_symbol(kind->name),
           shown_symbol(field.symbol));
  return intern_edge(name.text, "field", field.site);
}

static uint64_t variable_edge(const site_info *lambda, size_t slot) {
  if (slot - CLOSURE_FIRST_CAPTURED >= lambda->captured_count) return 0;
  slot_name variable = lambda->captured[slot - CLOSURE_FIRST_CAPTURED];
  return intern_edge(shown_symbol(variable.symbol), "variable", variable.site);
}

uint64_t slot_edge(uintptr_t header, size_t slot) {
  static struct remembered_edge {
    uint64_t key, edge;
  } remembered[REMEMBERED_EDGES];
  if (!has_named_slots(header)) return 0;
  uint64_t key = slot << LENGTH_SHIFT | (header & IDENTITY_MASK);
  struct remembered_edge *known = &remembered[key % REMEMBERED_EDGES];
  if (known->key != key) {
    object_type type = header_type(header);
    known->key = key;
    known->edge = type == TYPE_CLOSURE
                      ? variable_edge(site_at(header_site(header)), slot)
                      : field_edge(type, slot);
  }
  return known->edge;
}
