/* An array that grows, in pages of its own: a walk's queues must work in a
 * snapshot, and must leave nothing behind in the host's malloc. */
#ifndef HCEN_LUA_LIST_H
#define HCEN_LUA_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* A zeroed one is empty. */
typedef struct hcen_lua_list {
  void *items;
  size_t count;
  size_t room; /* In bytes. Those that were never used are zero. */
} hcen_lua_list;

/* Makes room for `bytes` in all. The items may move. */
bool hcen_lua_list_reserve(hcen_lua_list *list, size_t bytes);
void hcen_lua_list_free(hcen_lua_list *list);

/* Returns the place of one more item, or NULL if memory runs out. */
static inline void *hcen_lua_list_add(hcen_lua_list *list, size_t item_bytes) {
  size_t used = list->count * item_bytes;
  if (used + item_bytes > list->room &&
      !hcen_lua_list_reserve(list, used + item_bytes))
    return NULL;
  list->count++;
  return (char *)list->items + used;
}

#endif
