#include "lib/report/report.h"

#include <string.h>
#include <unistd.h>

#include "lib/profile/head.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/commands/leaks.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/profiles.h"
#include "tools/heapcensus/io/run_files.h"
#include "tools/heapcensus/views/advice.h"

static int add_profile(const invocation *call, FILE *page,
                       hcen_profile *profile, size_t profile_count) {
  hcen_report_request request = {.profile_count = profile_count};
  int status = read_request(call, profile, &request.findings);
  if (status == STATUS_DONE) status = scan_profile(profile);
  if (status == STATUS_DONE) {
    hcen_error error;
    request.advice_on_lines = advice_on_source_lines(profile);
    if (hcen_report_add_profile(page, profile, &request, &error) != HCEN_OK)
      status = fail_with(&error);
  }
  free_request(&request.findings);
  return status;
}

static int add_pair(const invocation *call, FILE *page,
                    hcen_profile *const pair[2]) {
  int status = add_profile(call, page, pair[0], 2);
  if (status == STATUS_DONE) status = add_profile(call, page, pair[1], 2);
  hcen_error error;
  if (status == STATUS_DONE &&
      hcen_report_add_difference(page, pair, &error) != HCEN_OK)
    status = fail_with(&error);
  return status;
}

/* One profile, or two to compare, which may be in one file. */
static int add_runs(const invocation *call, FILE *page, const char *first,
                    const char *second) {
  hcen_profile *pair[2] = {open_profile(call, first)};
  if (!pair[0]) return STATUS_ERROR;
  int status = STATUS_DONE;
  if (!second)
    status = split_two_counts(pair);
  else if (!(pair[1] = open_profile(call, second)))
    status = STATUS_ERROR;
  if (status == STATUS_DONE)
    status = pair[1] ? add_pair(call, page, pair)
                     : add_profile(call, page, pair[0], 1);
  return close_profile(call, pair[1], close_profile(call, pair[0], status));
}

static int add_processes(const invocation *call, FILE *page,
                         const word_list *files) {
  int worst = STATUS_DONE;
  for (size_t i = 0; worst != STATUS_ERROR && i < files->count; i++) {
    hcen_profile *profile = open_profile(call, files->words[i]);
    if (!profile) return STATUS_ERROR;
    int status = close_profile(call, profile,
                               add_profile(call, page, profile, files->count));
    if (status != STATUS_DONE) worst = status;
  }
  return worst;
}

static bool names_two_runs(const invocation *call) {
  if (call->operand_count != 2) return false;
  hcen_head first, second;
  hcen_read_head(call->operands[0], &first);
  hcen_read_head(call->operands[1], &second);
  return !*first.run || strcmp(first.run, second.run) != 0;
}

static int add_operands(const invocation *call, FILE *page) {
  if (names_two_runs(call))
    return add_runs(call, page, call->operands[0], call->operands[1]);
  word_list files = {0};
  add_words(&files, (const char *const *)call->operands);
  if (!flag_given(call, "alone")) add_other_processes(&files);
  int status = files.failed       ? fail_memory()
               : files.count == 1 ? add_runs(call, page, files.words[0], NULL)
                                  : add_processes(call, page, &files);
  free_words(&files);
  return status;
}

static int run_report(const invocation *call) {
  if (!flag_given(call, "output") && isatty(STDOUT_FILENO))
    return fail_usage(call->command,
                      "name the page with -o, as in -o run.html");
  size_t from_input = 0;
  for (size_t i = 0; i < call->operand_count; i++)
    from_input += strcmp(call->operands[i], "-") == 0;
  if (from_input > 1)
    return fail_usage(call->command, "only one file can be standard input");

  output out;
  if (!open_output(&out, call, flag_text(call, "output"), "report"))
    return STATUS_ERROR;
  hcen_report_begin(out.file);
  int status = add_operands(call, out.file);
  if (status == STATUS_ERROR) return close_output(&out, status);
  hcen_report_end(out.file);
  return close_output(&out, STATUS_DONE) == STATUS_DONE ? status : STATUS_ERROR;
}

static const flag report_flags[] = {
    {"output", FLAG_TEXT, "OUT.html",
     "where to write the page (default: standard output)", 'o'},
    ALONE_FLAG,
    IGNORE_FLAGS,
    SOURCE_FLAG,
    DATA_FLAG,
    PROFILE_FLAGS,
    {0}};

const command report_command = {
    .name = "report",
    .summary = "write one self-contained HTML page",
    .operands = "FILE...",
    .description =
        "Writes a page that works offline: the verdict, the resident size,\n"
        "each finding with its holder and lines, the heap over time, and\n"
        "flame graphs. The processes of a run share the page. With the files\n"
        "of two runs, it opens on what changed from the first to the second.\n",
    .examples =
        "heapcensus report run.census -o run.html\n"
        "heapcensus report before.eventlog after.eventlog -o change.html\n",
    .flags = report_flags,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operand_style = OPERANDS_MIXED,
    .run = run_report,
};
