#include "adapters/ghc/cells/change.h"

#include <string.h>

#include "adapters/ghc/cells/values.h"
#include "heapcensus/ghc_names.h"

enum { MOST_NODES = 1024, SLOTS = 2 * MOST_NODES, MOST_SORTS = 32 };
enum { KNOWN_PAIRS = 128 };
enum { OLD = 1, NEW = 2, BOTH = OLD | NEW };

/* What takes long to learn of an info table. */
typedef struct table_facts {
  const StgInfoTable *table;
  hcen_ghc_site *fields;
  const char *name;     /* NULL unless it is a constructor's. */
  size_t module_length; /* Of the start of that. */
  bool is_users;
} table_facts;

/* The closures of one info table. */
typedef struct sort {
  table_facts facts;
  unsigned sides; /* That have one which the other side does not reach. */
  bool is_on_both_sides, is_spine;
} sort;

typedef struct node {
  hcen_ghc_value value;
  const struct node *parent;
  hcen_ghc_site *field; /* Of the parent, which leads here. */
  struct node **slot;
  unsigned sides;
  bool is_expanded;
  const sort *sort;
  hcen_ghc_growth *growth;
  hcen_ghc_site *inserter;
} node;

static struct {
  node nodes[MOST_NODES], *slots[SLOTS];
  size_t count;
  node *newly_shared[MOST_NODES]; /* Their children must hear of it. */
  size_t newly_shared_count;
  unsigned cut_sides;
  sort sorts[MOST_SORTS];
  size_t sort_count;
  table_facts known[KNOWN_PAIRS][2]; /* The later one first. */
} walk;

__attribute__((noinline)) static table_facts learn(const StgInfoTable *table) {
  table_facts facts = {.table = table};
  const char *name = hcen_ghc_constructor_name(table);
  hcen_ghc_constructor parts;
  if (!name) return facts;
  facts.fields = hcen_ghc_fields_of(table);
  facts.name = name;
  facts.module_length = hcen_ghc_parse_constructor(name, &parts)
                            ? (size_t)(parts.name - name)
                            : strlen(name);
  facts.is_users = hcen_ghc_module_of_constructor(name) != NULL;
  return facts;
}

/* The result lasts until the next call. */
static const table_facts *facts_of(const StgInfoTable *table) {
  table_facts *pair =
      walk.known[(uintptr_t)table / sizeof(StgWord) % KNOWN_PAIRS];
  if (pair[0].table == table) return pair;
  if (pair[1].table == table) return pair + 1;
  pair[1] = pair[0];
  pair[0] = learn(table);
  return pair;
}

static node **slot_of(const StgClosure *closure) {
  for (size_t at = hcen_ghc_hash_address(closure);; at++) {
    node **slot = &walk.slots[at % SLOTS];
    if (!*slot || (*slot)->value.closure == closure) return slot;
  }
}

static void reach(const StgClosure *pointer, unsigned sides, const node *parent,
                  hcen_ghc_site *field) {
  hcen_ghc_value value;
  if (!hcen_ghc_read_value(pointer, &value)) return;
  node **slot = slot_of(value.closure);
  node *known = *slot;
  if (known) {
    if (known->is_expanded && sides & ~known->sides) {
      walk.newly_shared[walk.newly_shared_count++] = known;
    }
    known->sides |= sides;
  } else if (walk.count < MOST_NODES) {
    *slot = &walk.nodes[walk.count++];
    **slot = (node){value, parent, field, slot, .sides = sides};
  } else if (sides != BOTH) {
    walk.cut_sides |= sides;
  }
}

static void expand(node *parent) {
  if (!parent->value.child_count) return;
  hcen_ghc_site *fields = facts_of(parent->value.table)->fields;
  parent->is_expanded = true;
  for (size_t i = 0; i < parent->value.child_count; i++) {
    reach(parent->value.children[i], parent->sides, parent,
          fields && *fields[i].name ? &fields[i] : NULL);
  }
}

/* Breadth first, so that each side finds a shared part before the other has
 * gone far into it. */
static void walk_both(const hcen_ghc_write *write) {
  for (size_t i = 0; i < 2; i++) {
    reach(write->after[i], NEW, NULL, NULL);
    reach(write->before[i], OLD, NULL, NULL);
  }
  for (size_t next = 0; next < walk.count; next++) {
    if (walk.nodes[next].sides != BOTH) expand(&walk.nodes[next]);
    while (walk.newly_shared_count > 0) {
      expand(walk.newly_shared[--walk.newly_shared_count]);
    }
  }
}

static bool share_module(const table_facts *a, const table_facts *b) {
  return a->name && b->name && a->module_length == b->module_length &&
         (a->table == b->table ||
          memcmp(a->name, b->name, a->module_length) == 0);
}

bool hcen_ghc_are_akin(const StgInfoTable *a, const StgInfoTable *b) {
  table_facts first = *facts_of(a);
  return share_module(&first, facts_of(b));
}

