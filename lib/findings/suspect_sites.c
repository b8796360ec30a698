/* The few lines of source that say most about a suspect. */
#include <stdlib.h>
#include <string.h>

#include "lib/findings/haskell_source.h"
#include "lib/findings/object_kind.h"
#include "lib/findings/suspect.h"
#include "lib/profile/naming.h"
#include "lib/text/units.h"

enum { MOST_CANDIDATES = 48, SHARES_SEARCHED = 12, HOLDINGS_SEARCHED = 3 };
enum { LONGEST_QUOTE = 200 };
/* In a longer file, a line from anywhere in it is too wild a guess. */
enum { SHORT_FILE_LINES = 200 };

/* Each list is searched in its own order of importance, and the sites are taken
 * from the lists in turn. */
typedef enum list {
  ALLOCATIONS,
  HOLDERS,
  INFERRED_HOLDERS,
  INFERRED_ALLOCATIONS,
  LIST_COUNT
} list;

typedef struct candidate {
  list list;
  size_t rank; /* Within its list. */
  const hcen_source_file *file;
  uint64_t line;
  uint64_t column;
  const hcen_identity *identity; /* NULL if it is inferred. */
} candidate;

typedef struct search {
  const hcen_growth *growth;
  hcen_source_files *sources;
  candidate candidates[MOST_CANDIDATES];
  size_t count;
  size_t lengths[LIST_COUNT];
  const char *cell; /* The kind of the outermost mutable cell in the chain. */
  bool failed;
} search;

static void offer(search *found, candidate offered) {
  if (offered.line == 0 || found->count == MOST_CANDIDATES) return;
  for (size_t i = 0; i < found->count; i++) {
    candidate *known = &found->candidates[i];
    if (known->file != offered.file || known->line != offered.line) continue;
    /* A frame's span may start at the cell, which is the better name. */
    if (known->list == HOLDERS && offered.list == INFERRED_HOLDERS) {
      offered.rank = found->lengths[offered.list]++;
      *known = offered;
    }
    return;
  }
  offered.rank = found->lengths[offered.list]++;
  found->candidates[found->count++] = offered;
}

static void offer_identity(search *found, list which,
                           const hcen_identity *identity) {
  const char *file_name = hcen_identity_field(identity, "file");
  const char *column = hcen_identity_field(identity, "column");
  if (!file_name) return;
  candidate offered = {
      .list = which,
      .file = hcen_source_file_named(found->sources, file_name),
      .line = hcen_identity_line(identity),
      .identity = identity,
  };
  if (column) hcen_parse_count(column, &offered.column);
  if (offered.file) {
    offer(found, offered);
  } else {
    found->failed = true;
  }
}

static size_t at_most(size_t count, size_t limit) {
  return count < limit ? count : limit;
}

static void offer_allocations(search *found, const hcen_share *share) {
  const hcen_bucket *bucket = share->band->bucket;
  offer_identity(found, ALLOCATIONS, bucket->identity);
  /* A stack is named by its frames. */
  for (size_t i = 0; i < at_most(share->holding_count, HOLDINGS_SEARCHED);
       i++) {
    offer_identity(found, ALLOCATIONS, share->holdings[i]->identity);
  }
  /* In a profiling build, the innermost cost centre. */
  if (bucket->path &&
      found->growth->heap.series != found->growth->holders.series) {
    offer_identity(found, ALLOCATIONS, bucket->path->identity);
  }
}

/* A link that grows too, such as a node of the map that holds the bytes, was
 * allocated for the leak; the others only hold it. */
static bool grows(const search *found, const hcen_identity *link) {
  hcen_key key = {.identity = link};
  hcen_bucket bucket = {.keys = &key, .identity = link};
  const hcen_band *band = hcen_band_of(found->growth, &bucket);
  return band && hcen_shape_leaks(band->shape.kind) &&
         hcen_kind_of(link) != HCEN_KIND_FRAME;
}

