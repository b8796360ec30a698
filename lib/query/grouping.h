/* Coarser views of a series: buckets gathered by a part of their provenance.
 * Group only once a pass has ended, since provenance may come last. */
#ifndef HCEN_QUERY_GROUPING_H
#define HCEN_QUERY_GROUPING_H

#include "heapcensus/read.h"
#include "lib/base/buffer.h"

typedef enum hcen_group_key {
  /* Name and source line. It holds no address, so it also matches buckets
   * between runs and builds. */
  HCEN_BY_SITE = 0,
  HCEN_BY_ID,
  HCEN_BY_NAME,
  HCEN_BY_KIND,
  HCEN_BY_TYPE,
  HCEN_BY_MODULE,
  HCEN_BY_LABEL,
  HCEN_BY_LINE,
  HCEN_BY_FILE,
  HCEN_BY_STACK,  /* The whole path. */
  HCEN_BY_HOLDER, /* The site of the path's innermost identity. */
  HCEN_BY_WRITER  /* The sites of a cell and of the code that writes to it. */
} hcen_group_key;

/* In the order above. */
#define HCEN_GROUP_KEY_NAMES \
  "site|id|name|kind|type|module|label|line|file|stack|holder|writer"

/* The word for a key, such as "module". */
const char *hcen_group_key_name(hcen_group_key key);

typedef struct hcen_group {
  size_t index;
  const char *label; /* Unique in its grouping. */
  bool known;        /* False for "(no module)" and the like. */
  /* Of its first member. */
  const hcen_identity *identity;
  const hcen_path_node *path;
} hcen_group;

/* Zero it and set `key`. Buckets of several profiles may share one. */
typedef struct hcen_grouping {
  hcen_group_key key;
  /* For comparing builds: leave out of names any serial number. */
  bool drops_serial_numbers;
  /* Gather all that has only an address into one group. */
  bool pools_addresses;
  /* If set, each identity is labelled as the one that this returns. */
  const hcen_identity *(*stand_in)(void *context, const hcen_identity *);
  void *context;
  hcen_group **groups; /* By index. */
  size_t count;
  size_t capacity;
  struct hcen_group_entry *by_label;
  hcen_buffer label;
} hcen_grouping;

void hcen_grouping_free(hcen_grouping *grouping);

/* Each finds the group or adds it, and returns NULL if memory ran out. They
 * build a label, so ask once for each bucket, not for each row. */
const hcen_group *hcen_group_of_bucket(hcen_grouping *grouping,
                                       const hcen_bucket *bucket);
/* For one frame of a stack. */
const hcen_group *hcen_group_of_identity(hcen_grouping *grouping,
                                         const hcen_identity *identity);

#endif
