/* The objects that the cycle collector tracks. */
#ifndef HCEN_PYTHON_TRACKED_H
#define HCEN_PYTHON_TRACKED_H

#include "adapters/python/native/base/layout.h"

/* Called once, as the module loads. False if Python has raised an error. */
bool find_tracked_objects(void);

/* `visit` must make and free no tracked object. */
void each_tracked_object(void (*visit)(PyObject *object, void *context),
                         void *context);

#endif
