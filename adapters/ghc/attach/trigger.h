/* Making a major collection happen: on a timer, on a signal or on request. */
#ifndef HCEN_GHC_TRIGGER_H
#define HCEN_GHC_TRIGGER_H

#include <stdbool.h>
#include <stdint.h>

/* Why a major collection happened, as bits. None: it would have anyway. */
enum { HCEN_GHC_BY_TIMER = 1, HCEN_GHC_BY_SIGNAL = 2, HCEN_GHC_BY_CALL = 4 };

/* Runs on the timer's thread. Returns whether to force a collection now, and
 * sets the nanoseconds until it should be asked again. */
typedef bool (*hcen_ghc_due_fn)(uint64_t *wait_ns);

/* Starts the timer, and listens for `signal` unless that is 0. Returns 0 or an
 * error number. */
int hcen_ghc_start_triggers(hcen_ghc_due_fn is_due, int signal);

/* Stops the timer and waits for it; call it while the runtime still runs. */
void hcen_ghc_stop_triggers(void);

/* In a forked child, which has no timer. */
void hcen_ghc_abandon_triggers(void);

/* Collects before it returns. Only for a thread that may call into Haskell. */
void hcen_ghc_collect_now(void);

/* In the pause of a major collection: returns its causes and clears them. */
unsigned hcen_ghc_take_causes(void);

#endif
