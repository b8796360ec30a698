/* Identities that a file knows only by their text: bands and stack frames. */
#ifndef HCEN_IMPORT_NAMES_H
#define HCEN_IMPORT_NAMES_H

#include "lib/import/importer.h"
#include "lib/read/hash_table.h"

struct hcen_named {
  UT_hash_handle hh;
  const hcen_identity *identity;
  const hcen_bucket *bucket;
  /* What followed this name last time. Samples tend to keep their order, so
   * trying it first saves most lookups. */
  hcen_named *successor;
  size_t length;
  bool has_newline;
  char text[]; /* Ends in a NUL. */
};

/* NULL if the text has not been seen. */
hcen_named *hcen_import_find_named(const hcen_import *import, const char *text,
                                   size_t length);

/* Finds or adds a text that holds no NUL. A new one has no identity yet. */
hcen_named *hcen_import_named(hcen_import *import, const char *text,
                              size_t length);

/* Gives it the next identity of the domain, with its text as the name. */
void hcen_import_identify(hcen_import *import, hcen_named *named,
                          const hcen_domain_info *domain);

void hcen_import_free_names(hcen_import *import);

#endif
