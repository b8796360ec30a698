/* Where the rest of the product is. */
#ifndef HCEN_TOOL_INSTALLATION_H
#define HCEN_TOOL_INSTALLATION_H

#include <limits.h>
#include <stdbool.h>

/* Gives the path of a file or folder such as "lib/lua/5.4", under the prefix
 * that this program is in. False if it is not there. */
bool find_installed(const char *relative, char path[PATH_MAX]);

#endif
