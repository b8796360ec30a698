/* The process's one recording: CPython as the monitor's host. Each call needs
 * the GIL. */
#ifndef HCEN_PYTHON_RECORDING_H
#define HCEN_PYTHON_RECORDING_H

#include "adapters/python/native/base/layout.h"
#include "heapcensus/monitor.h"

typedef struct recording_request {
  const hcen_options *options; /* NULL: those of HEAPCENSUS. */
  const char *script;
  PyObject *standard_folder, *our_folder;
} recording_request;

/* NULL unless recording. */
hcen_monitor *present_monitor(void);

/* False if nothing is recorded; `error` then says whether that is a failure. */
bool start_recording(const recording_request *request, hcen_error *error);

/* `at_exit`: the program's functions have returned. */
void stop_recording(bool at_exit);

void resume_in_child(void);

#endif
