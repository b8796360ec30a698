#include "lib/findings/object_kind.h"

#include <fnmatch.h>
#include <string.h>

#include "lib/base/compiler.h"
#include "lib/base/hash.h"
#include "lib/profile/naming.h"

/* The first match wins. All but the last two are GHC's. */
static const struct {
  const char *pattern;
  hcen_object_kind kind;
} KINDS[] = {
    {"THUNK_STATIC", HCEN_KIND_GLOBAL},
    {"THUNK*", HCEN_KIND_THUNK},
    {"AP", HCEN_KIND_THUNK},
    {"CONSTR_0_?", HCEN_KIND_LEAF},
    {"ARR_WORDS", HCEN_KIND_LEAF},
    {"ghc-prim:GHC.Types.[CDFIW]#", HCEN_KIND_LEAF},
    {"STACK", HCEN_KIND_STACK},
    {"RET_*", HCEN_KIND_FRAME},
    {"*_FRAME", HCEN_KIND_FRAME},
    {"FUN_STATIC", HCEN_KIND_FRAME},
    {"THREAD", HCEN_KIND_FRAME},
    {"TSO", HCEN_KIND_THREAD},
    {"MUT_VAR*", HCEN_KIND_CELL},
    {"MVAR*", HCEN_KIND_CELL},
    {"TVAR*", HCEN_KIND_CELL},
    {"PROFILING_HEADER", HCEN_KIND_OVERHEAD},
    {"global", HCEN_KIND_GLOBAL},
    {"path", HCEN_KIND_PATH_PIECE},
};

hcen_object_kind hcen_kind_of(const hcen_identity *identity) {
  if (identity && identity->role == HCEN_ROLE_UNATTRIBUTED) {
    return HCEN_KIND_OVERHEAD;
  }
  const char *kind = hcen_identity_field(identity, "kind");
  /* A profile by closure type has the kind as its name. */
  if (!kind) kind = hcen_identity_name(identity);
  for (size_t i = 0; i < HCEN_COUNT_OF(KINDS); i++) {
    if (fnmatch(KINDS[i].pattern, kind, 0) == 0) return KINDS[i].kind;
  }
  return HCEN_KIND_OTHER;
}

/* GHC's name for a constructor starts with its package and a colon. */
static const char *without_package(const char *name) {
  const char *colon = name + strcspn(name, ": <(");
  bool has_package = colon > name && fnmatch(":[A-Z]*.?*", colon, 0) == 0;
  return has_package ? colon + 1 : name;
}

void hcen_append_object_name(hcen_buffer *out, const hcen_identity *identity) {
  static const struct {
    const char *pattern;
    const char *name;
  } plain_names[] = {
      {":", "list cell (:)"},
      {"GHC.Types.:", "list cell (:)"},
      {"ARR_WORDS", "byte array (ARR_WORDS)"},
      {"MUT_VAR_*", "IORef (MUT_VAR)"},
      {"MVAR_[CD]*", "MVar"},
      {"stg_TVAR_[CD]*", "TVar"},
      {"STACK", "stack (STACK)"},
      {"TSO", "thread (TSO)"},
  };
  const char *name = without_package(hcen_identity_name(identity));
  for (size_t i = 0; i < HCEN_COUNT_OF(plain_names); i++) {
    if (fnmatch(plain_names[i].pattern, name, 0) == 0)
      name = plain_names[i].name;
  }
  hcen_buffer_append_text(out, name);
  if (hcen_kind_of(identity) == HCEN_KIND_THUNK &&
      fnmatch("THUNK*", name, 0) != 0) {
    hcen_buffer_append_text(out, " thunk");
  }
}

uint64_t hcen_band_key(const hcen_bucket *bucket) {
  enum { STACKS, BY_NAME, BY_IDENTITY, BY_BUCKET, KEY_SPACES };
  if (!bucket->identity || !bucket->keys[0].identity) {
    return bucket->index * KEY_SPACES + BY_BUCKET;
  }
  hcen_object_kind kind = hcen_kind_of(bucket->identity);
  if (kind == HCEN_KIND_STACK || kind == HCEN_KIND_FRAME) return STACKS;
  const char *name = hcen_identity_name(bucket->identity);
  if (fnmatch("*_CLEAN", name, 0) == 0 || fnmatch("*_DIRTY", name, 0) == 0) {
    size_t stem = strlen(name) - strlen("_CLEAN");
    return hcen_hash(name, stem, 0) * KEY_SPACES + BY_NAME;
  }
  return bucket->identity->index * KEY_SPACES + BY_IDENTITY;
}
