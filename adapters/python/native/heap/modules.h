/* The modules, and the classes that they define, as roots. */
#ifndef HCEN_PYTHON_MODULES_H
#define HCEN_PYTHON_MODULES_H

#include "adapters/python/native/heap/walk.h"

typedef enum module_group {
  USER_MODULES,
  LIBRARY_MODULES,
  /* Those that list what is running just now, which changes all the time. */
  SCHEDULERS,
  MODULE_GROUPS
} module_group;

typedef struct module_roots {
  holder_list groups[MODULE_GROUPS];
} module_roots;

/* Call it before any walking, so that no path leads through a module. */
module_roots find_modules(walk *census);

/* Once for each group. */
void walk_modules(walk *census, module_roots *roots, module_group group);

#endif
