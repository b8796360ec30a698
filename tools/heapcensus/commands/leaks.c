#include "lib/findings/findings_output.h"
#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/profiles.h"

static int print_findings(const invocation *call,
                          const hcen_findings *findings) {
  if (!flag_given(call, "json")) {
    hcen_findings_print(stdout, findings);
    return STATUS_DONE;
  }
  hcen_json json = {.file = stdout};
  hcen_findings_write_json(&json, NULL, findings);
  hcen_json_end_line(&json);
  return hcen_json_finish(&json) ? STATUS_DONE : fail_memory();
}

static int find_leaks(const invocation *call, hcen_profile *profile) {
  hcen_findings *findings;
  hcen_error error;
  if (hcen_find_leaks_in(profile, flag_text(call, "source"), &findings,
                         &error) != HCEN_OK) {
    return fail_with(&error);
  }
  int status = print_findings(call, findings);
  hcen_findings_free(findings);
  return status;
}

static int run_leaks(const invocation *call) {
  return with_profile(call, find_leaks);
}

static const flag flags[] = {
    {"source", FLAG_TEXT, "FOLDER", "look for source files here first", 0},
    JSON_FLAG,
    PROFILE_FLAGS,
    {0},
};

const command leaks_command = {
    .name = "leaks",
    .summary = "say what grows, and who holds it",
    .operands = "FILE",
    .description =
        "Says what keeps growing, how fast, where it is allocated and who\n"
        "holds it. Warm-up, steps, sawteeth and the drop at the end of a run\n"
        "are not leaks. Holders are known if the run had holders=on.\n"
        "The exit status does not depend on the verdict: for that, use\n"
        "`heapcensus check`.",
    .examples =
        "heapcensus leaks run.census\n"
        "heapcensus leaks --source ~/server server.eventlog\n"
        "heapcensus leaks --json run.census | jq '.suspects[0].sites'\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .operand_style = OPERANDS_MIXED,
    .run = run_leaks,
};
