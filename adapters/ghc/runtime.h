/* GHC's own headers, and the few things that the adapter needs beyond them.
 *
 * One compilation serves the threaded and the non-threaded runtime, so nothing
 * here may use a type whose layout depends on THREADED_RTS: no Capability, no
 * index into `generations`, and no field of a generation past `collections`. */
#ifndef HCEN_GHC_RUNTIME_H
#define HCEN_GHC_RUNTIME_H

#include <Rts.h>
#include <ghcversion.h>
#include <stdbool.h>
#include <stdint.h>

/* These make the scheduler start a major collection, and do so soon. A shared
 * runtime hides them, and their addresses are then NULL. */
extern bool performHeapProfile __attribute__((weak));
void interruptAllCapabilities(void) __attribute__((weak));

/* Template Haskell may load a profiled adapter into an unprofiled compiler. */
#if defined(PROFILING)
#pragma weak CCS_MAIN
#pragma weak CCS_OVERHEAD
#pragma weak CCS_PINNED
#endif

/* The linker can wrap the collector's own calls only in a static runtime. */
static inline bool hcen_ghc_is_static(void) {
  return &performHeapProfile != NULL;
}

/* Whether the user has asked GHC for a heap profile too, as with +RTS -hT. */
static inline bool hcen_ghc_profiles_itself(void) {
  return RtsFlags.ProfFlags.doHeapProfile != 0;
}

/* An identity is the info pointer in a closure's header. */
static inline const StgInfoTable *hcen_ghc_info_table(uint64_t identity) {
  return INFO_PTR_TO_STRUCT((const StgInfoTable *)(uintptr_t)identity);
}

#endif
