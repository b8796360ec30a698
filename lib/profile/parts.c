#include "lib/profile/parts.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/profile/head.h"

/* False if memory ran out. Free `found` either way. */
static bool list_candidates(const char *path, const hcen_head *head,
                            glob_t *found) {
  const char *name = basename(path);
  hcen_buffer pattern = {0};
  hcen_append_glob_folder(&pattern, path);
  hcen_buffer_append_text(&pattern, "{*.part-");
  hcen_append_glob_literal(&pattern, head->recording, strlen(head->recording));
  hcen_buffer_append_text(&pattern, "-*,");
  hcen_append_glob_literal(&pattern, name, strlen(name));
  hcen_buffer_append_text(&pattern, "[.-]*}");
  bool listed = glob(hcen_buffer_text(&pattern), GLOB_BRACE | GLOB_PERIOD, NULL,
                     found) != GLOB_NOSPACE &&
                !pattern.failed;
  hcen_buffer_free(&pattern);
  return listed;
}

/* Puts each candidate at its distance from the head's part. */
static void order_candidates(const glob_t *found, const hcen_head *head,
                             const char **paths) {
  for (size_t i = 0; i < found->gl_pathc; i++) {
    hcen_head other;
    if (hcen_read_head(found->gl_pathv[i], &other) &&
        strcmp(other.recording, head->recording) == 0 &&
        other.part < head->part && head->part - other.part <= found->gl_pathc) {
      paths[head->part - other.part] = found->gl_pathv[i];
    }
  }
}

static hcen_status open_inputs(hcen_parts *parts, const char *const *paths,
                               const hcen_input_options *options,
                               hcen_error *error) {
  parts->inputs[0] = hcen_input_open(paths[0], options, error);
  if (!parts->inputs[0]) return error->status;
  hcen_input_options earlier = {.same_recording = parts->inputs[0]};
  /* The recorder may delete the oldest at any time. */
  for (parts->count = 1; paths[parts->count]; parts->count++) {
    parts->inputs[parts->count] =
        hcen_input_open(paths[parts->count], &earlier, NULL);
    if (!parts->inputs[parts->count]) break;
  }
  parts->current = parts->count - 1;
  return HCEN_OK;
}

hcen_status hcen_parts_open(hcen_parts *parts, const char *path,
                            const hcen_input_options *options,
                            hcen_error *error) {
  hcen_head head;
  glob_t found = {0};
  bool is_rotated = hcen_read_head(path, &head) && head.part > 1;
  bool listed = !is_rotated || list_candidates(path, &head, &found);
  const char **paths = (const char **)calloc(found.gl_pathc + 2, sizeof *paths);
  *parts = (hcen_parts){.inputs = (hcen_input **)calloc(found.gl_pathc + 1,
                                                        sizeof(hcen_input *))};
  hcen_error cause;
  hcen_status status;
  if (listed && paths && parts->inputs) {
    paths[0] = path;
    order_candidates(&found, &head, paths);
    status = open_inputs(parts, paths, options, &cause);
  } else {
    status = hcen_fail_memory(&cause);
  }
  if (status != HCEN_OK && error) *error = cause;
  parts->starts_late = parts->count < head.part;
  free((void *)paths);
  globfree(&found);
  return status;
}

void hcen_parts_close(hcen_parts *parts) {
  while (parts->count > 0) hcen_input_close(parts->inputs[--parts->count]);
  free((void *)parts->inputs);
}

/* That an earlier part has no end, or is continued, is no news of the set. */
static bool tells_of_the_run(const hcen_event *event) {
  if (event->kind != HCEN_EVENT_NOTE) return event->kind != HCEN_EVENT_WARNING;
  return strcmp(event->key, "continued") != 0;
}

hcen_status hcen_parts_next(hcen_parts *parts, const hcen_event **event,
                            hcen_error *error) {
  for (;;) {
    hcen_status status =
        hcen_input_next(parts->inputs[parts->current], event, error);
    if (status != HCEN_OK || parts->current == 0) return status;
    if ((*event)->kind == HCEN_EVENT_END) {
      parts->current--;
    } else if (tells_of_the_run(*event)) {
      return HCEN_OK;
    }
  }
}

hcen_status hcen_parts_rewind(hcen_parts *parts, hcen_error *error) {
  parts->current = parts->count - 1;
  hcen_status status = HCEN_OK;
  for (size_t i = 0; status == HCEN_OK && i < parts->count; i++) {
    status = hcen_input_rewind(parts->inputs[i], error);
  }
  return status;
}
