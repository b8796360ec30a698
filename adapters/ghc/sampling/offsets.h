/* Where a Capability keeps the fields that sampling needs. Its type is private,
 * but GHC publishes these offsets, in a header that clashes with Rts.h. All
 * come before the fields that only the threaded runtime has. */
#ifndef HCEN_GHC_OFFSETS_H
#define HCEN_GHC_OFFSETS_H

#include <stddef.h>

/* In bytes: the table of registers from the start, and the rest from that. */
extern const struct hcen_ghc_offsets {
  size_t registers, number, interrupt, total_allocated;
} hcen_ghc_offsets;

static inline void *hcen_ghc_registers(void *capability) {
  return (char *)capability + hcen_ghc_offsets.registers;
}

#endif
