/* The start and the end of the recording, in each process. */
#ifndef HCEN_GUILE_PROCESS_H
#define HCEN_GUILE_PROCESS_H

/* Opens the monitor, if HEAPCENSUS is set. `script` may be NULL. */
void hcen_guile_open_recording(const char *runtime, const char *script);

/* Once the adapter's parts are ready: begins to watch the program. */
void hcen_guile_begin_recording(void);

#endif
