/* Follows source lines from one build to the next.
 *
 * An edit shifts the lines below it, and another checkout has other paths. Two
 * identities are taken for the same code if they agree in everything else:
 * module, file name without its folder, name, kind, type and columns. Where
 * that fits several lines of a build, the line must agree too. */
#ifndef HCEN_QUERY_MOVED_LINES_H
#define HCEN_QUERY_MOVED_LINES_H

#include "lib/read/catalog.h"

typedef struct hcen_moved_lines hcen_moved_lines;

/* Both catalogs must outlast the result. NULL if memory ran out. */
hcen_moved_lines *hcen_find_moved_lines(const hcen_catalog *before,
                                        const hcen_catalog *after);
void hcen_moved_lines_free(hcen_moved_lines *moves);

/* An identity of the earlier build, with the file and line that it has in the
 * later one. The result lasts until the next call. */
const hcen_identity *hcen_follow_line(hcen_moved_lines *moves,
                                      const hcen_identity *identity);

#endif
