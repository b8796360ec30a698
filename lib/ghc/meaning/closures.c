#include <fnmatch.h>
#include <string.h>

#include "lib/ghc/meaning/meaning.h"

/* Each key is a pattern, and the first match wins. */
static const char *match(const hcen_field *table, const char *text) {
  while (table->key && fnmatch(table->key, text, 0) != 0) table++;
  return table->value;
}

/* GHC's name for a constructor starts with its package and a colon. */
static const char *without_package(const char *name) {
  const char *colon = name + strcspn(name, ": <(");
  bool has_package = colon > name && fnmatch(":[A-Z]*.?*", colon, 0) == 0;
  return has_package ? colon + 1 : name;
}

void hcen_ghc_append_plain_name(hcen_buffer *out, const char *name,
                                bool is_thunk) {
  static const hcen_field plain_names[] = {
      {":", "list cell (:)"},
      {"GHC.Types.:", "list cell (:)"},
      {"ARR_WORDS", "byte array (ARR_WORDS)"},
      {"MUT_VAR_*", "IORef (MUT_VAR)"},
      {"MVAR_[CD]*", "MVar"},
      {"stg_TVAR_[CD]*", "TVar"},
      {"STACK", "stack (STACK)"},
      {"TSO", "thread (TSO)"},
      {NULL, NULL}};
  name = without_package(name);
  const char *plain = match(plain_names, name);
  if (plain) name = plain;
  size_t length = strlen(name);
  if (fnmatch("*_CLEAN", name, 0) == 0 || fnmatch("*_DIRTY", name, 0) == 0) {
    length -= strlen("_CLEAN");
  }
  hcen_buffer_append(out, name, length);
  if (is_thunk && fnmatch("THUNK*", name, 0) != 0) {
    hcen_buffer_append_text(out, " thunk");
  }
}
