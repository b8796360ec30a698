#include "tools/heapcensus/launch/run_options.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "heapcensus/record.h"
#include "tools/heapcensus/cli/messages.h"

/* One run should be enough to name a leak, even in a short program, so it may
 * take up to twice as long. */
static const char OUR_OPTIONS[] = "holders=on,budget=100%";
static const char DEFAULT_OUT[] = "heapcensus.%p.census";

static const char *users_options(void) {
  const char *options = getenv("HEAPCENSUS");
  return options ? options : "";
}

/* One at a time, as the user's options may hold some that only their runtime
 * knows; it is also the one to complain of a bad one. */
static bool find_users_out(hcen_options *found) {
  char *copy = strdup(users_options());
  for (char *rest = copy; rest;) {
    hcen_options one = {.size = sizeof one};
    if (hcen_options_parse(strsep(&rest, ","), &one, NULL, 0, NULL) ==
            HCEN_OK &&
        *one.out) {
      *found = one;
    }
  }
  bool had_memory = copy != NULL;
  free(copy);
  return had_memory;
}

int choose_run_names(const invocation *call, run_names *names) {
  uint64_t id;
  if (getrandom(&id, sizeof id, 0) < 0) {
    return fail("cannot name the run: %s", strerror(errno));
  }
  snprintf(names->id, sizeof names->id, "%016" PRIx64, id);
  hcen_options users = {0};
  if (!find_users_out(&users)) return fail_memory();
  const char *given = flag_text(call, "output");
  if (!given || !*given) given = *users.out ? users.out : DEFAULT_OUT;
  /* We fill in %p ourselves, as a wrapper script hides the recorder's id. The
   * commands that read the file must not take it for a flag. */
  hcen_buffer pattern = {0};
  hcen_buffer_printf(&pattern, "%s%s", given[0] == '-' ? "./" : "", given);
  bool fits = hcen_expand_pattern(hcen_buffer_text(&pattern), names->path);
  int status = pattern.failed ? fail_memory()
               : fits         ? STATUS_DONE
                      : fail("%.60s...: %s", given, strerror(ENAMETOOLONG));
  hcen_buffer_free(&pattern);
  return status;
}

void append_out_pattern(hcen_buffer *pattern, const char *path) {
  for (; *path; path++) {
    if (*path == '%' || *path == ',') {
      hcen_buffer_append_text(pattern, *path == '%' ? "%%" : "%c");
    } else {
      hcen_buffer_append(pattern, path, 1);
    }
  }
}

int check_run_flags(const invocation *call) {
  const char *period = flag_text(call, "sample");
  if (!period) return STATUS_DONE;
  char option[64];
  hcen_options parsed = {.size = sizeof parsed};
  if (snprintf(option, sizeof option, "sample=%s", period) <
          (int)sizeof option &&
      hcen_options_parse(option, &parsed, NULL, 0, NULL) == HCEN_OK) {
    return STATUS_DONE;
  }
  return fail_usage(call->command,
                    "--sample takes a time such as 1ms, not '%s'", period);
}

static void append_flags(hcen_buffer *options, const invocation *call) {
  if (flag_given(call, "allocations")) {
    hcen_buffer_append_text(options, ",allocations=on");
  }
  if (flag_given(call, "data")) hcen_buffer_append_text(options, ",data=on");
  if (flag_given(call, "sample")) {
    hcen_buffer_printf(options, ",sample=%s", flag_text(call, "sample"));
  }
}

/* The path is absolute, in case a wrapper changes folder. */
int set_run_options(const invocation *call, const run_names *names) {
  hcen_buffer options = {0};
  hcen_buffer_printf(&options, "%s,%s", OUR_OPTIONS, users_options());
  append_flags(&options, call);
  hcen_buffer_append_text(&options, ",out=");
  char folder[PATH_MAX];
  if (names->path[0] != '/' && getcwd(folder, sizeof folder)) {
    append_out_pattern(&options, folder);
    hcen_buffer_append_text(&options, "/");
  }
  append_out_pattern(&options, names->path);
  const char *text = hcen_buffer_text(&options);
  bool is_set = !options.failed && setenv("HEAPCENSUS", text, 1) == 0 &&
                setenv("HEAPCENSUS_RUN", names->id, 1) == 0;
  hcen_buffer_free(&options);
  return is_set ? STATUS_DONE : fail_memory();
}
