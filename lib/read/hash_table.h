/* uthash, set up so that it cannot exit. After HASH_ADD, an item whose
 * `hh.tbl` is NULL was not added. Include this, never <uthash.h>. */
#ifndef HCEN_READ_HASH_TABLE_H
#define HCEN_READ_HASH_TABLE_H

#include "lib/base/hash.h"

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) \
  ((hash) = (unsigned)hcen_hash(key, length, 0))
#include <uthash.h>

#endif
