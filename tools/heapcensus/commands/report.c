#include "lib/report/report.h"

#include <string.h>
#include <unistd.h>

#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/profiles.h"

static int write_page(const invocation *call,
                      const hcen_report_request *request) {
  output out;
  if (!open_output(&out, call, flag_text(call, "output"), "report")) {
    return STATUS_ERROR;
  }
  hcen_error error;
  bool written = hcen_write_report(out.file, request, &error) == HCEN_OK;
  return close_output(&out, written ? STATUS_DONE : fail_with(&error));
}

static int run_report(const invocation *call) {
  if (!flag_given(call, "output") && isatty(STDOUT_FILENO))
    return fail_usage(call->command,
                      "name the page with -o, as in -o run.html");
  if (call->operand_count == 2 && strcmp(call->operands[0], "-") == 0 &&
      strcmp(call->operands[1], "-") == 0)
    return fail_usage(call->command, "only one file can be standard input");

  hcen_report_request request = {.source_folder = flag_text(call, "source")};
  int status = STATUS_DONE;
  for (size_t i = 0; status == STATUS_DONE && i < call->operand_count; i++) {
    request.profiles[i] = open_profile(call, call->operands[i]);
    if (!request.profiles[i]) status = STATUS_ERROR;
  }
  for (size_t i = 0; status == STATUS_DONE && i < call->operand_count; i++) {
    status = scan_profile(request.profiles[i]);
  }
  if (status == STATUS_DONE && call->operand_count == 1) {
    status = split_two_counts(request.profiles);
  }
  if (status == STATUS_DONE) status = write_page(call, &request);
  status = close_profile(call, request.profiles[0], status);
  return close_profile(call, request.profiles[1], status);
}

static const flag report_flags[] = {
    {"output", FLAG_TEXT, "OUT.html",
     "where to write the page (default: standard output)", 'o'},
    {"source", FLAG_TEXT, "FOLDER", "look for source files here first", 0},
    DATA_FLAG,
    PROFILE_FLAGS,
    {0}};

const command report_command = {
    .name = "report",
    .summary = "write one self-contained HTML page",
    .operands = "FILE [FILE]",
    .description =
        "Writes a page that works offline: what leaks, the heap over time,\n"
        "every band, and flame graphs of holders, stacks and cost centres.\n"
        "With two files, it opens on what changed from the first to the\n"
        "second.\n",
    .examples =
        "heapcensus report run.census -o run.html\n"
        "heapcensus report before.eventlog after.eventlog -o change.html\n",
    .flags = report_flags,
    .least_operands = 1,
    .most_operands = 2,
    .operand_style = OPERANDS_MIXED,
    .run = run_report,
};
