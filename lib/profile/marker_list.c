#include "lib/profile/marker_list.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/memory.h"

static int compare_markers(const void *left, const void *right) {
  const hcen_profile_marker *a = left;
  const hcen_profile_marker *b = right;
  if (a->time_ns != b->time_ns) return a->time_ns < b->time_ns ? -1 : 1;
  return a->place_in_file < b->place_in_file ? -1 : 1;
}

static void keep_first(hcen_marker_list *list, size_t count) {
  while (list->count > count) free((void *)list->items[--list->count].text);
}

void hcen_marker_list_sort(hcen_marker_list *list) {
  if (!list->count) return;
  qsort(list->items, list->count, sizeof *list->items, compare_markers);
  if (list->limit) keep_first(list, list->limit);
}

bool hcen_marker_list_add(hcen_marker_list *list, const hcen_event *event) {
  uint64_t place = list->seen++;
  if (list->limit && place >= list->limit) {
    if (list->count == 2 * list->limit || place == list->limit) {
      hcen_marker_list_sort(list);
    }
    if (event->time_ns >= list->items[list->limit - 1].time_ns) return true;
  }
  if (!HCEN_RESERVE(NULL, list->items, list->capacity, list->count + 1)) {
    return false;
  }
  char *text = strdup(event->text);
  if (!text) return false;
  list->items[list->count++] =
      (hcen_profile_marker){event->time_ns, text, place};
  return true;
}

void hcen_marker_list_halve(hcen_marker_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    if (i % 2) {
      free((void *)list->items[i].text);
    } else {
      list->items[i / 2] = list->items[i];
    }
  }
  list->count = (list->count + 1) / 2;
}

void hcen_marker_list_free(hcen_marker_list *list) {
  keep_first(list, 0);
  free(list->items);
  *list = (hcen_marker_list){.limit = list->limit};
}
