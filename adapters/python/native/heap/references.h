/* What each kind of object refers to, and by what name. */
#ifndef HCEN_PYTHON_REFERENCES_H
#define HCEN_PYTHON_REFERENCES_H

#include "adapters/python/native/heap/walk.h"

void follow_references(walk *census, const holder *from);

/* `prefix` goes before each variable's name. */
void follow_locals(walk *census, const holder *from, python_frame *frame,
                   const char *prefix);

/* The same for a frame that is a root, and is likely to be there again. */
void follow_lasting_locals(walk *census, const holder *from, uint64_t root,
                           python_frame *frame);

/* The user's closures and generators count by function; all others keep the
 * identity of their class. */
uint64_t identity_of_running_code(walk *census, uint64_t of_class,
                                  PyObject *object);

#endif
