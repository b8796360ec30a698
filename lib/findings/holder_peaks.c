#include "lib/findings/holder_peaks.h"

#include <string.h>

#include "lib/profile/naming.h"

static bool is_under(const hcen_path_node *path, const char *name) {
  hcen_buffer text = {0};
  bool found = false;
  for (; path && !found; path = path->parent) {
    hcen_buffer_truncate(&text, 0);
    hcen_append_pieces(&text, path);
    found = strcmp(hcen_identity_name(path->identity), name) == 0 ||
            strcmp(hcen_buffer_text(&text), name) == 0;
  }
  hcen_buffer_free(&text);
  return found;
}

static void measure(hcen_holder_peak *peak, const hcen_frame *frame) {
  uint64_t bytes = 0;
  for (size_t row = 0; row < frame->row_count; row++) {
    if (!is_under(frame->buckets[row]->path, peak->name)) continue;
    peak->occurs = true;
    bytes = hcen_sum(bytes, frame->values[row * frame->series->value_count]);
  }
  if (bytes <= peak->bytes) return;
  peak->bytes = bytes;
  peak->time_ns = frame->time_ns;
}

hcen_status hcen_measure_holders(hcen_profile *profile,
                                 const hcen_request *request,
                                 hcen_holder_peak *peaks, size_t count,
                                 uint64_t *frames, hcen_error *error) {
  *frames = 0;
  hcen_status status = hcen_profile_rewind(profile, error);
  while (status == HCEN_OK) {
    const hcen_event *event;
    status = hcen_profile_next(profile, &event, error);
    if (status != HCEN_OK || event->kind == HCEN_EVENT_END) break;
    if (event->kind != HCEN_EVENT_FRAME ||
        strcmp(event->frame->series->name, "holders") != 0 ||
        (request && !hcen_in_window(&request->window, event->frame->time_ns))) {
      continue;
    }
    ++*frames;
    for (size_t i = 0; i < count; i++) measure(&peaks[i], event->frame);
  }
  return status;
}
