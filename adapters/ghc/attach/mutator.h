/* Where a thread starts and stops running Haskell code. Only a wrapped runtime
 * passes through here. */
#ifndef HCEN_GHC_MUTATOR_H
#define HCEN_GHC_MUTATOR_H

/* Call it before the runtime starts, so that every thread is seen to enter. */
void hcen_ghc_watch_mutator(void);

#endif
