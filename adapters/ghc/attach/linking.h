/* What the adapter and the heapcensus command must agree on. */
#ifndef HCEN_GHC_LINKING_H
#define HCEN_GHC_LINKING_H

/* A program that holds this text has the adapter linked in. */
#define HCEN_GHC_ADAPTER_MARK "heapcensus adapter for GHC"

/* Takes a version as __GLASGOW_HASKELL__ spells it. */
#define HCEN_GHC_IS_TESTED(version) \
  ((version) >= 900 && (version) <= 912 && (version) != 904)
#define HCEN_GHC_UNTESTED_ADVICE                                       \
  "the tested ones are 9.0, 9.2 and 9.6 to 9.12; each census will be " \
  "checked against the collector's live bytes"

/* The runtime's functions that the adapter wraps. The build copies this line
 * into the Cabal package. Our references to them are weak, so a file that the
 * runtime needs for nothing else is linked only by -u. That must not name a
 * function which we refer to and a shared runtime hides. */
/* clang-format off */
#define HCEN_GHC_LINK_OPTION "-Wl,-u,hs_main,-u,setThreadLabel,-u,__wrap_hs_main,--wrap=hs_main,--wrap=hs_init,--wrap=hs_init_ghc,--wrap=hs_init_with_rtsopts,--wrap=initScheduler,--wrap=calcNeeded,--wrap=osCommitMemory,--wrap=StgRun,--wrap=interpretBCO,--wrap=suspendThread,--wrap=resumeThread,--wrap=gcWorkerThread,--wrap=labelThread,--wrap=allocate,--wrap=allocateMightFail,--wrap=allocatePinned,--wrap=heapCensus,--wrap=resurrectThreads,--wrap=exitScheduler,--wrap=traceUserMarker,--wrap=flushAllCapsEventsBufs,--wrap=registerInfoProvList,--wrap=gcStableNameTable,--wrap=threadStableNameTable,--wrap=nonmovingMarkDeadWeaks"
/* clang-format on */

#endif
