/* Help, and guesses at what a mistyped word meant. */
#ifndef HCEN_TOOL_HELP_H
#define HCEN_TOOL_HELP_H

#include "tools/heapcensus/cli/command.h"

void print_command_help(const command *chosen);

/* Set `typed`, offer every right word, and read `best`: NULL if none is
 * close. */
typedef struct guess {
  const char *typed;
  const char *best;
  size_t distance;
} guess;

void offer_word(guess *meant, const char *word);

/* Counts insertions, deletions, changes and swaps of neighbours. */
size_t edit_distance(const char *a, const char *b);

#endif
