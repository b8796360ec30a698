#include "lib/query/blind_spots.h"

#include <string.h>

#include "lib/text/units.h"

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  (void)error;
  if (event->kind != HCEN_EVENT_FRAME) return HCEN_OK;
  hcen_sight *sight = context;
  const hcen_frame *frame = event->frame;
  hcen_series_sight *seen = &sight->series[frame->series->index];
  if (!seen->has_frames) seen->first_ns = frame->time_ns;
  seen->has_frames = true;
  seen->last_ns = frame->time_ns;
  seen->frames += hcen_in_window(&sight->window, frame->time_ns);
  return HCEN_OK;
}

hcen_status hcen_take_sight(hcen_profile *profile, const hcen_selection *window,
                            hcen_sight *sight, hcen_error *error) {
  *sight = (hcen_sight){.profile = profile, .window = *window};
  return hcen_profile_read(profile, visit, sight, error);
}

static hcen_series_sight sight_of(const hcen_sight *sight, const char *name) {
  const hcen_series_info *series =
      hcen_catalog_find_series(hcen_profile_catalog(sight->profile), name);
  return series ? sight->series[series->index] : (hcen_series_sight){0};
}

uint64_t hcen_frames_in_sight(const hcen_sight *sight, const char *series) {
  return sight_of(sight, series).frames;
}

/* The note "missed.SERIES.WHAT", or NULL. */
static const char *missed_in(const hcen_profile *profile, const char *series) {
  static const char prefix[] = "missed.";
  size_t count, length = strlen(series);
  const hcen_field *notes = hcen_profile_notes(profile, &count);
  for (size_t i = 0; i < count; i++) {
    if (strncmp(notes[i].key, prefix, strlen(prefix)) != 0) continue;
    const char *rest = notes[i].key + strlen(prefix);
    if (strncmp(rest, series, length) == 0 && rest[length] == '.') {
      return notes[i].value;
    }
  }
  return NULL;
}

static bool comes_from_censuses(const char *series) {
  return strcmp(series, "heap") == 0 || strcmp(series, "holders") == 0 ||
         strcmp(series, "waste") == 0;
}

static bool says_it_missed_some(const hcen_profile *profile, const char *series,
                                hcen_buffer *why) {
  const char *missed = missed_in(profile, "process");
  if (!missed) missed = missed_in(profile, series);
  if (!missed && comes_from_censuses(series)) {
    missed = missed_in(profile, "heap");
  }
  const char *filter = hcen_profile_note(profile, "filter");
  if (missed) {
    hcen_buffer_printf(why, "not all was recorded: %s", missed);
  } else if (filter && comes_from_censuses(series)) {
    hcen_buffer_printf(why,
                       "it holds only the part of the heap that the filter %s "
                       "chose; record it with no filter",
                       filter);
  } else {
    return false;
  }
  return true;
}

static bool has_no_frame(hcen_series_sight seen, const char *series,
                         hcen_buffer *why) {
  if (seen.frames) return false;
  const char *option = hcen_option_for_series(series);
  if (seen.has_frames) {
    hcen_buffer_printf(why,
                       "no %s frame in that window; they run from %s to %s",
                       series, hcen_format_time(seen.first_ns).text,
                       hcen_format_time(seen.last_ns).text);
  } else {
    hcen_buffer_printf(why, "no %s samples to check", series);
    if (option) hcen_buffer_printf(why, "; record with HEAPCENSUS=%s", option);
  }
  return true;
}

static bool ends_too_soon(const hcen_sight *sight, hcen_series_sight seen,
                          hcen_buffer *why) {
  const hcen_selection *window = &sight->window;
  if (!hcen_profile_stops_early(sight->profile) || window->to_last ||
      (window->has_end && window->to_ns <= seen.last_ns)) {
    return false;
  }
  hcen_buffer_printf(why,
                     "the profile stops at %s, and the run went on: it was "
                     "killed, is still going, or could not write. To check as "
                     "far as the profile goes, add --to last",
                     hcen_format_time(seen.last_ns).text);
  return true;
}

static bool starts_too_late(const hcen_sight *sight, hcen_series_sight seen,
                            hcen_buffer *why) {
  if (!hcen_profile_starts_late(sight->profile) || sight->window.from_first ||
      sight->window.from_ns >= seen.first_ns) {
    return false;
  }
  hcen_buffer_printf(why,
                     "the profile starts at %s, as its earlier files are gone. "
                     "To check what is left, add --from first",
                     hcen_format_time(seen.first_ns).text);
  return true;
}

bool hcen_find_blind_spot(const hcen_sight *sight, const char *series,
                          hcen_buffer *why) {
  hcen_series_sight seen = sight_of(sight, series);
  return says_it_missed_some(sight->profile, series, why) ||
         has_no_frame(seen, series, why) || ends_too_soon(sight, seen, why) ||
         starts_too_late(sight, seen, why);
}
