/* The items of containers, and the blocks that they are kept in. The line that
 * made such a block is one that made the container grow. */
#ifndef HCEN_PYTHON_CONTAINERS_H
#define HCEN_PYTHON_CONTAINERS_H

#include "adapters/python/native/heap/walk.h"

/* Leaves out the items of a deque, which its tp_traverse gives. */
void follow_container(walk *census, const holder *from, shape kind);

void claim_dict_storage(walk *census, const holder *owner, PyObject *dict);

#endif
