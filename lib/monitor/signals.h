/* The option `signal`. A handler belongs to the whole process, so it only
 * counts, and each monitor compares the count with the last that it saw. */
#ifndef HCEN_MONITOR_SIGNALS_H
#define HCEN_MONITOR_SIGNALS_H

/* Calls come in pairs, one at a time. Zero stands for no signal. */
void hcen_signal_take(int number);
void hcen_signal_give_back(int number);

/* Async-signal-safe. */
unsigned hcen_signal_count(int number);

#endif
