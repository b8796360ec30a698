#include "lib/ghc/meaning/files.h"

#include <stdbool.h>
#include <string.h>

const char *hcen_ghc_runtime_of_format(const char *format) {
  bool is_ghcs = strcmp(format, "hp") == 0 || strcmp(format, "eventlog") == 0;
  return is_ghcs ? "GHC" : NULL;
}

const char *hcen_ghc_advice_on_file(const char *line, size_t length) {
  static const char REPORT[] = "Time and Allocation Profiling Report";
  if (!memmem(line, length, REPORT, sizeof REPORT - 1)) return NULL;
  return "a .prof report; run the program with +RTS -p -l and give its "
         "eventlog";
}

const char *hcen_ghc_skip_serial_number(const char *name) {
  size_t digits = name[0] == '(' ? strspn(name + 1, "0123456789") : 0;
  bool has_one = digits && name[digits + 1] == ')' && name[digits + 2];
  return has_one ? name + digits + 2 : name;
}
