/* What the plugin knows of each module that it compiled. Its Stub.hs writes
 * these structures; a change to them needs a new number on the two hooks. */
#ifndef HCEN_GHC_SITES_H
#define HCEN_GHC_SITES_H

#include "adapters/ghc/provenance/layout.h"
#include "heapcensus/record.h"

/* A probe is shown a subject before its call, after it, or both. */
typedef enum hcen_ghc_site_kind {
  HCEN_GHC_MAKES,        /* After: a new cell or channel. */
  HCEN_GHC_NAMES_CELL,   /* After: an action's result, which is a cell, */
  HCEN_GHC_NAMES_RECORD, /* or has some. Or only before: such a variable. */
  HCEN_GHC_FILLS,        /* After: an action's result, which a field gets. */
  HCEN_GHC_WRITES,       /* Before: the cell. */
  HCEN_GHC_PUTS,         /* The same, where the cell is empty. */
  HCEN_GHC_TAKES,        /* Before: a cell that is about to be emptied. */
  HCEN_GHC_STORES,       /* Before: an array. After: the new element. */
  HCEN_GHC_INSERTS,      /* Before and after: a pure container. */
  HCEN_GHC_FORKS,        /* After: the thread. The name is its entry point. */
  /* The rest have no probe. */
  HCEN_GHC_UPDATES,     /* Computes a field or variable from its old value. */
  HCEN_GHC_CONSTRUCTOR, /* Of a record. A field follows for each pointer. */
  HCEN_GHC_FIELD,
  HCEN_GHC_DEFINITION /* At the top level. */
} hcen_ghc_site_kind;

/* What is not known is zero or empty. */
typedef struct hcen_ghc_site {
  unsigned kind, line, column, end_line, end_column;
  unsigned name_line;      /* Where a variable is bound. */
  const char *name;        /* Such as "Env.byUser" or "cache". */
  const char *name_module; /* That declares a field or an entry point. */
  const char *type, *function;
  struct hcen_ghc_module *module;
  void *state;       /* The probe's own. */
  uint64_t identity; /* Once a trace has interned it. */
} hcen_ghc_site;

/* A second call is made, with the first's result as `token`, unless that was
 * zero. */
typedef StgWord hcen_ghc_probe(struct hcen_ghc_module *module, StgWord site,
                               StgWord token, const StgClosure *subject);

typedef struct hcen_ghc_module {
  hcen_ghc_probe *probe; /* While it is NULL, the probes are skipped. */
  /* A first call is made only if the site's countdown is not above this. If it
   * is, the module's own code takes one from it. */
  const long *bar;
  struct hcen_ghc_module *next_by_name, *next_by_file;
  const char *unit, *name, *file, *directory, *source_hash;
  hcen_ghc_site *sites;
  unsigned site_count;
  long countdowns[];
} hcen_ghc_module;

/* Threads that race for a countdown only make it a little slow. */
static inline long hcen_ghc_countdown(const hcen_ghc_site *site) {
  return __atomic_load_n(&site->module->countdowns[site - site->module->sites],
                         __ATOMIC_RELAXED);
}

static inline void hcen_ghc_set_countdown(const hcen_ghc_site *site,
                                          long calls) {
  __atomic_store_n(&site->module->countdowns[site - site->module->sites], calls,
                   __ATOMIC_RELAXED);
}

/* Called as a module is loaded and unloaded. */
void hcen_ghc_add_module_1(hcen_ghc_module *module);
void hcen_ghc_remove_module_1(hcen_ghc_module *module);

bool hcen_ghc_has_modules(void);
bool hcen_ghc_has_module(const char *name);

/* Gives each module, now and later, what its probes need. */
void hcen_ghc_arm_probes(hcen_ghc_probe *probe, const long *bar);

/* The module that has this file, or NULL. Two packages may both have one: it is
 * then the one of that name and unit, which may be empty. */
const hcen_ghc_module *hcen_ghc_module_of_file(const char *file,
                                               const char *name,
                                               const char *unit);

/* For a constructor's own description, "unit:Module.Name". */
const hcen_ghc_module *hcen_ghc_module_of_constructor(const char *description);

/* A site for each of a record's pointers, or NULL if those are not known. */
hcen_ghc_site *hcen_ghc_fields_of(const StgInfoTable *table);

static inline bool hcen_ghc_names_field(const hcen_ghc_site *site) {
  return *site->name_module && site->kind != HCEN_GHC_FORKS;
}

/* The field or definition that a site's name refers to, or NULL. */
hcen_ghc_site *hcen_ghc_declaration_of(const hcen_ghc_site *site);

/* A top-level name's site, or NULL. */
hcen_ghc_site *hcen_ghc_definition_of(const char *module, const char *name);

/* The innermost site of a kind around a place in the module's file, or NULL. */
hcen_ghc_site *hcen_ghc_site_around(const hcen_ghc_module *module,
                                    hcen_ghc_site_kind kind, unsigned line,
                                    unsigned column);

/* The one line within `writer`, or else in the program, that computes `field`
 * from its old value. NULL if there are none or several. */
const hcen_ghc_site *hcen_ghc_updater_of(const hcen_ghc_site *field,
                                         const hcen_ghc_site *writer);

/* ---- Identities; the recorder must be locked ---- */

/* Interns a name that lies in the module's file, with all that finds that. */
uint64_t hcen_ghc_intern_in(hcen_recorder *recorder,
                            const hcen_ghc_module *module, hcen_name name);

/* The field or variable that a site names, as a link of a chain. */
uint64_t hcen_ghc_holder_identity(hcen_recorder *recorder, hcen_ghc_site *site);

/* The site's own line, named for the definition that it is in. */
uint64_t hcen_ghc_line_identity(hcen_recorder *recorder,
                                const hcen_ghc_site *site);

#endif
