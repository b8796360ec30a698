#include "lib/query/overview.h"

#include <stdlib.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/profile/naming.h"
#include "lib/profile/snapshot.h"

static void add_figures(hcen_series_overview *entry, const hcen_frame *frame) {
  for (size_t i = 0; i < frame->series->value_count; i++) {
    hcen_value_kind kind = frame->series->values[i].kind;
    uint64_t total = hcen_frame_total(frame, i);
    if (kind == HCEN_DELTA) total = hcen_sum(entry->figures[i], total);
    if (kind == HCEN_LEVEL && entry->frames > 1 && total <= entry->figures[i]) {
      continue;
    }
    entry->figures[i] = total;
    entry->peak_ns[i] = frame->time_ns;
  }
}

static bool add_frame(hcen_overview *overview, const hcen_frame *frame) {
  size_t index = frame->series->index;
  if (!HCEN_RESERVE(NULL, overview->series, overview->series_capacity,
                    index + 1)) {
    return false;
  }
  if (index >= overview->series_count) overview->series_count = index + 1;
  hcen_series_overview *entry = &overview->series[index];
  entry->series = frame->series;
  if (entry->frames++ == 0) entry->first_ns = frame->time_ns;
  entry->last_ns = frame->time_ns;
  entry->cost_ns = hcen_sum(entry->cost_ns, frame->cost_ns);
  entry->flags |= frame->flags;
  if (frame->flags) entry->flagged_frames++;
  add_figures(entry, frame);
  return true;
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  hcen_overview *overview = context;
  uint64_t time_ns = event->time_ns;
  bool added;
  if (event->kind == HCEN_EVENT_FRAME) {
    time_ns = event->frame->time_ns;
    added = add_frame(overview, event->frame);
  } else if (event->kind == HCEN_EVENT_MARKER) {
    added = hcen_marker_list_add(&overview->markers, event);
  } else if (event->kind == HCEN_EVENT_MESSAGE) {
    added = hcen_marker_list_add(&overview->messages, event);
  } else {
    return HCEN_OK;
  }
  if (time_ns > overview->end_ns) overview->end_ns = time_ns;
  return added ? HCEN_OK : hcen_fail_memory(error);
}

hcen_status hcen_take_overview(hcen_profile *profile, size_t limit,
                               hcen_overview *overview, hcen_error *error) {
  *overview = (hcen_overview){.markers = {.limit = limit},
                              .messages = {.limit = limit}};
  hcen_status status = hcen_profile_read(profile, visit, overview, error);
  hcen_marker_list_sort(&overview->markers);
  hcen_marker_list_sort(&overview->messages);
  return status;
}

void hcen_overview_free(hcen_overview *overview) {
  hcen_marker_list_free(&overview->markers);
  hcen_marker_list_free(&overview->messages);
  free(overview->series);
  *overview = (hcen_overview){0};
}

hcen_coverage hcen_count_coverage(const hcen_catalog *catalog) {
  hcen_coverage coverage = {0};
  for (size_t i = 0; i < hcen_catalog_identity_count(catalog); i++) {
    const hcen_identity *identity = hcen_catalog_identity_at(catalog, i);
    if (identity->role != HCEN_ROLE_ORDINARY) continue;
    coverage.by_lookup[identity->lookup]++;
    if (hcen_identity_line(identity)) coverage.with_line++;
  }
  return coverage;
}
