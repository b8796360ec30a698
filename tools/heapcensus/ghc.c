#include "tools/heapcensus/command.h"
#include "tools/heapcensus/messages.h"

static int run_ghc(const invocation *call) {
  return fail("%s is not implemented", call->command->name);
}

const command ghc_command = {
    .name = "ghc",
    .summary = "build a Haskell program with the adapter linked in",
    .operands = "ARGS...",
    .description = "",
    .examples = "",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operand_style = OPERANDS_ONLY,
    .run = run_ghc,
};
