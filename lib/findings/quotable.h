/* Which files may be quoted. */
#ifndef HCEN_FINDINGS_QUOTABLE_H
#define HCEN_FINDINGS_QUOTABLE_H

#include <stdbool.h>

/* `path` has its links resolved. It must lie under `given_folder`, which may be
 * NULL, or the current folder, or else have a source file's extension; and
 * nothing in it may be hidden, except above those two folders. */
bool hcen_is_quotable(const char *path, const char *given_folder);

#endif
