/* What each identity is to the analysis, whatever its runtime. */
#ifndef HCEN_FINDINGS_ROLES_H
#define HCEN_FINDINGS_ROLES_H

#include "lib/profile/profile.h"

typedef enum hcen_role {
  HCEN_AS_DATA,
  HCEN_AS_SPINE,
  HCEN_AS_CELL,
  HCEN_AS_SUSPENSION,
  HCEN_AS_FRAME,
  HCEN_AS_THREAD,
  HCEN_AS_ROOT,
  HCEN_AS_FIELD,
  HCEN_AS_VARIABLE,
  HCEN_AS_KEY,
  HCEN_AS_LEAF,     /* Points to nothing: a boxed number or a byte array. */
  HCEN_AS_OVERHEAD, /* Bytes that belong to no object that was counted. */
  HCEN_ROLE_COUNT
} hcen_role;

typedef struct hcen_meaning {
  char *name; /* For a sentence. */
  hcen_role role;
  bool is_name; /* A variable, a field or a cell that the program names. */
  bool owns_native;
  uint64_t name_key;
  uint64_t site_key; /* Equal if a reader could not tell the two apart. */
} hcen_meaning;

typedef struct hcen_meanings {
  hcen_meaning *all; /* By the identity's index. */
  size_t count;
  bool has_lines;
} hcen_meanings;

/* After a pass. False without memory. */
bool hcen_meanings_load(hcen_meanings *meanings, const hcen_profile *profile);
void hcen_meanings_free(hcen_meanings *meanings);

/* `identity` may be NULL. */
const hcen_meaning *hcen_meaning_of(const hcen_meanings *meanings,
                                    const hcen_identity *identity);

static inline hcen_role hcen_role_of(const hcen_meanings *meanings,
                                     const hcen_identity *identity) {
  return hcen_meaning_of(meanings, identity)->role;
}

/* Whether it has a source line. */
bool hcen_is_located(const hcen_identity *identity);

/* False if its origin is a library or the runtime. */
bool hcen_may_be_users(const hcen_identity *identity);

#endif
