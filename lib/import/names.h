/* What a file knows only by its bytes: bands, stack frames and whole stacks. */
#ifndef HCEN_IMPORT_NAMES_H
#define HCEN_IMPORT_NAMES_H

#include "lib/import/importer.h"
#include "lib/read/hash_table.h"

struct hcen_named {
  UT_hash_handle hh;
  const hcen_identity *identity;
  const hcen_bucket *bucket;
  const hcen_path_node *path;
  /* What followed this name last time. Samples tend to keep their order, so
   * trying it first saves most lookups. */
  hcen_named *successor;
  size_t length;
  bool has_newline;
  char text[]; /* Ends in a NUL. */
};

/* NULL if the text has not been seen. */
hcen_named *hcen_find_named(hcen_named *table, const char *text, size_t length);

/* Finds or adds a text. A new one stands for nothing yet. */
hcen_named *hcen_import_named(hcen_import *import, hcen_named **table,
                              const char *text, size_t length);

/* Gives the latest of `import->names` a new identity of the domain, with its
 * text, which holds no NUL, as the name. */
void hcen_import_identify(hcen_import *import, hcen_named *named,
                          const hcen_domain_info *domain);

void hcen_free_names(hcen_named *table);

#endif
