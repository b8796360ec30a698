/* Samples the buffers of NumPy's arrays, which pass Python's allocators by. */
#ifndef HCEN_PYTHON_ARRAYS_H
#define HCEN_PYTHON_ARRAYS_H

#include "adapters/python/native/allocations/samples.h"

/* Starts to watch arrays, if NumPy has been loaded by now. */
void look_for_numpy(samples *taken);

/* Counts the newest array, as must be done before a census. */
void settle_arrays(void);

void stop_watching_arrays(void);

#endif
