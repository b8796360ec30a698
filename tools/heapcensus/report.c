#include "tools/heapcensus/command.h"
#include "tools/heapcensus/messages.h"

static int run_report(const invocation *call) {
  return fail("%s is not implemented", call->command->name);
}

const command report_command = {
    .name = "report",
    .summary = "write one self-contained HTML page",
    .operands = "FILE [FILE]",
    .description = "",
    .examples = "",
    .least_operands = 1,
    .most_operands = 2,
    .operand_style = OPERANDS_MIXED,
    .run = run_report,
};
