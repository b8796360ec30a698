/* Stack sampling: each Guile thread that samples has a sampler of its own. */
#ifndef HCEN_GUILE_STACKS_H
#define HCEN_GUILE_STACKS_H

#include <libguile.h>

/* Defines the sampling primitives in the current module. */
void hcen_guile_define_sampling(void);

/* Samples the calling thread into the recorder, from now until the stop. */
void hcen_guile_sample_whole_run(void);
void hcen_guile_stop_whole_run(void);

/* Charges no stack for the time since the calling thread's last safe point. */
void hcen_guile_drop_ticks(void);

#endif