static void offer_chain(search *found, const hcen_bucket *holding) {
  hcen_stack chain = {0};
  if (!hcen_stack_load(&chain, holding->path)) found->failed = true;
  for (size_t i = 0; i < chain.depth; i++) {
    const hcen_identity *link = chain.identities[i];
    offer_identity(found, grows(found, link) ? ALLOCATIONS : HOLDERS, link);
    if (!found->cell && hcen_kind_of(link) == HCEN_KIND_CELL) {
      found->cell = hcen_identity_name(link);
    }
  }
  free((void *)chain.identities);
}

static void offer_stated(search *found, const hcen_cluster *cluster) {
  size_t count = at_most(cluster->count, SHARES_SEARCHED);
  for (size_t i = 0; i < count; i++) {
    offer_allocations(found, &cluster->shares[i]);
  }
  for (size_t rank = 0; rank < HOLDINGS_SEARCHED; rank++) {
    for (size_t i = 0; i < count; i++) {
      const hcen_share *share = &cluster->shares[i];
      if (rank < share->holding_count)
        offer_chain(found, share->holdings[rank]);
    }
  }
}

static void offer_inferred(search *found, list which,
                           const hcen_source_file *file, uint64_t line) {
  offer(found, (candidate){.list = which, .file = file, .line = line});
}

static bool has_site_in(const search *found, const hcen_source_file *file,
                        uint64_t equation) {
  for (size_t i = 0; i < found->count; i++) {
    const candidate *site = &found->candidates[i];
    if (site->file == file && site->list == ALLOCATIONS &&
        hcen_haskell_enclosing(file, site->line) == equation)
      return true;
  }
  return false;
}

static void infer_from_allocation(search *found, const candidate *site) {
  const hcen_source_file *file = site->file;
  if (found->cell) {
    offer_inferred(found, INFERRED_HOLDERS, file,
                   hcen_haskell_cell_named(file, site->line, found->cell));
  }
  uint64_t callee = hcen_haskell_callee(file, site->line, site->column);
  if (!has_site_in(found, file, callee))
    offer_inferred(found, INFERRED_ALLOCATIONS, file, callee);
}

static void infer_fork(search *found, const candidate *site) {
  offer_inferred(found, INFERRED_ALLOCATIONS, site->file,
                 hcen_haskell_fork(site->file, site->line));
}

static void infer_deep_loop(search *found, const candidate *site) {
  uint64_t line = hcen_haskell_deep_loop(site->file, site->line);
  if (!line && site->file->line_count <= SHORT_FILE_LINES) {
    line = hcen_haskell_deep_loop(site->file, 0);
  }
  offer_inferred(found, INFERRED_ALLOCATIONS, site->file, line);
}

static void offer_cells(search *found, const hcen_source_file *file,
                        uint64_t near, bool only_written) {
  uint64_t line = 0;
  while ((line = hcen_haskell_cell_nearby(file, near, found->cell, line))) {
    if (only_written && !hcen_haskell_cell_write(file, line, 0)) continue;
    offer_inferred(found, INFERRED_HOLDERS, file, line);
  }
}

/* The cells of the same function, first those that are seen to be written. */
static void infer_cells(search *found, const candidate *site) {
  if (found->lengths[INFERRED_HOLDERS] > 0) return;
  const hcen_source_file *file = site->file;
  uint64_t line = site->line;
  offer_cells(found, file, line, true);
  offer_cells(found, file, line, false);
  if (found->lengths[INFERRED_HOLDERS] == 0 &&
      file->line_count <= SHORT_FILE_LINES) {
    offer_cells(found, file, 0, false);
  }
}

static void offer_writes(search *found, const hcen_source_file *file,
                         uint64_t cell_line) {
  uint64_t line = 0;
  while ((line = hcen_haskell_cell_write(file, cell_line, line))) {
    offer_inferred(found, INFERRED_ALLOCATIONS, file, line);
  }
}

