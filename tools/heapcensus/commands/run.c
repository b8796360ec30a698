#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/profile/profile.h"
#include "lib/read/catalog.h"
#include "lib/text/terminal.h"
#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/ghc/ghc_preload.h"
#include "tools/heapcensus/io/run_files.h"
#include "tools/heapcensus/launch/interpreters.h"

/* One run should be enough to name a leak, even in a short program, so it may
 * take up to twice as long. */
static const char OUR_OPTIONS[] = "holders=on,budget=100%";
static const char DEFAULT_OUT[] = "heapcensus.%p.census";
static const char TOP_ROWS[] = "10";

/* The value of the last `out` in the user's options, which may hold some that
 * only their runtime knows. */
static void append_users_out(hcen_buffer *pattern, const char *options) {
  while (options) {
    options += strspn(options, " ");
    size_t length = strcspn(options, ",");
    if (strncasecmp(options, "out=", 4) == 0) {
      hcen_buffer_truncate(pattern, 0);
      hcen_buffer_append(pattern, options + 4, length - 4);
    }
    options = options[length] ? options + length + 1 : NULL;
  }
}

/* We fill in %p ourselves, as a wrapper script hides the recorder's id. */
static void append_expanded(hcen_buffer *path, const char *pattern) {
  for (const char *at = pattern; *at; at++) {
    if (at[0] == '%' && at[1] == 'p') {
      hcen_buffer_printf(path, "%d", getpid());
      at++;
    } else {
      hcen_buffer_append(path, at, 1);
      if (at[0] == '%' && at[1] == '%') at++;
    }
  }
}

static void choose_path(hcen_buffer *path, const invocation *call) {
  hcen_buffer pattern = {0};
  if (flag_given(call, "output")) {
    hcen_buffer_append_text(&pattern, flag_text(call, "output"));
  } else {
    append_users_out(&pattern, getenv("HEAPCENSUS"));
  }
  const char *given = hcen_buffer_text(&pattern);
  /* The commands that read the file must not take it for a flag. */
  if (given[0] == '-') hcen_buffer_append_text(path, "./");
  append_expanded(path, *given ? given : DEFAULT_OUT);
  hcen_buffer_free(&pattern);
}

static void append_literal(hcen_buffer *options, const char *path) {
  for (; *path; path++) {
    hcen_buffer_append(options, *path == '%' ? "%%" : path,
                       *path == '%' ? 2 : 1);
  }
}

/* The user's options follow ours, and so win. The path is absolute where the
 * options can spell that, in case a wrapper changes folder. */
static bool set_options(const char *path) {
  const char *users = getenv("HEAPCENSUS");
  hcen_buffer options = {0};
  hcen_buffer_printf(&options, "%s,%s,out=", OUR_OPTIONS, users ? users : "");
  char folder[PATH_MAX];
  if (path[0] != '/' && getcwd(folder, sizeof folder) && !strchr(folder, ',')) {
    append_literal(&options, folder);
    hcen_buffer_append_text(&options, "/");
  }
  append_literal(&options, path);
  const char *text = hcen_buffer_text(&options);
  bool is_set = !options.failed && setenv("HEAPCENSUS", text, 1) == 0;
  hcen_buffer_free(&options);
  return is_set;
}

static bool holds_something_else(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return false;
  hcen_profile *profile = hcen_profile_open(path, NULL, NULL);
  bool is_census =
      profile && strcmp(hcen_profile_format(profile), "census") == 0;
  hcen_profile_close(profile);
  return status.st_size > 0 && !is_census;
}

/* Zero if there is no such file. */
static struct timespec change_time(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status.st_mtim : (struct timespec){0};
}

/* Returns the program's status, or -1. */
static int record(const invocation *call) {
  ghc_preload preload;
  int status = -1;
  if (begin_preload(&preload, call->operands[0])) {
    word_list line = {0};
    if (!prepare_interpreters(call->operands, &line)) line.failed = true;
    status = supervise_program(
        &line, flag_given(call, "json") ? STDERR_FILENO : STDOUT_FILENO);
    free_words(&line);
  }
  end_preload(&preload);
  return status;
}

