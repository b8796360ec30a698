/* What to call a holder. Text for free() is NULL if memory ran out. */
#ifndef HCEN_FINDINGS_HOLDER_NAMES_H
#define HCEN_FINDINGS_HOLDER_NAMES_H

#include "lib/base/buffer.h"
#include "lib/findings/roles.h"

/* A copy of the buffer's text. Frees the buffer. */
char *hcen_take_text(hcen_buffer *buffer);

/* Appends the names that the program has in a chain: "_G.cache.sessions", or
 * "Env.broker > Broker.delivered". It appends nothing if there are none. */
void hcen_append_holder_name(hcen_buffer *out, const hcen_meanings *meanings,
                             const hcen_path_node *path);

/* Whether `name` is that of a holder in the chain: in full, or its own part. */
bool hcen_chain_has_name(const hcen_meanings *meanings,
                         const hcen_path_node *path, const char *name);

/* Every link of a chain as text, root first, with the pieces of a path joined
 * and "..." where links are left out. False without memory. */
bool hcen_spell_chain(const hcen_meanings *meanings, const hcen_path_node *path,
                      char ***links, size_t *count);

#endif
