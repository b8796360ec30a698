/* xxhash, as the rest of the library uses it. */
#ifndef HCEN_BASE_HASH_H
#define HCEN_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH64. The file format depends on that. */
uint64_t hcen_hash(const void *bytes, size_t length, uint64_t seed);

#endif
