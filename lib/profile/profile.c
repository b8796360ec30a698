#include "lib/profile/profile.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/ghc/meaning/files.h"
#include "lib/profile/naming.h"
#include "lib/profile/parts.h"
#include "lib/text/units.h"

struct hcen_profile {
  hcen_parts parts;
  hcen_profile_options options;
  const char *name;
  hcen_profile *owner; /* Of the parts: itself, but for an earlier run. */
  bool started, scanned, damaged, stops_early;
  /* Problems repeat in each pass, in the same order. */
  uint64_t problems_in_pass, problems_reported;
  hcen_field *notes;
  size_t note_count, note_capacity;
  bool wants_markers, has_all_markers;
  hcen_marker_list markers;
  /* Stand in for the input's own. */
  hcen_event event;
  hcen_frame frame;
  uint64_t *values;
  size_t value_capacity;
};

static void free_text(const char *text) { free((void *)text); }

hcen_profile *hcen_profile_open(const char *path,
                                const hcen_profile_options *options,
                                hcen_error *error) {
  hcen_profile *profile = calloc(1, sizeof *profile);
  const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
  if (!profile || !(profile->name = strdup(name))) {
    free(profile);
    hcen_fail_memory(error);
    return NULL;
  }
  if (options) profile->options = *options;
  profile->owner = profile;
  if (hcen_parts_open(&profile->parts, path, &profile->options.input, error) ==
      HCEN_OK) {
    return profile;
  }
  hcen_profile_close(profile);
  return NULL;
}

void hcen_profile_close(hcen_profile *profile) {
  if (!profile) return;
  hcen_parts_close(&profile->parts);
  free(profile->values);
  for (size_t i = 0; i < profile->note_count; i++) {
    free_text(profile->notes[i].key);
    free_text(profile->notes[i].value);
  }
  hcen_marker_list_free(&profile->markers);
  free(profile->notes);
  free_text(profile->name);
  free(profile);
}

hcen_status hcen_profile_open_earlier(hcen_profile *profile,
                                      hcen_profile **earlier,
                                      hcen_error *error) {
  *earlier = NULL;
  hcen_status status = hcen_profile_scan(profile, error);
  const hcen_series_info *stacks =
      hcen_catalog_find_series(hcen_profile_catalog(profile), "stacks");
  if (status != HCEN_OK || !stacks ||
      hcen_find_value(stacks, HCEN_EARLIER_SAMPLES) == stacks->value_count) {
    return status;
  }
  hcen_profile *made = calloc(1, sizeof *made);
  char *name;
  if (!made || asprintf(&name, "%s (first counts)", profile->name) < 0) {
    free(made);
    return hcen_fail_memory(error);
  }
  *made = (hcen_profile){
      .options = {.hides_arguments = profile->options.hides_arguments},
      .name = name,
      .owner = profile};
  *earlier = made;
  return HCEN_OK;
}

static hcen_field *find_note(const hcen_profile *profile, const char *key) {
  for (size_t i = 0; i < profile->note_count; i++) {
    if (strcmp(profile->notes[i].key, key) == 0) return &profile->notes[i];
  }
  return NULL;
}

static hcen_field *add_note(hcen_profile *profile, const char *key) {
  if (!HCEN_RESERVE(NULL, profile->notes, profile->note_capacity,
                    profile->note_count + 1)) {
    return NULL;
  }
  hcen_field *note = &profile->notes[profile->note_count];
  *note = (hcen_field){.key = strdup(key)};
  if (!note->key) return NULL;
  profile->note_count++;
  return note;
}

static bool keep_note(hcen_profile *profile, const hcen_event *event) {
  if (profile->scanned) return true;
  hcen_field *note = find_note(profile, event->key);
  if (!note && profile->note_count == HCEN_MAX_DECLARATIONS) return true;
  char *value = strdup(event->text);
  if (!value || (!note && !(note = add_note(profile, event->key)))) {
    free(value);
    return false;
  }
  free_text(note->value);
  note->value = value;
  return true;
}

static bool keep_marker(hcen_profile *profile, const hcen_event *event) {
  if (!profile->wants_markers || profile->has_all_markers) return true;
  return hcen_marker_list_add(&profile->markers, event);
}

void hcen_profile_warn(const hcen_profile *profile, const char *message) {
  const hcen_profile_options *options = &profile->options;
  if (options->warn) options->warn(options->input.context, message);
}

static void report_problem(hcen_profile *profile, const hcen_event *event) {
  profile->damaged |= event->kind == HCEN_EVENT_DAMAGE;
  if (++profile->problems_in_pass <= profile->problems_reported) return;
  profile->problems_reported++;
  hcen_profile_warn(profile, event->text);
}

/* Recorders that leave the arguments out of "job" also note "pid". */
static void hide_arguments(hcen_profile *profile) {
  const hcen_field *job = find_note(profile, "job");
  if (!job || find_note(profile, "pid")) return;
  ((char *)job->value)[strcspn(job->value, " \t\r\n")] = '\0';
}

static void end_pass(hcen_profile *profile, const hcen_event *event) {
  profile->scanned = true;
  if (profile->options.hides_arguments) hide_arguments(profile);
  profile->stops_early = !event->finished || find_note(profile, "continued");
  if (!profile->has_all_markers) hcen_marker_list_sort(&profile->markers);
  profile->has_all_markers = profile->wants_markers;
  const hcen_profile_options *options = &profile->options;
  if (options->pass_ended) options->pass_ended(options->input.context);
}

