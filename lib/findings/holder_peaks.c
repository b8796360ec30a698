#include "lib/findings/holder_peaks.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/findings/holder_names.h"
#include "lib/findings/outline.h"
#include "lib/profile/naming.h"

enum { UNASKED, OUTSIDE, UNDER };

typedef struct weighing {
  hcen_selection window;
  hcen_meanings meanings;
  hcen_holder_peak *peak;
  unsigned char *places; /* By the path's index. */
  size_t path_count;
  uint64_t frames;
  /* What it owns and what it shares come in two frames of one time. */
  uint64_t time_ns;
  double owned, borrowed;
} weighing;

static bool is_under(weighing *pass, const hcen_path_node *path) {
  if (!path || path->index >= pass->path_count) return false;
  unsigned char *place = &pass->places[path->index];
  if (*place == UNASKED) {
    *place = hcen_chain_has_name(&pass->meanings, path, pass->peak->name)
                 ? UNDER
                 : OUTSIDE;
  }
  return *place == UNDER;
}

static double weigh(weighing *pass, const hcen_frame *frame, bool is_shared) {
  size_t value = hcen_main_value(frame->series);
  double bytes = 0;
  for (size_t row = 0; row < frame->row_count; row++) {
    const hcen_bucket *bucket = frame->buckets[row];
    bool counts = is_shared ? is_under(pass, bucket->keys[0].path) &&
                                  !is_under(pass, bucket->keys[1].path)
                            : is_under(pass, bucket->path);
    pass->peak->occurs |= counts;
    if (counts) bytes += hcen_row_value(frame, row, value);
  }
  return bytes;
}

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  (void)error;
  weighing *pass = context;
  const hcen_frame *frame = event->frame;
  if (event->kind != HCEN_EVENT_FRAME ||
      !hcen_in_window(&pass->window, frame->time_ns)) {
    return HCEN_OK;
  }
  bool is_shared = strcmp(frame->series->name, "shared") == 0 &&
                   frame->series->key_count > 1;
  if (!is_shared && strcmp(frame->series->name, "holders") != 0) return HCEN_OK;
  if (frame->time_ns != pass->time_ns) pass->owned = pass->borrowed = 0;
  pass->time_ns = frame->time_ns;
  pass->frames += !is_shared;
  *(is_shared ? &pass->borrowed : &pass->owned) = weigh(pass, frame, is_shared);
  uint64_t bytes = hcen_whole_bytes(pass->owned + pass->borrowed);
  if (bytes > pass->peak->bytes) {
    pass->peak->bytes = bytes;
    pass->peak->time_ns = frame->time_ns;
  }
  return HCEN_OK;
}

hcen_status hcen_measure_holders(hcen_profile *profile,
                                 const hcen_request *request,
                                 hcen_holder_peak *peaks, size_t count,
                                 uint64_t *frames, hcen_error *error) {
  weighing pass = {0};
  if (request) pass.window = request->window;
  hcen_status status = hcen_profile_scan(profile, error);
  pass.path_count = hcen_catalog_path_count(hcen_profile_catalog(profile));
  pass.places = malloc(pass.path_count + 1);
  if (status == HCEN_OK &&
      (!pass.places || !hcen_meanings_load(&pass.meanings, profile))) {
    status = hcen_fail_memory(error);
  }
  for (size_t i = 0; status == HCEN_OK && pass.places && i < count; i++) {
    memset(pass.places, UNASKED, pass.path_count);
    pass.peak = &peaks[i];
    pass.frames = 0;
    pass.owned = pass.borrowed = 0;
    status = hcen_profile_read(profile, visit, &pass, error);
  }
  *frames = pass.frames;
  hcen_meanings_free(&pass.meanings);
  free(pass.places);
  return status;
}
