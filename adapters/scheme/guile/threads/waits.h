/* Keeps our interrupts away from the primitives that wait. Guile takes a
 * pending async as a reason not to: `sleep` and `select` return at once,
 * `wait-condition-variable` says that it was signalled, and `lock-mutex` runs
 * the async and may then miss the unlocking, and wait for ever. */
#ifndef HCEN_GUILE_WAITS_H
#define HCEN_GUILE_WAITS_H

void hcen_guile_waits_start(void);

/* Call it before the first interrupt is posted. */
void hcen_guile_guard_waits(void);

#endif
