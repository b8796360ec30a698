#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/text/terminal.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/ghc/ghc_preload.h"
#include "tools/heapcensus/io/earlier_profile.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/run_files.h"
#include "tools/heapcensus/launch/interpreters.h"
#include "tools/heapcensus/launch/resident_watch.h"
#include "tools/heapcensus/views/run_view.h"

typedef struct recording {
  run_names names;
  int program_status; /* -1 if it could not be started. */
  bool has_failed;
  word_list files;
} recording;

/* An empty file, which any recorder that fails removes. The caller frees it. */
static char *make_failure_flag(const char *path) {
  char *name = temporary_name(path), *absolute = NULL;
  int descriptor = name ? mkstemp(name) : -1;
  if (descriptor >= 0) {
    close(descriptor);
    absolute = realpath(name, NULL);
  }
  if (!absolute || setenv("HEAPCENSUS_FAILED", absolute, 1) != 0) {
    fail("cannot write %s: %s", path, strerror(errno));
    if (descriptor >= 0) unlink(name);
    free(absolute);
    absolute = NULL;
  }
  free(name);
  return absolute;
}

/* Returns the program's status, or -1. */
static int run_program(const invocation *call, const run_names *names,
                       resident_watch *watch) {
  ghc_preload preload;
  int status = -1;
  bool is_ready = begin_preload(&preload, call->operands[0]);
  begin_resident_watch(watch, names, call->operands[0]);
  if (is_ready) {
    word_list line = {0};
    if (!prepare_interpreters(call->operands, &line)) line.failed = true;
    int out = flag_given(call, "json") ? STDERR_FILENO : STDOUT_FILENO;
    status = watch_program(&line, out, look_at_resident_size, watch);
    free_words(&line);
  }
  end_preload(&preload);
  return status;
}

static void list_profiles(recording *run) {
  struct stat facts;
  if (stat(run->names.path, &facts) == 0 && facts.st_size > 0) {
    ADD_WORDS(&run->files, run->names.path);
  }
  add_files_of_run(&run->files, run->names.path, run->names.id);
}

static void warn_of_no_adapter(const char *program) {
  print_warning(
      "%s %s, so only the resident size of its largest process was recorded%s",
      program,
      is_interpreted(program) ? "did not load the adapter" : "has no adapter",
      is_interpreted(program)
          ? "; was it told to ignore the environment?"
          : "; a Haskell program needs `heapcensus ghc`, `heapcensus cabal` or "
            "-dynamic");
}

static void record(const invocation *call, recording *run) {
  char *failure_flag = make_failure_flag(run->names.path);
  if (!failure_flag) return;
  resident_watch watch;
  run->program_status = run_program(call, &run->names, &watch);
  run->has_failed = unlink(failure_flag) != 0;
  free(failure_flag);
  struct stat facts;
  bool has_adapter = stat(run->names.path, &facts) == 0 && facts.st_size > 0;
  /* The resident size must not stand in for a recording that failed. */
  bool wants_size =
      run->program_status >= 0 && !has_adapter && !run->has_failed;
  if (end_resident_watch(&watch, wants_size) != STATUS_DONE) {
    run->has_failed = true;
  } else if (wants_size) {
    warn_of_no_adapter(call->operands[0]);
  }
  list_profiles(run);
}

static int print_results(const invocation *call, const recording *run) {
  if (run->files.failed) return fail_memory();
  if (!run->files.count) return STATUS_ERROR;
  int status = print_run(&run->files, flag_given(call, "json"));
  fflush(stdout);
  fputc('\n', stderr);
  if (run->files.count == 1) {
    hcen_print(stderr, HCEN_DIM, "The profile is in %s\n", run->files.words[0]);
  } else {
    hcen_print(stderr, HCEN_DIM, "The profiles are in %s and %zu beside it\n",
               run->files.words[0], run->files.count - 1);
  }
  return status;
}

static int conclude(const invocation *call, const recording *run) {
  if (run->program_status < 0) return STATUS_ERROR;
  int status = print_results(call, run);
  if (run->has_failed) {
    status = fail("%s; the first message from heapcensus above says why",
                  run->files.count ? "a recording failed, and covers only part "
                                     "of the run"
                                   : "the run recorded nothing");
  }
  if (run->program_status == 0) return status;
  print_warning("%s ended with status %d", call->operands[0],
                run->program_status);
  return run->program_status;
}

static int run_run(const invocation *call) {
  recording run = {.program_status = -1};
  earlier_profile earlier = {0};
  int status = check_run_flags(call);
  if (status == STATUS_DONE) status = choose_run_names(call, &run.names);
  if (status == STATUS_DONE) status = make_way(run.names.path, &earlier);
  if (status == STATUS_DONE) status = set_run_options(call, &run.names);
  if (status == STATUS_DONE) {
    record(call, &run);
    status = conclude(call, &run);
  }
  settle_earlier_profile(&earlier, flag_given(call, "output") &&
                                       run.files.count && !run.has_failed);
  free_words(&run.files);
  return status;
}

static const flag flags[] = {
    {"output", FLAG_TEXT, "FILE",
     "keep the profile here (default heapcensus.PID.census)", 'o'},
    {"allocations", FLAG_SWITCH, NULL,
     "also sample what is allocated, and print the top lines", 0},
    {"sample", FLAG_TEXT, "TIME",
     "also sample stacks this often, and print the top lines", 0},
    {"data", FLAG_SWITCH, NULL, "record arguments and keys too", 0},
    {"json", FLAG_SWITCH, NULL,
     "print the findings as JSON, and the program's output on standard error",
     0},
    {0}};

const command run_command = {
    .name = "run",
    .summary = "run a program with recording on, then print the findings",
    .operands = "-- PROGRAM [ARGS...]",
    .description =
        "Records each process of a program, with holders on, and prints `top`\n"
        "and `leaks`, after Ctrl-C too. Lua, Guile, Python and Haskell built\n"
        "with -dynamic need no change; any program has its resident size\n"
        "recorded. It may run up to twice as long; options in HEAPCENSUS\n"
        "override that. The exit status is the program's if that fails, and\n"
        "otherwise 2 if a recording did.\n",
    .examples =
        "heapcensus run -- ./Main input.txt\n"
        "heapcensus run -o before.census -- lua5.4 server.lua\n"
        "heapcensus run --allocations --sample 1ms -- ./Main\n"
        "HEAPCENSUS=budget=10% heapcensus run -- ./server\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operand_style = OPERANDS_LAST,
    .run = run_run,
};
