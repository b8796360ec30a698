#include "tools/heapcensus/cli/help.h"

#include <stdio.h>
#include <string.h>

#include "lib/text/terminal.h"

enum { HELP_COLUMN = 26, PAGE_WIDTH = 80, LONGEST_WORD = 32 };

/* Prints from HELP_COLUMN on, breaking lines between words. */
static void print_wrapped(const char *text) {
  size_t column = HELP_COLUMN;
  while (*text) {
    size_t length = strcspn(text, " ");
    if (column > HELP_COLUMN && column + 1 + length >= PAGE_WIDTH) {
      printf("\n%*s", HELP_COLUMN, "");
      column = HELP_COLUMN;
    }
    column += (size_t)printf("%s%.*s", column > HELP_COLUMN ? " " : "",
                             (int)length, text);
    text += length + strspn(text + length, " ");
  }
  putchar('\n');
}

static void print_flag(const flag *described) {
  int column = described->letter ? printf("  -%c, ", described->letter)
                                 : printf("      ");
  column += printf("--%s", described->name);
  if (described->value) column += printf(" %s", described->value);
  if (column + 2 > HELP_COLUMN) {
    putchar('\n');
    column = 0;
  }
  printf("%*s", HELP_COLUMN - column, "");
  print_wrapped(described->help);
}

static void print_lines(const char *indent, const char *lines) {
  while (*lines) {
    size_t length = strcspn(lines, "\n");
    printf("%s%.*s\n", length ? indent : "", (int)length, lines);
    lines += length + (lines[length] == '\n');
  }
}

void print_command_help(const command *chosen) {
  hcen_print(stdout, HCEN_BOLD, "Usage:");
  printf(" heapcensus %s %s%s\n\n", chosen->name,
         chosen->flags ? "[OPTIONS] " : "", chosen->operands);
  print_lines("", chosen->description);
  if (chosen->flags) {
    putchar('\n');
    hcen_print(stdout, HCEN_BOLD, "Options:\n");
    for (const flag *each = chosen->flags; each->name; each++) print_flag(each);
  }
  putchar('\n');
  hcen_print(stdout, HCEN_BOLD, "Examples:\n");
  print_lines("  ", chosen->examples);
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

size_t edit_distance(const char *a, const char *b) {
  size_t rows = strnlen(a, LONGEST_WORD);
  size_t columns = strnlen(b, LONGEST_WORD);
  size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
  for (size_t i = 0; i <= rows; i++) cost[i][0] = i;
  for (size_t j = 0; j <= columns; j++) cost[0][j] = j;
  for (size_t i = 1; i <= rows; i++) {
    for (size_t j = 1; j <= columns; j++) {
      size_t best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                            cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = smaller(best, cost[i - 2][j - 2] + 1);
      }
      cost[i][j] = best;
    }
  }
  return cost[rows][columns];
}

void offer_word(guess *meant, const char *word) {
  size_t length = strlen(meant->typed);
  bool begins_it = length >= 3 && strncmp(word, meant->typed, length) == 0;
  size_t distance = begins_it ? 1 : edit_distance(meant->typed, word);
  if (distance > (length > 5 ? 2U : 1U)) return;
  if (meant->best && distance >= meant->distance) return;
  meant->best = word;
  meant->distance = distance;
}
