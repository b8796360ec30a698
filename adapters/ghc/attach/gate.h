/* A collection stops each capability at its next heap check, and waits for all.
 * One that is in an unsafe foreign call may be waiting for another's thread,
 * and then the collection never begins. So we start one only while no thread is
 * in Haskell code, and a closed gate keeps them out until it has begun. */
#ifndef HCEN_GHC_GATE_H
#define HCEN_GHC_GATE_H

#include <stdbool.h>

/* For a thread that is about to run Haskell code. False if it must not. */
bool hcen_ghc_pass_gate(void);

/* The same for a thread that holds no capability, and so can wait. */
void hcen_ghc_wait_at_gate(void);

/* The thread has stopped running Haskell code. */
void hcen_ghc_leave_gate(void);

/* Closes the gate and interrupts all threads. If one has not left within a few
 * milliseconds, it opens the gate again and returns false. */
bool hcen_ghc_close_gate(void);
void hcen_ghc_open_gate(void);

/* In a forked child, where no other thread is left. */
void hcen_ghc_reset_gate(void);

#endif
