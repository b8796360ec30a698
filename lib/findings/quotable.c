#include "lib/findings/quotable.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool has_source_extension(const char *path) {
  static const char extensions[] =
      " .hs .lhs .hsc .chs .x .y .cmm .lua .scm .ss .sld .sls .sps .rkt .lisp"
      " .py .pyx .c .h .cc .cpp .cxx .hpp .rs .go .zig .java .ml .rb .wren"
      " .fnl .tvm ";
  const char *dot = strrchr(strrchr(path, '/'), '.');
  if (!dot || strchr(dot, ' ')) return false;
  for (const char *at = extensions; (at = strstr(at, dot)); at++) {
    if (at[strlen(dot)] == ' ') return true;
  }
  return false;
}

/* Moves `rest` past the folders that `path` has in common with `folder`, and
 * returns whether it lies under it. The root would vouch for every file. */
static bool skip_common(const char *path, const char *folder,
                        const char **rest) {
  char resolved[PATH_MAX];
  if (!folder || !realpath(folder, resolved) || !resolved[1]) return false;
  for (size_t i = 0;; i++) {
    bool ends_folder = path[i] == '/' && (resolved[i] == '/' || !resolved[i]);
    if (ends_folder && path + i > *rest) *rest = path + i;
    if (!resolved[i] || path[i] != resolved[i]) return ends_folder;
  }
}

bool hcen_is_quotable(const char *path, const char *given_folder) {
  const char *rest = path;
  bool is_in_given = skip_common(path, given_folder, &rest);
  bool is_in_current = skip_common(path, ".", &rest);
  return !strstr(rest, "/.") &&
         (is_in_given || is_in_current || has_source_extension(path));
}