/* False if memory ran out. */
static bool observe(hcen_profile *profile, const hcen_event *event) {
  switch (event->kind) {
    case HCEN_EVENT_NOTE:
      return keep_note(profile, event);
    case HCEN_EVENT_MARKER:
      return keep_marker(profile, event);
    case HCEN_EVENT_DAMAGE:
    case HCEN_EVENT_WARNING:
      report_problem(profile, event);
      return true;
    case HCEN_EVENT_END:
      end_pass(profile, event);
      return true;
    default:
      return true;
  }
}

/* False if memory ran out. */
static bool show_earlier_counts(hcen_profile *profile,
                                const hcen_event **event) {
  const hcen_frame *frame = (*event)->frame;
  size_t stride = frame->series->value_count;
  size_t earlier = hcen_find_value(frame->series, HCEN_EARLIER_SAMPLES);
  size_t count = frame->row_count * stride;
  if (earlier == stride) return true;
  if (!HCEN_RESERVE(NULL, profile->values, profile->value_capacity, count)) {
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    profile->values[i] = frame->values[i - i % stride + earlier];
  }
  profile->frame = *frame;
  profile->frame.values = profile->values;
  profile->event =
      (hcen_event){.kind = HCEN_EVENT_FRAME, .frame = &profile->frame};
  *event = &profile->event;
  return true;
}

/* False if memory ran out. */
static bool amend(hcen_profile *profile, const hcen_event **event) {
  if ((*event)->kind == HCEN_EVENT_FRAME && profile->owner != profile) {
    return show_earlier_counts(profile, event);
  }
  if ((*event)->kind == HCEN_EVENT_NOTE && profile->scanned &&
      profile->options.hides_arguments && strcmp((*event)->key, "job") == 0) {
    const char *job = hcen_profile_note(profile, "job");
    profile->event = **event;
    profile->event.text = job ? job : "";
    *event = &profile->event;
  }
  return true;
}

hcen_status hcen_profile_next(hcen_profile *profile, const hcen_event **event,
                              hcen_error *error) {
  profile->owner->started = true;
  hcen_status status = hcen_parts_next(&profile->owner->parts, event, error);
  if (status != HCEN_OK) return status;
  return observe(profile, *event) && amend(profile, event)
             ? HCEN_OK
             : hcen_fail_memory(error);
}

hcen_status hcen_profile_rewind(hcen_profile *profile, hcen_error *error) {
  if (!profile->owner->started) return HCEN_OK;
  profile->owner->started = false;
  profile->problems_in_pass = 0;
  if (!profile->has_all_markers) hcen_marker_list_free(&profile->markers);
  return hcen_parts_rewind(&profile->owner->parts, error);
}

hcen_status hcen_profile_read(hcen_profile *profile, hcen_visit_fn *visit,
                              void *context, hcen_error *error) {
  hcen_status status = hcen_profile_rewind(profile, error);
  while (status == HCEN_OK) {
    const hcen_event *event;
    status = hcen_profile_next(profile, &event, error);
    if (status != HCEN_OK || event->kind == HCEN_EVENT_END) break;
    if (visit) status = visit(context, event, error);
  }
  return status;
}

hcen_status hcen_profile_scan(hcen_profile *profile, hcen_error *error) {
  if (profile->scanned && profile->wants_markers == profile->has_all_markers) {
    return HCEN_OK;
  }
  return hcen_profile_read(profile, NULL, NULL, error);
}

const char *hcen_profile_name(const hcen_profile *profile) {
  return profile->name;
}

const char *hcen_profile_format(const hcen_profile *profile) {
  return hcen_input_format(profile->owner->parts.inputs[0]);
}

const hcen_catalog *hcen_profile_catalog(const hcen_profile *profile) {
  return hcen_input_catalog(profile->owner->parts.inputs[0]);
}

bool hcen_profile_damaged(const hcen_profile *profile) {
  return profile->damaged;
}

bool hcen_profile_stops_early(const hcen_profile *profile) {
  return profile->stops_early;
}

bool hcen_profile_starts_late(const hcen_profile *profile) {
  return profile->parts.starts_late;
}

const char *hcen_profile_note(const hcen_profile *profile, const char *key) {
  const hcen_field *note = find_note(profile, key);
  return note ? note->value : NULL;
}

const hcen_field *hcen_profile_notes(const hcen_profile *profile,
                                     size_t *count) {
  *count = profile->note_count;
  return profile->notes;
}

const char *hcen_profile_runtime(const hcen_profile *profile) {
  const char *runtime = hcen_profile_note(profile, "runtime");
  return runtime ? runtime
                 : hcen_ghc_runtime_of_format(hcen_profile_format(profile));
}

uint64_t hcen_profile_scale(const hcen_profile *profile) {
  const char *note = hcen_profile_note(profile, "scale");
  uint64_t scale;
  bool is_power_of_ten = note && note[0] == '1' &&
                         !note[1 + strspn(note + 1, "0")] &&
                         hcen_parse_count(note, &scale);
  return is_power_of_ten ? scale : 1;
}

void hcen_profile_keep_markers(hcen_profile *profile) {
  profile->wants_markers = true;
}

const hcen_profile_marker *hcen_profile_markers(const hcen_profile *profile,
                                                size_t *count) {
  *count = profile->markers.count;
  return profile->markers.items;
}
