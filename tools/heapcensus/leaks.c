#include "tools/heapcensus/command.h"
#include "tools/heapcensus/messages.h"

static int run_leaks(const invocation *call) {
  return fail("%s is not implemented", call->command->name);
}

const command leaks_command = {
    .name = "leaks",
    .summary = "say what grows, and who holds it",
    .operands = "FILE",
    .description = "",
    .examples = "",
    .least_operands = 1,
    .most_operands = 1,
    .operand_style = OPERANDS_MIXED,
    .run = run_leaks,
};
