#include "tools/heapcensus/cli/selection.h"

#include <string.h>

#include "lib/text/units.h"
#include "tools/heapcensus/cli/messages.h"

/* The `wanted`th marker, from 1, with the first `length` bytes of `text`. */
static const hcen_profile_marker *find_marker(const hcen_profile *profile,
                                              const char *text, size_t length,
                                              uint64_t wanted) {
  size_t count;
  const hcen_profile_marker *markers = hcen_profile_markers(profile, &count);
  for (size_t i = 0; i < count; i++) {
    const char *candidate = markers[i].text;
    if (strncmp(candidate, text, length) != 0 || candidate[length]) continue;
    if (--wanted == 0) return &markers[i];
  }
  return NULL;
}

/* "flush" is the first such marker, and "flush#3" the third. */
static int read_marker(const invocation *call, const char *name,
                       hcen_profile *profile, uint64_t *time_ns) {
  const char *text = flag_text(call, name);
  hcen_error error;
  hcen_profile_keep_markers(profile);
  if (hcen_profile_scan(profile, &error) != HCEN_OK) return fail_with(&error);
  const hcen_profile_marker *marker =
      find_marker(profile, text, strlen(text), 1);
  const char *hash = strrchr(text, '#');
  uint64_t number;
  if (!marker && hash && hcen_parse_count(hash + 1, &number)) {
    marker = find_marker(profile, text, (size_t)(hash - text), number);
  }
  if (!marker) {
    return fail(
        "--%s %s: not peak, first, last, a time such as 1.5 or 30ms, or a "
        "marker of %s ('heapcensus info' lists them)",
        name, text, hcen_profile_name(profile));
  }
  *time_ns = marker->time_ns;
  return STATUS_DONE;
}

int read_moment(const invocation *call, const char *name,
                hcen_moment near_marker, hcen_profile *profile,
                hcen_selection *selection) {
  static const char *const words[] = {[HCEN_AT_PEAK] = "peak",
                                      [HCEN_AT_FIRST] = "first",
                                      [HCEN_AT_LAST] = "last"};
  const char *text = flag_text(call, name);
  if (!text) return STATUS_DONE;
  for (size_t i = 0; i < HCEN_COUNT_OF(words); i++) {
    if (strcmp(text, words[i]) != 0) continue;
    selection->at = (hcen_moment)i;
    return STATUS_DONE;
  }
  selection->at = HCEN_AT_TIME;
  if (hcen_parse_duration(text, &selection->at_ns)) return STATUS_DONE;
  selection->at = near_marker;
  return read_marker(call, name, profile, &selection->at_ns);
}

static int read_window(const invocation *call, hcen_profile *profile,
                       hcen_selection *selection) {
  hcen_selection from = {.at = HCEN_AT_FIRST};
  hcen_selection to = {.at = HCEN_AT_LAST};
  if (read_moment(call, "from", HCEN_AT_TIME, profile, &from) != STATUS_DONE ||
      read_moment(call, "to", HCEN_AT_TIME, profile, &to) != STATUS_DONE) {
    return STATUS_ERROR;
  }
  if ((from.at != HCEN_AT_TIME && from.at != HCEN_AT_FIRST) ||
      (to.at != HCEN_AT_TIME && to.at != HCEN_AT_LAST)) {
    return fail_usage(call->command,
                      "a window runs between times or markers; --at picks the "
                      "peak, first or last frame in it");
  }
  selection->from_ns = from.at_ns;
  selection->has_end = to.at == HCEN_AT_TIME;
  selection->to_ns = to.at_ns;
  selection->from_first = flag_given(call, "from") && from.at == HCEN_AT_FIRST;
  selection->to_last = flag_given(call, "to") && to.at == HCEN_AT_LAST;
  if (hcen_in_window(selection, selection->from_ns)) return STATUS_DONE;
  return fail("--from (%s) is later than --to (%s)",
              hcen_format_time(from.at_ns).text,
              hcen_format_time(to.at_ns).text);
}

int read_selection(const invocation *call, hcen_profile *profile,
                   hcen_selection *selection) {
  *selection = (hcen_selection){.series = flag_text(call, "series"),
                                .value = flag_text(call, "value")};
  int status = read_moment(call, "at", HCEN_AT_TIME, profile, selection);
  return status == STATUS_DONE ? read_window(call, profile, selection) : status;
}

hcen_group_key read_group_key(const invocation *call,
                              hcen_selection *selection) {
  static const struct {
    const char *series;
    hcen_group_key key;
  } usual[] = {{"holders", HCEN_BY_HOLDER},
               {"shared", HCEN_BY_HOLDER},
               {"writes", HCEN_BY_WRITER}};
  hcen_group_key key = (hcen_group_key)flag_number(call, "by", HCEN_BY_SITE);
  for (size_t i = 0; i < HCEN_COUNT_OF(usual); i++) {
    if (!selection->series && key == usual[i].key) {
      selection->series = usual[i].series;
    } else if (selection->series && !flag_given(call, "by") &&
               strcmp(selection->series, usual[i].series) == 0) {
      key = usual[i].key;
    }
  }
  selection->needs_paths = key == HCEN_BY_STACK || key == HCEN_BY_HOLDER;
  return key;
}
