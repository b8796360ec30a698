/* What a profile says of its process, and of what it lacks. Call with the lock
 * held. */
#ifndef HCEN_MONITOR_NOTES_H
#define HCEN_MONITOR_NOTES_H

#include "lib/monitor/state.h"

/* The program and its script, or with data=on the whole command line. */
void hcen_spell_job(const hcen_host *host, const hcen_options *options,
                    char *job, size_t size);

void hcen_note_unless_zero(hcen_recorder *recorder, const char *key,
                           uint64_t number);

void hcen_notes_of_process(hcen_monitor *monitor);

/* Queues what was missed or skipped, which may have been told at a moment when
 * the recorder takes nothing. */
void hcen_notes_queue(hcen_monitor *monitor);

/* The same, and flushes. */
void hcen_notes_flush(hcen_monitor *monitor);

/* Whether a flush would be safe away from a safe point. */
bool hcen_can_flush_anywhere(const hcen_monitor *monitor);

#endif