/* A stack sampler records no heap. `top` reports any fault in the file. */
static bool has_heap(const char *path) {
  hcen_profile *profile = hcen_profile_open(path, NULL, NULL);
  bool found = profile && hcen_profile_scan(profile, NULL) == HCEN_OK &&
               hcen_catalog_find_series(hcen_profile_catalog(profile), "heap");
  hcen_profile_close(profile);
  return found;
}

#define INVOKE(chosen, ...) \
  invoke(chosen, (char *const *)(const char *const[]){"", __VA_ARGS__, NULL})

static int print_findings(const invocation *call, const char *path) {
  bool can_leak = has_heap(path);
  if (flag_given(call, "json")) {
    return INVOKE(can_leak ? &leaks_command : &top_command, path, "--json");
  }
  putchar('\n');
  int status = INVOKE(&top_command, path, "--limit", TOP_ROWS);
  if (status == STATUS_ERROR || !can_leak) return status;
  putchar('\n');
  return INVOKE(&leaks_command, path);
}

static int record_and_print(const invocation *call, const char *path) {
  const char *program = call->operands[0];
  struct timespec before = change_time(path);
  int program_status = record(call);
  if (program_status < 0) return STATUS_ERROR;

  struct timespec after = change_time(path);
  int status;
  if (after.tv_sec == before.tv_sec && after.tv_nsec == before.tv_nsec) {
    status = fail(
        "%s recorded nothing in %s. If it gave no reason, it may lack an "
        "adapter: a Haskell program needs `heapcensus ghc`, the Cabal package "
        "or -dynamic",
        program, path);
  } else {
    status = print_findings(call, path);
    fflush(stdout);
    fputc('\n', stderr);
    hcen_print(stderr, HCEN_DIM, "The profile is in %s\n", path);
  }
  if (program_status == 0) return status;
  print_warning("%s ended with status %d", program, program_status);
  return program_status;
}

/* The recorder would do this itself, under a name that we could not know. */
static void step_aside_if_taken(hcen_buffer *path) {
  const char *wanted = hcen_buffer_text(path);
  bool locked = is_being_recorded(wanted);
  if (!locked && !holds_something_else(wanted)) return;
  int length = (int)path->length;
  hcen_buffer_printf(path, ".%d.census", getpid());
  const char *beside = hcen_buffer_text(path);
  print_warning("%.*s %s; writing %s instead", length, beside,
                locked ? "is in use by another recorder"
                       : "holds something other than a census",
                beside);
}

static int run_with_path(const invocation *call, hcen_buffer *chosen) {
  const char *path = hcen_buffer_text(chosen);
  if (strchr(path, ',')) {
    return fail("%s: HEAPCENSUS cannot name a file that has a comma", path);
  }
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
    return fail("%s is not a regular file; choose another -o", path);
  }
  step_aside_if_taken(chosen);
  path = hcen_buffer_text(chosen);
  return !chosen->failed && set_options(path) ? record_and_print(call, path)
                                              : fail_memory();
}

static int run_run(const invocation *call) {
  hcen_buffer path = {0};
  choose_path(&path, call);
  int status = path.failed ? fail_memory() : run_with_path(call, &path);
  hcen_buffer_free(&path);
  return status;
}

static const flag flags[] = {
    {"output", FLAG_TEXT, "FILE",
     "keep the profile here (default heapcensus.PID.census)", 'o'},
    {"json", FLAG_SWITCH, NULL,
     "print the findings as JSON, and the program's output on standard error",
     0},
    {0}};

const command run_command = {
    .name = "run",
    .summary = "run a program with recording on, then print the findings",
    .operands = "-- PROGRAM [ARGS...]",
    .description =
        "Runs a program whose runtime reads HEAPCENSUS, with holders on, and\n"
        "prints `top` and `leaks`, after Ctrl-C too. It may run up to twice "
        "as\n"
        "long; options in HEAPCENSUS override that. A Haskell program built\n"
        "with -dynamic needs no adapter of its own. If the program fails, the\n"
        "exit status is the program's.\n",
    .examples =
        "heapcensus run -- ./Main input.txt\n"
        "heapcensus run -o before.census -- ./Main\n"
        "HEAPCENSUS=budget=10% heapcensus run -- ./server\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operand_style = OPERANDS_LAST,
    .run = run_run,
};
