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

/* The first gives GHC's own heap profile a sample, and the second makes threads
 * return to the scheduler. A shared runtime hides them, and their addresses are
 * then NULL. */
extern bool performHeapProfile __attribute__((weak));
void interruptAllCapabilities(void) __attribute__((weak));

/* Template Haskell may load a profiled adapter into an unprofiled compiler. */
#if defined(PROFILING)
#pragma weak CCS_MAIN
#pragma weak CCS_OVERHEAD
#pragma weak CCS_PINNED
#endif

static inline bool hcen_ghc_is_static(void) {
  return &performHeapProfile != NULL;
}

/* Whether the runtime's calls of its own functions reach our wrappers. They do
 * not in a shared runtime, nor in a static one that was first linked into one
 * object, so this is what was seen to happen as the runtime started. */
bool hcen_ghc_is_wrapped(void);

/* Whether the user has asked GHC for a heap profile too, as with +RTS -hT. */
static inline bool hcen_ghc_profiles_itself(void) {
  return RtsFlags.ProfFlags.doHeapProfile != 0;
}

/* An identity is the info pointer in a closure's header. */
static inline const StgInfoTable *hcen_ghc_info_table(uint64_t identity) {
  return INFO_PTR_TO_STRUCT((const StgInfoTable *)(uintptr_t)identity);
}

#endif
