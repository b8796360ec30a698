/* Questions about data that may be circular, shared or deep. None recurses. */
#ifndef SCHEME_RUNTIME_GRAPH_H
#define SCHEME_RUNTIME_GRAPH_H

#include "examples/scheme/runtime/memory.h"

bool is_eqv(value a, value b);
bool is_equal(value a, value b);

/* Whether `write` shows the values inside it. */
bool is_container(value v);

/* What find_repeats leaves in its map for a container. */
enum { NOT_SEEN, BEING_SEARCHED, SEEN_ONCE, REPEATED };

/* Marks the containers that `root` reaches from within themselves, or with
 * `all_sharing` by any second way. Returns whether there are any. */
bool find_repeats(value root, bool all_sharing, address_map *marks);

#endif
