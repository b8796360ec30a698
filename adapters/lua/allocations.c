#include "adapters/lua/allocations.h"

#include <stdlib.h>

enum { BYTES_BETWEEN_POLLS = 1024 };

static void *allocate_watched(void *context, void *block, size_t old_size,
                              size_t new_size) {
  hcen_lua_watch *watch = context;
  /* For a new block, `old_size` is the type of the object instead. */
  size_t had = block ? old_size : 0;
  if (new_size > had) {
    watch->allocated_bytes += new_size - had;
    if (watch->allocated_bytes >= watch->next_poll) {
      watch->next_poll = watch->allocated_bytes + BYTES_BETWEEN_POLLS;
      if (watch->poll) watch->poll(watch->context);
    }
  }
  return watch->allocate(watch->allocator, block, old_size, new_size);
}

hcen_lua_watch *hcen_lua_watch_allocations(lua_State *L,
                                           void (*poll)(void *context),
                                           void *context) {
  hcen_lua_watch *watch = malloc(sizeof *watch);
  if (!watch) return NULL;
  *watch = (hcen_lua_watch){.poll = poll, .context = context};
  watch->allocate = lua_getallocf(L, &watch->allocator);
  lua_setallocf(L, allocate_watched, watch);
  return watch;
}

void hcen_lua_end_watch(lua_State *L, hcen_lua_watch *watch) {
  if (!watch) return;
  void *outermost;
  if (lua_getallocf(L, &outermost) == allocate_watched && outermost == watch) {
    lua_setallocf(L, watch->allocate, watch->allocator);
    free(watch);
  } else {
    /* Another wrapper calls this one, which must therefore stay for good. */
    watch->poll = NULL;
  }
}
