/* Parts of the model as JSON, spelled alike by every command and export. */
#ifndef HCEN_PROFILE_PROVENANCE_JSON_H
#define HCEN_PROFILE_PROVENANCE_JSON_H

#include "heapcensus/read.h"
#include "lib/text/json.h"

/* One provenance field. Lines, columns and arities are integers, and are left
 * out if the text is not one. A NULL `value` is left out too. */
void hcen_json_field(hcen_json *json, const char *key, const char *value);

/* "name" and the other fields of an identity, which may be NULL. Fields named
 * like a key of ours, or like a value of `series`, are left out. */
void hcen_json_provenance(hcen_json *json, const hcen_identity *identity,
                          const hcen_series_info *series);

/* Each value by its name; "value_" goes before one that is a key of ours. */
void hcen_json_values(hcen_json *json, const hcen_series_info *series,
                      const uint64_t *values);

/* "flags": the words for HCEN_FRAME_ flags. */
void hcen_json_flags(hcen_json *json, unsigned flags);

/* "stack": the names in a path, outermost first; and if links are missing,
 * "gaps": how many names come before each such place. */
void hcen_json_stack(hcen_json *json, const hcen_path_node *path);

/* Whether rows have a use of their own for this key. */
bool hcen_is_reserved_key(const char *key);

#endif
