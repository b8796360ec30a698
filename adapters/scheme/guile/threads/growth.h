/* Closes a race in Guile that our collections would make likely.
 *
 * Guile moves a stack that has grown under the collector's lock, but sets the
 * stack pointer only after letting it go. A collection in between, from another
 * thread, goes by the old pointer, and may hand live frames back to the kernel.
 */
#ifndef HCEN_GUILE_GROWTH_H
#define HCEN_GUILE_GROWTH_H

void hcen_guile_guard_stack_growth(void);

#endif
