#include "lib/base/hash.h"

/* Inlined, so that a host links no further library. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hcen_hash(const void *bytes, size_t length, uint64_t seed) {
  return bytes ? XXH64(bytes, length, seed) : XXH64("", 0, seed);
}
