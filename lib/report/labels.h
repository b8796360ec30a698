/* The keys that the page groups by, and the text that it is given. */
#ifndef HCEN_REPORT_LABELS_H
#define HCEN_REPORT_LABELS_H

#include "lib/profile/snapshot.h"
#include "lib/query/grouping.h"
#include "lib/text/json.h"

typedef struct hcen_page_key {
  const char *name;
  hcen_group_key key;
} hcen_page_key;

/* In the order of the page's menu. The list ends with a NULL name. */
extern const hcen_page_key hcen_page_keys[];

bool hcen_page_key_applies(const hcen_page_key *key,
                           const hcen_series_info *series);

/* False for "(no module)" and the like, and for the overflow and unattributed
 * buckets, which have a label under every key. */
bool hcen_group_tells_of_key(const hcen_group *group);

/* Writes a string, without its middle if it is too long to read. */
void hcen_write_label(hcen_json *json, const char *key, const char *text);

/* Writes an object of provenance fields, but for the file, the line and those
 * in `except`, which ends with NULL. Columns become one field, "span". */
void hcen_write_facts(hcen_json *json, const char *key,
                      const hcen_identity *identity, const char *const *except);

/* False for the first of two counts, which the page shows as another run. */
bool hcen_page_shows_value(const hcen_value_column *column);

#endif
