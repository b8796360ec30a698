#include "lib/profile/head.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/profile/input.h"
#include "lib/text/units.h"

static void keep_note(hcen_head *head, const hcen_event *note) {
  if (strcmp(note->key, "run") == 0) {
    snprintf(head->run, sizeof head->run, "%s", note->text);
  } else if (strcmp(note->key, "profile") == 0) {
    snprintf(head->recording, sizeof head->recording, "%s", note->text);
  } else if (strcmp(note->key, "part") == 0 &&
             !hcen_parse_count(note->text, &head->part)) {
    head->part = 1;
  }
}

bool hcen_read_head(const char *path, hcen_head *head) {
  *head = (hcen_head){.part = 1};
  struct stat facts;
  if (strcmp(path, "-") == 0 || stat(path, &facts) != 0 ||
      !S_ISREG(facts.st_mode)) {
    return false;
  }
  hcen_input *input = hcen_input_open(path, NULL, NULL);
  bool is_census = input && strcmp(hcen_input_format(input), "census") == 0;
  const hcen_event *event;
  while (is_census && hcen_input_next(input, &event, NULL) == HCEN_OK &&
         event->kind != HCEN_EVENT_END && event->kind != HCEN_EVENT_FRAME) {
    if (event->kind == HCEN_EVENT_NOTE) keep_note(head, event);
  }
  hcen_input_close(input);
  return is_census;
}

void hcen_append_glob_literal(hcen_buffer *pattern, const char *text,
                              size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (strchr("*?[\\{},", text[i])) hcen_buffer_append_text(pattern, "\\");
    hcen_buffer_append(pattern, &text[i], 1);
  }
}

void hcen_append_glob_folder(hcen_buffer *pattern, const char *path) {
  const char *slash = strrchr(path, '/');
  if (slash)
    hcen_append_glob_literal(pattern, path, (size_t)(slash - path) + 1);
}
