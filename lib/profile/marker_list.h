/* Markers, or messages, which a file may hold in any order, put in time order.
 */
#ifndef HCEN_PROFILE_MARKER_LIST_H
#define HCEN_PROFILE_MARKER_LIST_H

#include "heapcensus/read.h"

typedef struct hcen_profile_marker {
  uint64_t time_ns;
  const char *text;
  uint64_t place_in_file;
} hcen_profile_marker;

/* Zero it. */
typedef struct hcen_marker_list {
  size_t limit; /* Only this many of the earliest are kept; 0 keeps all. */
  uint64_t seen;
  hcen_profile_marker *items;
  size_t count;
  size_t capacity;
} hcen_marker_list;

/* False if memory ran out. */
bool hcen_marker_list_add(hcen_marker_list *list, const hcen_event *event);

/* Keeps the first of each two. */
void hcen_marker_list_halve(hcen_marker_list *list);

/* Call it before reading `items`. */
void hcen_marker_list_sort(hcen_marker_list *list);

/* Leaves the list empty. */
void hcen_marker_list_free(hcen_marker_list *list);

#endif
