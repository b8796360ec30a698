#include "lib/findings/holder_names.h"

#include <stdlib.h>
#include <string.h>

#include "lib/profile/gaps.h"

char *hcen_take_text(hcen_buffer *buffer) {
  const char *text = hcen_buffer_text(buffer);
  char *copy = buffer->failed ? NULL : strdup(text);
  hcen_buffer_free(buffer);
  return copy;
}

/* A path is its pieces, and the root that they continue. */
static bool is_in_path(const hcen_meanings *meanings, const hcen_stack *chain,
                       size_t place) {
  const hcen_identity *link = chain->identities[place];
  return hcen_is_path_piece(link) ||
         (hcen_role_of(meanings, link) == HCEN_AS_ROOT &&
          place + 1 < chain->depth &&
          hcen_is_path_piece(chain->identities[place + 1]));
}

void hcen_append_holder_name(hcen_buffer *out, const hcen_meanings *meanings,
                             const hcen_path_node *path) {
  while (path && !hcen_meaning_of(meanings, path->identity)->is_name) {
    path = path->parent;
  }
  hcen_stack chain = {0};
  if (!hcen_stack_load_with_gaps(&chain, path)) out->failed = true;
  const char *before = NULL;
  bool in_path = false, after_gap = false;
  for (size_t i = 0; i < chain.depth; i++) {
    const hcen_identity *link = chain.identities[i];
    const hcen_meaning *meaning = hcen_meaning_of(meanings, link);
    bool is_piece = is_in_path(meanings, &chain, i);
    bool is_new =
        meaning->is_name && (!before || strcmp(before, meaning->name) != 0);

    if (is_piece || is_new) {
      const char *joint =
          is_piece && in_path ? (after_gap ? "..." : "") : " > ";
      hcen_buffer_printf(out, "%s%s", before ? joint : "", meaning->name);
      before = meaning->name;
      in_path = is_piece;
    }
    after_gap = link == &hcen_gap;
  }
  free((void *)chain.identities);
}

bool hcen_chain_has_name(const hcen_meanings *meanings,
                         const hcen_path_node *path, const char *name) {
  hcen_buffer full = {0};
  bool found = false;
  for (; path && !found; path = path->parent) {
    const char *own = hcen_meaning_of(meanings, path->identity)->name;
    if (hcen_is_path_piece(path->identity)) own += own[0] == '.';
    found = strcmp(own, name) == 0 ||
            strcmp(hcen_identity_name(path->identity), name) == 0;
    if (found || !strstr(name, own)) continue;
    hcen_buffer_truncate(&full, 0);
    hcen_append_holder_name(&full, meanings, path);
    found = strcmp(hcen_buffer_text(&full), name) == 0;
    hcen_buffer_truncate(&full, 0);
    hcen_append_pieces(&full, path);
    found |= strcmp(hcen_buffer_text(&full), name) == 0;
  }
  hcen_buffer_free(&full);
  return found;
}

static void append_link(hcen_buffer *out, const hcen_meanings *meanings,
                        const hcen_identity *link, bool is_path) {
  const hcen_meaning *meaning = hcen_meaning_of(meanings, link);
  bool shows_line = hcen_is_located(link) && !is_path;
  if (shows_line && meaning->role == HCEN_AS_FRAME) {
    hcen_buffer_append_text(out, "a stack frame of ");
  }
  hcen_buffer_append_text(out, link == &hcen_gap ? link->id : meaning->name);
  if (!shows_line) return;
  hcen_buffer_append_text(out, " (");
  hcen_append_location(out, link);
  hcen_buffer_append_text(out, ")");
}

bool hcen_spell_chain(const hcen_meanings *meanings, const hcen_path_node *path,
                      char ***links, size_t *count) {
  hcen_stack chain = {0};
  bool spelt = hcen_stack_load_with_gaps(&chain, path) &&
               (*links = (char **)calloc(chain.depth + 1, sizeof(char *)));
  for (size_t i = 0; spelt && i < chain.depth;) {
    bool is_path = is_in_path(meanings, &chain, i);
    hcen_buffer text = {0};
    do {
      append_link(&text, meanings, chain.identities[i++], is_path);
    } while (is_path && i < chain.depth &&
             (hcen_is_path_piece(chain.identities[i]) ||
              chain.identities[i] == &hcen_gap));
    char *link = hcen_take_text(&text);
    spelt = link != NULL;
    /* One line can make several identities. */
    if (link && (*count == 0 || strcmp(link, (*links)[*count - 1]) != 0)) {
      (*links)[(*count)++] = link;
    } else {
      free(link);
    }
  }
  free((void *)chain.identities);
  return spelt;
}
