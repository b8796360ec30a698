/* Lines for the user on standard error, escaped for a terminal. Those that end
 * a command return STATUS_ERROR. */
#ifndef HCEN_TOOL_MESSAGES_H
#define HCEN_TOOL_MESSAGES_H

#include "heapcensus/common.h"
#include "lib/base/compiler.h"
#include "tools/heapcensus/cli/command.h"

void print_warning(const char *format, ...) HCEN_PRINTF(1, 2);
int fail(const char *format, ...) HCEN_PRINTF(1, 2);
int fail_with(const hcen_error *error);
int fail_memory(void);

/* Also points to the command's help. */
int fail_usage(const command *misused, const char *format, ...)
    HCEN_PRINTF(2, 3);

/* A line that redraws itself, on a terminal and once a read has taken a while.
 * Any message clears it. `total` is 0 if unknown. */
void show_progress(uint64_t done, uint64_t total);
void clear_progress(void);
/* For a command that prints while it reads. */
void forbid_progress(void);

#endif
