#include "lib/import/names.h"

#include <stdlib.h>
#include <string.h>

/* uthash lets a chain reach ten, and this table is searched for each line. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

hcen_named *hcen_find_named(hcen_named *table, const char *text,
                            size_t length) {
  hcen_named *named = NULL;
  HASH_FIND(hh, table, text, (unsigned)length, named);
  return named;
}

hcen_named *hcen_import_named(hcen_import *import, hcen_named **table,
                              const char *text, size_t length) {
  if (length > HCEN_MAX_TEXT) {
    hcen_import_fail(import, HCEN_ERROR_LIMIT,
                     "a name passes the limit of %d bytes", HCEN_MAX_TEXT);
    return NULL;
  }
  hcen_named *named = hcen_find_named(*table, text, length);
  if (named) return named;

  named = calloc(1, sizeof *named + length + 1);
  if (named) {
    memcpy(named->text, text, length);
    named->length = length;
    named->has_newline = memchr(text, '\n', length) != NULL;
    HASH_ADD_KEYPTR(hh, *table, named->text, (unsigned)length, named);
    if (named->hh.tbl) return named;
  }
  free(named);
  hcen_import_allocated(import, false);
  return NULL;
}

void hcen_import_identify(hcen_import *import, hcen_named *named,
                          const hcen_domain_info *domain) {
  named->identity =
      hcen_import_identity(import, domain, HASH_COUNT(import->names));
  hcen_import_field(import, named->identity, "name", named->text,
                    named->length);
}

void hcen_free_names(hcen_named *table) {
  hcen_named *named = table;
  HASH_CLEAR(hh, table);
  while (named) {
    hcen_named *next = named->hh.next;
    free(named);
    named = next;
  }
}
