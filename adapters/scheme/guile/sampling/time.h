/* Stack samples by time: each Guile thread has a sampler of its own. Unless
 * said otherwise, call these between hcen_guile_enter and hcen_guile_leave. */
#ifndef HCEN_GUILE_TIME_H
#define HCEN_GUILE_TIME_H

#include "adapters/scheme/guile/threads/threads.h"

/* Defines the sampling primitives in the current module. It needs no lock. */
void hcen_guile_define_sampling(void);

/* The sampler that those of the threads have joined. NULL with no memory. */
hcen_sampler *hcen_guile_first_sampler(void);

/* Has the calling thread sampled into the recording, if it is not yet. */
void hcen_guile_sample_whole_run(hcen_guile_thread *thread);

/* Takes the sample that the timer has asked of the calling thread, if any. */
void hcen_guile_sample_if_asked(hcen_guile_thread *thread, bool is_compiling);

/* Stops the timers of the threads that wait, until they run again. */
void hcen_guile_rest_idle_threads(void);

void hcen_guile_stop_sampling(hcen_guile_thread *thread);

#endif
