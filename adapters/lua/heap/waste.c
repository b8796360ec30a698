#include "adapters/lua/heap/walker.h"

static hcen_census *waste_frame(const hcen_lua_walker *walker) {
  return walker->trace ? walker->config.frames->waste : NULL;
}

static uint64_t name_cause(const hcen_lua_walker *walker, const char *cause,
                           const hcen_lua_place *place) {
  return hcen_lua_intern(
      walker->names.recorder,
      (hcen_name){.name = cause, .kind = "waste", .label = cause},
      place ? *place : (hcen_lua_place){0});
}

static void note(hcen_lua_walker *walker, hcen_lua_waste waste) {
  hcen_lua_waste *kept = hcen_lua_append(walker, &walker->waste, sizeof *kept);
  if (kept) *kept = waste;
}

void hcen_lua_note_sparse_table(hcen_lua_walker *walker,
                                const hcen_lua_item *item, size_t used_slots) {
  if (!waste_frame(walker)) return;
  hcen_lua_table table = hcen_lua_read_table(item->object);
  uint64_t room = table.array_size * sizeof *table.array +
                  table.entry_count * sizeof *table.entries;
  uint64_t spare =
      room - room * used_slots / (table.array_size + table.entry_count);
  uint64_t what =
      name_cause(walker, "empty-table",
                 hcen_lua_birthplace(walker->config.births, item->object));
  note(walker, (hcen_lua_waste){what, item->node, spare, table.bytes - spare});
}

void hcen_lua_note_loaded_code(hcen_lua_walker *walker, hcen_node node,
                               uint64_t bytes) {
  if (!waste_frame(walker)) return;
  uint64_t what = name_cause(walker, "compiled-code", NULL);
  note(walker, (hcen_lua_waste){what, node, bytes, 0});
}

/* A collector that is stopped but stepped by hand leaves no more garbage than
 * one that runs. */
static void record_garbage(hcen_lua_walker *walker) {
  uint64_t in_use = hcen_lua_bytes_in_use(walker->main);
  if (!walker->config.collector_is_stopped || in_use <= 2 * walker->bytes)
    return;
  uint64_t keys[] = {name_cause(walker, "stopped-collector", NULL), 0};
  hcen_add_row(waste_frame(walker), keys,
               (uint64_t[]){in_use - walker->bytes, walker->bytes});
}

void hcen_lua_record_waste(hcen_lua_walker *walker) {
  if (!waste_frame(walker)) return;
  const hcen_lua_waste *noted = walker->waste.items;
  for (size_t i = 0; i < walker->waste.count; i++) {
    uint64_t keys[] = {noted[i].what,
                       hcen_trace_path(walker->trace, noted[i].node).key};
    hcen_add_row(waste_frame(walker), keys,
                 (uint64_t[]){noted[i].bytes, noted[i].used_bytes});
  }
  record_garbage(walker);
}
