#include "adapters/lua/base/list.h"

#include <sys/mman.h>

enum { LEAST_ROOM = 64 << 10 };

bool hcen_lua_list_reserve(hcen_lua_list *list, size_t bytes) {
  size_t room = list->room ? list->room : LEAST_ROOM;
  while (room && room < bytes) room *= 2;
  void *items = list->items
                    ? mremap(list->items, list->room, room, MREMAP_MAYMOVE)
                    : mmap(NULL, room, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (items == MAP_FAILED) return false;
  list->items = items;
  list->room = room;
  return true;
}

void hcen_lua_list_free(hcen_lua_list *list) {
  if (list->items) munmap(list->items, list->room);
  *list = (hcen_lua_list){0};
}
