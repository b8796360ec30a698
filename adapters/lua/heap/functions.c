#include "adapters/lua/heap/walker.h"

/* The memos of a function's code: its closures' identity, then its upvalues. */
enum { IDENTITY_MEMO, FIRST_UPVALUE_MEMO };

/* The first closure to be seen also reaches the code. */
static uint64_t identify(hcen_lua_walker *walker, const hcen_lua_item *item,
                         const void *code) {
  hcen_lua_memo *memo = hcen_lua_memo_for(&walker->names, code, IDENTITY_MEMO);
  if (hcen_lua_remembers(memo, code, IDENTITY_MEMO)) return memo->identity;
  hcen_lua_follow(walker, item, HCEN_LUA_TO_CODE, code);
  hcen_lua_learn_code(walker->config.program, code);
  *memo = (hcen_lua_memo){
      .address = code,
      .identity = hcen_lua_identify_closure(&walker->names, code)};
  return memo->identity;
}

static uint64_t link_upvalue(hcen_lua_walker *walker, const void *code,
                             unsigned index, const void *held) {
  if (!walker->trace) return 0;
  if (!code) return walker->names.links[HCEN_LUA_TO_C_UPVALUE];
  const hcen_lua_place *made = hcen_lua_birthplace(walker->config.births, held);
  uint32_t variant = FIRST_UPVALUE_MEMO + index;
  hcen_lua_memo *memo = hcen_lua_memo_for(&walker->names, code, variant);
  if (!made && hcen_lua_remembers(memo, code, variant)) return memo->identity;
  hcen_lua_place unknown = {
      .origin = hcen_lua_place_in(walker->config.program, code, 0).origin};
  uint64_t link = hcen_lua_link_variable(&walker->names, HCEN_LUA_UPVALUE,
                                         hcen_lua_upvalue_name(code, index),
                                         made ? *made : unknown);
  if (!made)
    *memo =
        (hcen_lua_memo){.address = code, .variant = variant, .identity = link};
  return link;
}

void hcen_lua_visit_function(hcen_lua_walker *walker,
                             const hcen_lua_item *item) {
  hcen_lua_function function = hcen_lua_read_function(item->object);
  uint64_t identity = function.code ? identify(walker, item, function.code)
                                    : walker->names.plain[HCEN_LUA_FUNCTION];
  hcen_lua_follow(walker, item, HCEN_LUA_TO_ENVIRONMENT, function.environment);
  for (unsigned i = 0; i < function.upvalue_count; i++) {
    const void *cell = NULL, *held = hcen_lua_upvalue(item->object, i, &cell);
    if (cell && hcen_lua_is_unmarked(&walker->marks, cell, true)) {
      function.bytes += HCEN_LUA_CELL_BYTES;
      hcen_lua_own(walker, item->node, cell);
    }
    if (held && held != walker->globals)
      hcen_lua_reach(walker, item->node,
                     link_upvalue(walker, function.code, i, held), held);
  }
  hcen_lua_count(walker, item->node, identity, function.bytes);
}

typedef struct code_visit {
  hcen_lua_walker *walker;
  hcen_node node;
} code_visit;

/* Code shares its names and constants with much else, and is no rival. */
static void reach_part(void *context, const void *object) {
  const code_visit *visit = context;
  if (!hcen_lua_has_reached(visit->walker, object))
    hcen_lua_reach(visit->walker, visit->node, 0, object);
}

void hcen_lua_visit_code(hcen_lua_walker *walker, const hcen_lua_item *item) {
  hcen_lua_code code = hcen_lua_read_code(item->object);
  hcen_lua_count(walker, item->node,
                 hcen_lua_identify_code(&walker->names, item->object),
                 code.bytes);
  hcen_lua_own(walker, item->node, code.instructions);
  hcen_lua_each_part(item->object, reach_part,
                     &(code_visit){walker, item->node});
  if (!hcen_lua_is_from_file(item->object))
    hcen_lua_note_loaded_code(walker, item->node, code.bytes);
}
