/* What a command is. Each is one file that defines one `command`; main.c lists
 * them, parses the arguments by their tables and prints their help. */
#ifndef HCEN_TOOL_COMMAND_H
#define HCEN_TOOL_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum exit_status {
  STATUS_DONE = 0,
  STATUS_CHECK_FAILED = 1,
  STATUS_ERROR = 2,
  STATUS_DAMAGED = 3
} exit_status;

typedef enum flag_kind {
  FLAG_SWITCH = 0,
  FLAG_TEXT,
  FLAG_COUNT,  /* A whole number. */
  FLAG_CHOICE, /* One of the words in `value`, such as "jsonl|csv". */
} flag_kind;

/* A table of flags ends with a NULL name. */
typedef struct flag {
  const char *name; /* Without its dashes. */
  flag_kind kind;
  const char *value; /* What help calls the value, such as "FILE". */
  const char *help;
  char letter; /* The short form, if it has one. A switch has none. */
} flag;

/* clang-format off */
#define JSON_FLAG {"json", FLAG_SWITCH, NULL, "print JSON", 0}

/* For a command whose output gets shared. */
#define DATA_FLAG \
  {"data", FLAG_SWITCH, NULL, \
   "keep the arguments that an imported or older profile holds", 0}

#define EXE_FLAG \
  {"exe", FLAG_TEXT, "PROGRAM", \
   "name bare addresses in an imported profile by this program's symbols", 0}

/* For every command that reads a profile: see open_profile. */
#define PROFILE_FLAGS \
  EXE_FLAG, \
  {"strict", FLAG_SWITCH, NULL, "exit with 3 if the file stops early", 0}
/* clang-format on */

typedef enum operand_style {
  OPERANDS_MIXED = 0, /* Flags may come before or after them. */
  OPERANDS_LAST,      /* The first operand ends the flags. */
  OPERANDS_ONLY       /* Nothing is a flag, but for a lone --help. */
} operand_style;

typedef struct given_flag {
  const flag *flag;
  const char *text;
  uint64_t number; /* A count, or the place of a choice. */
} given_flag;

/* One use of a command. */
typedef struct invocation {
  const struct command *command;
  char **operands; /* Ends with NULL, as execvp wants. */
  size_t operand_count;
  given_flag *flags; /* In the order given, repeats included. */
  size_t flag_count;
} invocation;

typedef struct command {
  const char *name;
  const char *summary;     /* A few words, for the list of commands. */
  const char *operands;    /* Such as "FILE ID". */
  const char *description; /* Already broken into lines. */
  const char *examples;    /* Each line ends with a newline. */
  const flag *flags;
  size_t least_operands, most_operands;
  operand_style operand_style;
  int (*run)(const invocation *call); /* Returns the exit status. */
} command;

extern const command ghc_command, cabal_command, run_command, info_command,
    top_command, where_command, leaks_command, diff_command, check_command,
    export_command, report_command, watch_command;

/* Runs a command on `words`, which begin with its name and end with NULL. */
int invoke(const command *chosen, char *const *words);

bool has_flag(const command *chosen, const char *name);

/* The last use of a flag counts. */
bool flag_given(const invocation *call, const char *name);
/* NULL if it was not given. */
const char *flag_text(const invocation *call, const char *name);
uint64_t flag_number(const invocation *call, const char *name,
                     uint64_t otherwise);

#endif
