#include "tools/heapcensus/command.h"
#include "tools/heapcensus/messages.h"

static int run_run(const invocation *call) {
  return fail("%s is not implemented", call->command->name);
}

const command run_command = {
    .name = "run",
    .summary = "run a program with recording on, then print the findings",
    .operands = "-- PROGRAM [ARGS...]",
    .description = "",
    .examples = "",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operand_style = OPERANDS_LAST,
    .run = run_run,
};
