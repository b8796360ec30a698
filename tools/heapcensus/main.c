/* The heapcensus command: finds the command that was asked for. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "heapcensus/common.h"
#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/help.h"
#include "tools/heapcensus/cli/messages.h"

static const command *const commands[] = {
    &ghc_command,   &cabal_command,  &run_command,    &info_command,
    &top_command,   &where_command,  &leaks_command,  &diff_command,
    &check_command, &export_command, &report_command, &watch_command};

static void print_overview(FILE *out) {
  fputs(
      "Usage: heapcensus COMMAND [OPTIONS] ...\n\n"
      "Shows what fills a heap, what keeps growing, who holds it, and which "
      "source\nline made it.\n\nCommands:\n",
      out);
  for (size_t i = 0; i < HCEN_COUNT_OF(commands); i++) {
    fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
  }
  fputs(
      "\nA FILE is a census, a GHC eventlog or .hp file, or folded stacks. It "
      "may be\ngzipped, and - is standard input.\n\n"
      "Examples:\n"
      "  heapcensus ghc -O Main.hs      # build with the adapter linked in\n"
      "  heapcensus run -- ./Main       # record a run, and print the "
      "findings\n"
      "  heapcensus top run.census      # what fills the heap at its peak\n"
      "  heapcensus leaks Main.eventlog # what grows\n\n"
      "'heapcensus COMMAND --help' describes a command; --version prints the "
      "version.\n",
      out);
}

/* Says why, and returns NULL, if there is no such command. */
static const command *find_command(const char *name) {
  guess meant = {.typed = name};
  for (size_t i = 0; i < HCEN_COUNT_OF(commands); i++) {
    if (strcmp(commands[i]->name, name) == 0) return commands[i];
    offer_word(&meant, commands[i]->name);
  }
  if (meant.best) {
    fail("unknown command '%s'; did you mean '%s'?", name, meant.best);
  } else if (name[0] == '-') {
    fail("a command must come before %s; see 'heapcensus --help'", name);
  } else if (access(name, R_OK) == 0) {
    fail("a command must come first; try 'heapcensus top %s'", name);
  } else {
    fail("unknown command '%s'; see 'heapcensus --help'", name);
  }
  return NULL;
}

static bool is_one_of(const char *word, const char *plain, const char *letter) {
  if (strncmp(word, "--", 2) == 0) word += 2;
  return strcmp(word, plain) == 0 || strcmp(word, letter) == 0;
}

static int dispatch(char *const *words) {
  if (!words[0]) {
    print_overview(stderr);
    return STATUS_ERROR;
  }
  if (is_one_of(words[0], "version", "-V")) {
    printf("heapcensus %s\n", hcen_version());
    return STATUS_DONE;
  }
  bool wants_help = is_one_of(words[0], "help", "-h");
  if (wants_help && !words[1]) {
    print_overview(stdout);
    return STATUS_DONE;
  }
  const command *chosen = find_command(words[wants_help ? 1 : 0]);
  if (!chosen) return STATUS_ERROR;
  if (!wants_help) return invoke(chosen, words);
  print_command_help(chosen);
  return STATUS_DONE;
}

int main(int count, char **words) {
  int status = dispatch(count > 0 ? words + 1 : words);
  if (fflush(stdout) == 0 && !ferror(stdout)) return status;
  /* A reader that has seen enough, such as head, deserves no complaint. */
  if (errno == EPIPE) return STATUS_ERROR;
  return fail("standard output: cannot write: %s", strerror(errno));
}
