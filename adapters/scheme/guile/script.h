/* Tells the script from the arguments, which may be the users' data. */
#ifndef HCEN_GUILE_SCRIPT_H
#define HCEN_GUILE_SCRIPT_H

#include <limits.h>
#include <stdbool.h>

/* False if the program has none. */
bool hcen_guile_find_script(char path[PATH_MAX]);

#endif
