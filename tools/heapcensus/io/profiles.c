#include "tools/heapcensus/io/profiles.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tools/heapcensus/cli/messages.h"

static void on_progress(void *context, uint64_t done, uint64_t total) {
  (void)context;
  show_progress(done, total);
}

void relay_warning(void *context, const char *message) {
  (void)context;
  /* `run` reads a profile for each thing that it prints. */
  static char last[sizeof(hcen_error)];
  if (strcmp(message, last) == 0) return;
  snprintf(last, sizeof last, "%s", message);
  print_warning("%s", message);
}

static void on_pass_ended(void *context) {
  (void)context;
  clear_progress();
}

/* Two builds have two programs: the second --exe is for the second file. */
static const char *executable_of(const invocation *call, const char *path) {
  const char *executable = NULL;
  for (size_t i = 0; i < call->flag_count; i++) {
    if (strcmp(call->flags[i].flag->name, "exe") != 0) continue;
    executable = call->flags[i].text;
    if (call->operand_count != 2 || path == call->operands[0]) break;
  }
  return executable;
}

hcen_profile *open_profile(const invocation *call, const char *path) {
  return open_profile_for_id(call, path, NULL);
}

hcen_profile *open_profile_for_id(const invocation *call, const char *path,
                                  const char *id) {
  if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO)) {
    fail("standard input is a terminal: name a file, or pipe one in");
    return NULL;
  }
  hcen_profile_options options = {
      .input = {.executable = executable_of(call, path),
                .wanted_id = id,
                .progress = on_progress},
      .warn = relay_warning,
      .pass_ended = on_pass_ended,
      .hides_arguments =
          has_flag(call->command, "data") && !flag_given(call, "data")};
  hcen_error error;
  hcen_profile *profile = hcen_profile_open(path, &options, &error);
  if (!profile) fail_with(&error);
  return profile;
}

int close_profile(const invocation *call, hcen_profile *profile, int status) {
  if (!profile) return status;
  bool flawed =
      hcen_profile_damaged(profile) ||
      (flag_given(call, "strict") && hcen_profile_stops_early(profile));
  clear_progress();
  hcen_profile_close(profile);
  return status == STATUS_DONE && flawed ? STATUS_DAMAGED : status;
}

int scan_profile(hcen_profile *profile) {
  hcen_error error;
  return hcen_profile_scan(profile, &error) == HCEN_OK ? STATUS_DONE
                                                       : fail_with(&error);
}

int split_two_counts(hcen_profile *pair[2]) {
  hcen_profile *earlier;
  hcen_error error;
  if (hcen_profile_open_earlier(pair[0], &earlier, &error) != HCEN_OK) {
    return fail_with(&error);
  }
  if (!earlier) return STATUS_DONE;
  pair[1] = pair[0];
  pair[0] = earlier;
  return STATUS_DONE;
}

int with_profile(const invocation *call,
                 int (*use)(const invocation *call, hcen_profile *profile)) {
  hcen_profile *profile = open_profile(call, call->operands[0]);
  if (!profile) return STATUS_ERROR;
  return close_profile(call, profile, use(call, profile));
}
