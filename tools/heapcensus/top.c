#include "tools/heapcensus/command.h"
#include "tools/heapcensus/messages.h"

static int run_top(const invocation *call) {
  return fail("%s is not implemented", call->command->name);
}

const command top_command = {
    .name = "top",
    .summary = "",
    .operands = "FILE",
    .description = "",
    .examples = "",
    .least_operands = 1,
    .most_operands = 1,
    .operand_style = OPERANDS_MIXED,
    .run = run_top,
};
