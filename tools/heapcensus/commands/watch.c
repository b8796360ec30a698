/* heapcensus watch: follows a profile while it is written. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "lib/export/export.h"
#include "lib/text/units.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/commands/leaks.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/run_files.h"
#include "tools/heapcensus/views/watch_view.h"

static const uint64_t SECOND_NS = 1000000000;

enum {
  /* For a file to appear, or one that nobody has locked to change. */
  PATIENCE_SECONDS = 5,
  /* Each look reads the whole run, so a long one is looked at less often. */
  REST_PER_WORK = 10
};

typedef struct follower {
  const invocation *call;
  const char *path;
  uint64_t interval_ns;
  uint64_t shown;
  struct stat seen; /* At the last look. */
  uint64_t news_ns; /* When there was last something to show. */
  bool is_locked_while_written;
  bool has_ended;
  bool is_damaged;
} follower;

static uint64_t clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec;
}

static int write_metrics(const invocation *call, hcen_profile *profile) {
  const char *path = flag_text(call, "prometheus");
  output out;
  if (!path) return STATUS_DONE;
  if (!open_output(&out, call, path, hcen_prometheus_exporter.name)) {
    return STATUS_ERROR;
  }
  hcen_error error;
  bool written = hcen_prometheus_exporter.write(profile, &(hcen_selection){0},
                                                out.file, &error) == HCEN_OK;
  return close_output(&out, written ? STATUS_DONE : fail_with(&error));
}

static int show_profile(follower *state, hcen_profile *profile) {
  hcen_request request;
  hcen_findings *findings = NULL;
  hcen_error error;
  int status = read_request(state->call, profile, &request);
  request.window.to_last = true;
  if (status == STATUS_DONE) {
    status = hcen_find(profile, &request, &findings, &error) == HCEN_OK
                 ? write_metrics(state->call, profile)
                 : fail_with(&error);
  }
  if (status == STATUS_DONE) {
    status = print_progress(profile, findings, flag_given(state->call, "json"));
  }
  state->shown++;
  state->has_ended = !hcen_profile_stops_early(profile);
  state->is_damaged = hcen_profile_damaged(profile);
  state->is_locked_while_written = hcen_profile_note(profile, "pid") != NULL;
  hcen_findings_free(findings);
  free_request(&request);
  return fflush(stdout) == 0 ? status : STATUS_ERROR;
}

static bool is_unchanged(const struct stat *a, const struct stat *b) {
  return a->st_ino == b->st_ino && a->st_size == b->st_size &&
         a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
         a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* The file is absent or empty before the program starts, and in a rotation. */
static int look(follower *state) {
  uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
  bool is_overdue = now_ns - state->news_ns > PATIENCE_SECONDS * SECOND_NS;
  struct stat facts = {0};
  bool is_file = stat(state->path, &facts) == 0 && S_ISREG(facts.st_mode);
  if (is_file && is_unchanged(&facts, &state->seen)) {
    state->has_ended = is_overdue && state->is_locked_while_written &&
                       !is_being_recorded(state->path);
    if (state->has_ended) print_warning("%s: the run was killed", state->path);
    return STATUS_DONE;
  }
  bool is_stream = strcmp(state->path, "-") == 0 || (facts.st_mode && !is_file);
  hcen_profile_options options = {
      .input = {.executable = flag_text(state->call, "exe")},
      .hides_arguments = !flag_given(state->call, "data")};
  hcen_error error;
  hcen_profile *profile = hcen_profile_open(state->path, &options, &error);
  if (!profile) {
    bool may_come =
        !is_stream && (!is_overdue || is_being_recorded(state->path));
    return may_come && (state->shown || !facts.st_size) ? STATUS_DONE
                                                        : fail_with(&error);
  }
  int status = show_profile(state, profile);
  hcen_profile_close(profile);
  state->has_ended |= is_stream;
  state->seen = facts;
  state->news_ns = clock_ns(CLOCK_MONOTONIC);
  return status;
}

/* False if a signal asked us to stop. */
static bool rest(uint64_t wait_ns) {
  sigset_t signals, before;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigprocmask(SIG_BLOCK, &signals, &before);
  struct timespec wait = {(time_t)(wait_ns / SECOND_NS),
                          (long)(wait_ns % SECOND_NS)};
  bool rested = sigtimedwait(&signals, NULL, &wait) < 0;
  sigprocmask(SIG_SETMASK, &before, NULL);
  return rested;
}

static int follow(follower *state) {
  uint64_t most = flag_number(state->call, "count", 0);
  for (;;) {
    uint64_t start_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    int status = look(state);
    if (status != STATUS_DONE) return status;
    uint64_t rest_ns =
        REST_PER_WORK * (clock_ns(CLOCK_PROCESS_CPUTIME_ID) - start_ns);
    if (state->has_ended || (most && state->shown == most) ||
        !rest(rest_ns > state->interval_ns ? rest_ns : state->interval_ns)) {
      return state->is_damaged ? STATUS_DAMAGED : STATUS_DONE;
    }
  }
}

static int run_watch(const invocation *call) {
  follower state = {.call = call,
                    .path = call->operands[0],
                    .interval_ns = SECOND_NS,
                    .news_ns = clock_ns(CLOCK_MONOTONIC)};
  const char *interval = flag_text(call, "interval");
  if (interval && (!hcen_parse_duration(interval, &state.interval_ns) ||
                   !state.interval_ns)) {
    return fail_usage(call->command,
                      "--interval takes a time such as 5 or 200ms, not '%s'",
                      interval);
  }
  return follow(&state);
}

static const flag flags[] = {
    {"interval", FLAG_TEXT, "TIME", "look this often; the default is 1s", 0},
    {"count", FLAG_COUNT, "N", "stop after N updates", 0},
    {"prometheus", FLAG_TEXT, "FILE",
     "also keep the latest metrics in this file", 0},
    {"from", FLAG_TEXT, "WHEN", "judge from this time or marker on", 0},
    IGNORE_FLAGS,
    {"json", FLAG_SWITCH, NULL, "print JSON lines on a terminal too", 0},
    DATA_FLAG,
    EXE_FLAG,
    {0}};

const command watch_command = {
    .name = "watch",
    .summary = "follow the profile of a running program",
    .operands = "FILE",
    .description =
        "Shows the resident size, what grows most and the verdict so far,\n"
        "each time that the profile grows, through its rotations, until the\n"
        "run ends. It redraws a terminal, and otherwise prints JSON lines.\n",
    .examples =
        "heapcensus watch server.census\n"
        "heapcensus watch server.census --interval 1m --prometheus "
        "server.prom\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .run = run_watch,
};