static void infer_writes(search *found, const candidate *cell) {
  offer_writes(found, cell->file, cell->line);
  if (found->lengths[ALLOCATIONS] + found->lengths[INFERRED_ALLOCATIONS] == 0 &&
      cell->file->line_count <= SHORT_FILE_LINES) {
    offer_writes(found, cell->file, 0);
  }
}

static void infer_from(search *found, list which,
                       void (*infer)(search *, const candidate *)) {
  for (size_t i = 0; i < found->count; i++) {
    const candidate *site = &found->candidates[i];
    if (site->list == which && hcen_is_haskell(site->file)) infer(found, site);
  }
}

static void infer_from_haskell(search *found, const hcen_suspect *suspect) {
  if (suspect->threads) {
    infer_from(found, ALLOCATIONS, infer_fork);
    infer_from(found, HOLDERS, infer_fork);
  } else if (suspect->deep_stack) {
    infer_from(found, ALLOCATIONS, infer_deep_loop);
    infer_from(found, HOLDERS, infer_deep_loop);
    return;
  }
  infer_from(found, ALLOCATIONS, infer_from_allocation);
  if (!found->cell || suspect->threads) return;
  infer_from(found, HOLDERS, infer_cells);
  infer_from(found, ALLOCATIONS, infer_cells);
  infer_from(found, INFERRED_HOLDERS, infer_writes);
}

static hcen_site_role role_of(const candidate *site) {
  return site->list == HOLDERS || site->list == INFERRED_HOLDERS
             ? HCEN_SITE_HOLDS
             : HCEN_SITE_ALLOCATES;
}

static int by_importance(const void *left, const void *right) {
  const candidate *a = left;
  const candidate *b = right;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return (int)a->list - (int)b->list;
}

static int by_role(const void *left, const void *right) {
  int order = (int)role_of(left) - (int)role_of(right);
  return order ? order : by_importance(left, right);
}

/* An inferred cell is named by its variable, another line by its function. */
static char *site_name(const candidate *site) {
  hcen_buffer name = {0};
  if (site->identity) {
    hcen_append_object_name(&name, site->identity);
  } else {
    uint64_t line = site->list == INFERRED_HOLDERS
                        ? site->line
                        : hcen_haskell_enclosing(site->file, site->line);
    hcen_word word = hcen_haskell_bound_name(site->file, line);
    hcen_buffer_append(&name, word.text, word.length);
  }
  return hcen_take_text(&name);
}

static bool fill_site(hcen_site *site, const candidate *chosen) {
  const char *text = hcen_source_line(chosen->file, chosen->line);
  text += strspn(text, " \t");
  *site = (hcen_site){
      .role = role_of(chosen),
      .name = site_name(chosen),
      .file = strdup(chosen->file->name),
      .line = chosen->line,
      .source = *text ? strndup(text, LONGEST_QUOTE) : NULL,
      .inferred = !chosen->identity,
  };
  return site->name && site->file && (site->source || !*text);
}

bool hcen_find_sites(hcen_suspect *suspect, const hcen_growth *growth,
                     const hcen_cluster *cluster, hcen_source_files *sources) {
  search found = {.growth = growth, .sources = sources};
  offer_stated(&found, cluster);
  infer_from_haskell(&found, suspect);
  size_t count = at_most(found.count, HCEN_MAX_SITES);
  qsort(found.candidates, found.count, sizeof(candidate), by_importance);
  qsort(found.candidates, count, sizeof(candidate), by_role);
  while (!found.failed && suspect->site_count < count) {
    size_t next = suspect->site_count++;
    found.failed = !fill_site(&suspect->sites[next], &found.candidates[next]);
    if (found.candidates[next].list == INFERRED_HOLDERS &&
        found.lengths[INFERRED_HOLDERS] == 1) {
      suspect->variable = suspect->sites[next].name;
    }
  }
  return !found.failed;
}
