/* heapcensus check: budgets for CI. */
#include <stdlib.h>
#include <string.h>

#include "tools/heapcensus/check/outcomes.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/commands/leaks.h"
#include "tools/heapcensus/io/run_files.h"

/* Returns the worst exit status. */
static int read_processes(const invocation *call, const limit_list *limits,
                          const char *const *paths, process_list *processes) {
  word_list files = {0};
  add_words(&files, paths);
  if (!flag_given(call, "alone")) add_other_processes(&files);
  processes->items = calloc(files.count + 1, sizeof *processes->items);
  int worst = processes->items && !files.failed ? STATUS_DONE : fail_memory();
  for (size_t i = 0; worst != STATUS_ERROR && i < files.count; i++) {
    int status = take_readings(call, files.words[i], limits,
                               &processes->items[processes->count++]);
    if (status != STATUS_DONE) worst = status;
  }
  free_words(&files);
  return worst;
}

static void free_processes(process_list *processes) {
  for (size_t i = 0; i < processes->count; i++) {
    free_readings(&processes->items[i]);
  }
  free(processes->items);
}

/* Limits that share a reason give it once. */
static void explain_doubts(const checklist *checks) {
  const char *said = "";
  for (size_t i = 0; i < checks->count; i++) {
    outcome *judged = &checks->outcomes[i];
    if (i > 0 && judged->process != judged[-1].process) said = "";
    const char *reason = hcen_buffer_text(&judged->reason);
    if (!*reason || strcmp(reason, said) == 0) continue;
    fail("%s: cannot check --%s: %s", judged->process->file,
         judged->asked->flag, reason);
    said = reason;
  }
}

static int conclude(const invocation *call, const checklist *checks) {
  static const int statuses[] = {[ANSWER_PASSED] = STATUS_DONE,
                                 [ANSWER_DAMAGED] = STATUS_DAMAGED,
                                 [ANSWER_UNKNOWN] = STATUS_ERROR,
                                 [ANSWER_FAILED] = STATUS_CHECK_FAILED};
  int status = flag_given(call, "json") ? print_checks_json(checks)
                                        : print_checks_text(checks);
  explain_doubts(checks);
  return status == STATUS_DONE ? statuses[checks->answer] : status;
}

static int check_limits(const invocation *call, const limit_list *limits) {
  const char *const baseline[] = {flag_text(call, "baseline"), NULL};
  process_list processes = {0}, baselines = {0};
  int status = read_processes(call, limits, (const char *const *)call->operands,
                              &processes);
  if (status != STATUS_ERROR) {
    int other = read_processes(call, limits, baseline, &baselines);
    if (other != STATUS_DONE) status = other;
  }
  if (status != STATUS_ERROR) {
    checklist checks;
    int verdict = judge(limits, &processes, &baselines, &checks)
                      ? conclude(call, &checks)
                      : fail_memory();
    if (verdict != STATUS_DONE) status = verdict;
    free_checklist(&checks);
  }
  free_processes(&processes);
  free_processes(&baselines);
  return status;
}

static int run_check(const invocation *call) {
  limit_list limits;
  int status = read_limits(call, &limits);
  if (status == STATUS_DONE) status = check_limits(call, &limits);
  free_limits(&limits);
  return status;
}

static const flag flags[] = {
    {"no-leak", FLAG_SWITCH, NULL,
     "fail if 'heapcensus leaks' finds a suspect that the baseline lacks", 0},
    {"max-peak", FLAG_TEXT, "SIZE", "limit the peak of the whole heap", 0},
    {"max-module", FLAG_TEXT, "MODULE=SIZE",
     "limit the peak of one module; may be repeated", 0},
    {"max-name", FLAG_TEXT, "NAME=SIZE",
     "limit the peak of one name; may be repeated", 0},
    {"max-holder", FLAG_TEXT, "NAME=SIZE",
     "limit all that one holder keeps; may be repeated", 0},
    {"max-resident", FLAG_TEXT, "SIZE", "limit the size of the process", 0},
    {"max-waste", FLAG_TEXT, "SIZE", "limit the peak of wasted bytes", 0},
    {"max-allocated", FLAG_TEXT, "SIZE", "limit the bytes allocated", 0},
    {"baseline", FLAG_TEXT, "FILE", "the profile of an earlier run", 0},
    {"max-growth", FLAG_TEXT, "SIZE|N%",
     "limit how far the peak may exceed the baseline's", 0},
    {"from", FLAG_TEXT, "WHEN", "start at this time or marker, or first", 0},
    {"to", FLAG_TEXT, "WHEN",
     "end at this time or marker; last is as far as the profile goes", 0},
    IGNORE_FLAGS,
    ALONE_FLAG,
    JSON_FLAG,
    PROFILE_FLAGS,
    {0}};

const command check_command = {
    .name = "check",
    .summary = "check memory budgets, for CI",
    .operands = "FILE...",
    .description =
        "Checks each profile, and the others of its run, against limits.\n"
        "Exits with 0 if all hold, 1 if one does not, and 2 if a profile\n"
        "cannot answer. A SIZE is like 4096, 512K or 1.5G; +1M or +10% is\n"
        "that much more than the baseline has.\n",
    .examples =
        "heapcensus check run.census --max-peak 512M --no-leak\n"
        "heapcensus check run.census --max-holder Env.cache=64M\n"
        "heapcensus check run.census --baseline main.census --max-growth 10%\n"
        "heapcensus check killed.census --to last --max-resident 2G\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run_check,
};
