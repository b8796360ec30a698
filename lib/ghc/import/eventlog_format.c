#include "lib/ghc/import/eventlog_format.h"

#include <stdbool.h>
#include <string.h>

/* What follows "-h" for each breakdown, from 1. */
static const char LETTERS[] = "cmdyrbTie";

char hcen_breakdown_letter(hcen_breakdown breakdown) {
  return LETTERS[breakdown - 1];
}

hcen_breakdown hcen_breakdown_of_flag(const char *flag) {
  bool is_one_letter = strncmp(flag, "-h", 2) == 0 && strcspn(flag, " ") == 3;
  const char *letter = is_one_letter ? strchr(LETTERS, flag[2]) : NULL;
  return letter ? (hcen_breakdown)(letter - LETTERS + 1)
                : HCEN_BREAKDOWN_UNKNOWN;
}
