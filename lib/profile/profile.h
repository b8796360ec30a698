/* A profile as analyses and exports read it: an input that may be read several
 * times, yet reports each problem once, and remembers what the run said about
 * itself. */
#ifndef HCEN_PROFILE_PROFILE_H
#define HCEN_PROFILE_PROFILE_H

#include "lib/profile/input.h"
#include "lib/profile/marker_list.h"

typedef struct hcen_profile hcen_profile;

typedef struct hcen_profile_options {
  hcen_input_options input;
  /* Hears each warning and each report of damage, with `input.context`. */
  void (*warn)(void *context, const char *message);
  /* Called with `input.context` at the end of each pass. */
  void (*pass_ended)(void *context);
  /* For what will be shared: once a pass has ended, the note "job" is only the
   * program, unless its recorder knew to leave the arguments out. */
  bool hides_arguments;
} hcen_profile_options;

/* "-" is standard input. `options` may be NULL. Returns NULL on failure. */
hcen_profile *hcen_profile_open(const char *path,
                                const hcen_profile_options *options,
                                hcen_error *error);
void hcen_profile_close(hcen_profile *profile);

#define HCEN_EARLIER_SAMPLES "samples_before"

/* Folded stacks with two counts are two runs in one file, of which the profile
 * is the later. Gives the earlier, to be closed first, or NULL if there is no
 * such run. Only one of the two may be read at a time. */
hcen_status hcen_profile_open_earlier(hcen_profile *profile,
                                      hcen_profile **earlier,
                                      hcen_error *error);

/* As hcen_input_next and hcen_input_rewind. The caller may ignore warnings and
 * damage. Rewinding a profile that has not been read costs nothing. */
hcen_status hcen_profile_next(hcen_profile *profile, const hcen_event **event,
                              hcen_error *error);
hcen_status hcen_profile_rewind(hcen_profile *profile, hcen_error *error);

typedef hcen_status hcen_visit_fn(void *context, const hcen_event *event,
                                  hcen_error *error);

/* One whole pass from the start, which gives `visit` every event but the end
 * and stops at its first failure. */
hcen_status hcen_profile_read(hcen_profile *profile, hcen_visit_fn *visit,
                              void *context, hcen_error *error);

/* Makes a pass unless one has been made, so that the catalog, the notes and
 * all provenance are complete. */
hcen_status hcen_profile_scan(hcen_profile *profile, hcen_error *error);

/* Passes a warning of the caller's own to `warn`. */
void hcen_profile_warn(const hcen_profile *profile, const char *message);

/* For messages: the path, or "standard input". */
const char *hcen_profile_name(const hcen_profile *profile);
const char *hcen_profile_format(const hcen_profile *profile);
const hcen_catalog *hcen_profile_catalog(const hcen_profile *profile);

/* What follows is known once a pass has ended. */

bool hcen_profile_damaged(const hcen_profile *profile);
bool hcen_profile_stops_early(const hcen_profile *profile);
/* Whether it is a rotated set whose first files are gone. */
bool hcen_profile_starts_late(const hcen_profile *profile);

/* The last value of a note, or NULL. */
const char *hcen_profile_note(const hcen_profile *profile, const char *key);
const hcen_field *hcen_profile_notes(const hcen_profile *profile,
                                     size_t *count);

/* The note "runtime", or else the runtime whose format this is; or NULL. */
const char *hcen_profile_runtime(const hcen_profile *profile);

/* The power of ten by which fractional counts were multiplied; usually 1. */
uint64_t hcen_profile_scale(const hcen_profile *profile);

/* Markers take memory, so they are kept only by a pass that follows this. */
void hcen_profile_keep_markers(hcen_profile *profile);
/* In time order. */
const hcen_profile_marker *hcen_profile_markers(const hcen_profile *profile,
                                                size_t *count);

#endif