static const sort *note_sort(const node *of) {
  size_t at = 0;
  while (at < walk.sort_count && walk.sorts[at].facts.table != of->value.table)
    at++;
  if (at == MOST_SORTS) return &walk.sorts[at - 1];
  if (at == walk.sort_count) {
    walk.sorts[walk.sort_count++] = (sort){.facts = *facts_of(of->value.table)};
  }
  walk.sorts[at].sides |= of->sides;
  return &walk.sorts[at];
}

/* Each use of a constructor may have a table of its own. A library's nodes that
 * a write replaces will be replaced by later writes too. */
static void compare_sort(sort *one) {
  bool is_same = one->sides == BOTH;
  for (size_t i = 0; i < walk.sort_count && !is_same; i++) {
    const sort *other = &walk.sorts[i];
    if ((one->sides | other->sides) != BOTH ||
        !share_module(&one->facts, &other->facts))
      continue;
    is_same = strcmp(one->facts.name, other->facts.name) == 0;
    one->is_spine |= !one->facts.is_users;
  }
  one->is_on_both_sides = is_same;
  one->is_spine |= is_same;
}

static void sort_nodes(void) {
  walk.sort_count = 0;
  for (size_t i = 0; i < walk.count; i++) {
    if (walk.nodes[i].sides != BOTH) {
      walk.nodes[i].sort = note_sort(&walk.nodes[i]);
    }
  }
  for (size_t i = 0; i < walk.sort_count; i++) compare_sort(&walk.sorts[i]);
}

static hcen_ghc_growth *growth_of(hcen_ghc_change *change, const node *part) {
  if (!part->parent) return change->growths;
  hcen_ghc_growth *outer = part->parent->growth;
  if (!part->field || !part->parent->sort->is_on_both_sides) return outer;
  size_t at = 1;
  while (at < change->count && change->growths[at].field != part->field) at++;
  if (at == HCEN_GHC_MOST_GROWTHS) return outer;
  if (at == change->count) {
    change->growths[change->count++] =
        (hcen_ghc_growth){.field = part->field, .outer = outer};
  }
  return &change->growths[at];
}

/* The best was made since the last collection and is more than a number, so
 * that it is hardly shared, and is the nearest that is no spine. Of a spine,
 * the deepest node lasts longest. */
static void offer_witness(const node *part) {
  hcen_ghc_growth *growth = part->growth;
  bool is_fresh = !(Bdescr((StgPtr)part->value.closure)->flags & BF_EVACUATED);
  bool is_spine =
      part->sort->is_spine || hcen_ghc_is_cell(part->value.table->type);
  unsigned rank =
      1 + 4 * is_fresh + (is_spine ? 0 : 1 + (part->value.child_count > 0));
  if (rank < growth->witness_rank + !is_spine) return;
  growth->witness = part->value.closure;
  growth->witness_rank = rank;
  growth->inserter = part->inserter;
}

static void find_inserts(const hcen_ghc_write *write) {
  for (size_t i = 0; i < write->insert_count; i++) {
    node *result = *slot_of(UNTAG_CONST_CLOSURE(write->inserts[i].result));
    if (result) result->inserter = write->inserts[i].site;
  }
}

static void offer_kept_node(const node *part) {
  hcen_ghc_growth *growth = part->parent ? part->parent->growth : NULL;
  if (growth && growth->top && part->parent->sort->is_spine &&
      hcen_ghc_are_akin(growth->top, part->value.table) &&
      !part->parent->sort->facts.fields) {
    growth->kept_node = part->value.closure;
  }
}

static void add_up(hcen_ghc_change *change) {
  change->growths[change->count++] = (hcen_ghc_growth){0};
  for (node *part = walk.nodes; part < walk.nodes + walk.count; part++) {
    if (part->sides == BOTH) {
      offer_kept_node(part);
      continue;
    }
    part->growth = growth_of(change, part);
    if (!part->growth->top) part->growth->top = part->value.table;
    /* A field within an inserted record has a line of its own. */
    if (!part->inserter && part->parent &&
        part->parent->growth == part->growth) {
      part->inserter = part->parent->inserter;
    }
    uint64_t bytes = hcen_ghc_value_bytes(&part->value);
    if (part->sides == OLD) {
      part->growth->removed_bytes += bytes;
    } else {
      part->growth->added_bytes += bytes;
      offer_witness(part);
    }
  }
}

/* A thunk that is updated under the walk can leave a node's parent shared. */
static void inherit_sharing(void) {
  for (node *part = walk.nodes; part < walk.nodes + walk.count; part++) {
    if (part->parent && part->parent->sides == BOTH) part->sides = BOTH;
  }
}

void hcen_ghc_measure_change(const hcen_ghc_write *write,
                             hcen_ghc_change *change) {
  walk.count = walk.cut_sides = 0;
  walk_both(write);
  change->count = 0;
  change->closures_read = walk.count;
  if (walk.cut_sides != BOTH) {
    inherit_sharing();
    sort_nodes();
    find_inserts(write);
    add_up(change);
  }
  for (size_t i = 0; i < walk.count; i++) *walk.nodes[i].slot = NULL;
}
