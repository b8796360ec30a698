#include "tools/heapcensus/command.h"
#include "tools/heapcensus/messages.h"

static int run_export(const invocation *call) {
  return fail("%s is not implemented", call->command->name);
}

const command export_command = {
    .name = "export",
    .summary = "",
    .operands = "FILE",
    .description = "",
    .examples = "",
    .least_operands = 1,
    .most_operands = 1,
    .operand_style = OPERANDS_MIXED,
    .run = run_export,
};
