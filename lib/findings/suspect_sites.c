/* The few lines of source that say most about a suspect. */
#include <stdlib.h>
#include <string.h>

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
  hcen_append_object_name(&name, site->identity);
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
  };
  return site->name && site->file && (site->source || !*text);
}

bool hcen_find_sites(hcen_suspect *suspect, const hcen_growth *growth,
                     const hcen_cluster *cluster, hcen_source_files *sources) {
  search found = {.growth = growth, .sources = sources};
  offer_stated(&found, cluster);
  size_t count = at_most(found.count, HCEN_MAX_SITES);
  qsort(found.candidates, found.count, sizeof(candidate), by_importance);
  qsort(found.candidates, count, sizeof(candidate), by_role);
  while (!found.failed && suspect->subject.site_count < count) {
    size_t next = suspect->subject.site_count++;
    found.failed =
        !fill_site(&suspect->subject.sites[next], &found.candidates[next]);
  }
  return !found.failed;
}
