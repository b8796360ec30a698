/* The series "gc" and "process". Call with the lock held. */
#ifndef HCEN_MONITOR_FIGURES_H
#define HCEN_MONITOR_FIGURES_H

#include "lib/monitor/state.h"

/* Asks the host for its sizes; only within one of its calls. */
void hcen_figures_measure(hcen_monitor *monitor);

/* Queues the frame of "gc" that goes with a census. */
void hcen_figures_record_census(hcen_monitor *monitor,
                                const hcen_heap_sizes *sizes,
                                uint64_t live_bytes, uint64_t time_ns);

/* After a full collection with no census: queues a frame of "gc" if more is
 * live than ever, so that a peak is known even if it could not be counted. */
void hcen_figures_record_peak(hcen_monitor *monitor, uint64_t live_bytes);

/* Whether a frame of "process" is due and can be paid for. If it cannot be, it
 * is put off. `early` allows one before its time. */
bool hcen_figures_are_due(hcen_monitor *monitor, bool early);

/* Queues a frame of "process". Away from a safe point, it has the sizes that
 * were last measured. */
void hcen_figures_record_process(hcen_monitor *monitor, bool can_measure);

/* Notes the kernel's figure for the peak, if it is above `least_bytes`. */
void hcen_figures_note_peak(hcen_monitor *monitor, uint64_t least_bytes);

#endif
