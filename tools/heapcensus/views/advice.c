#include "tools/heapcensus/views/advice.h"

#include <string.h>
#include <strings.h>

#include "lib/profile/naming.h"
#include "lib/text/terminal.h"

static bool has_format(const hcen_profile *profile, const char *format) {
  return strcmp(hcen_profile_format(profile), format) == 0;
}

bool is_from_ghc(const hcen_profile *profile) {
  const char *runtime = hcen_profile_note(profile, "runtime");
  if (runtime) return strncasecmp(runtime, "ghc", 3) == 0;
  return has_format(profile, "eventlog") || has_format(profile, "hp");
}

const char *advice_on_source_lines(const hcen_profile *profile) {
  if (has_format(profile, "folded")) return "folded stacks hold only names";
  if (!is_from_ghc(profile)) return "the runtime gave none";
  if (has_format(profile, "census")) {
    return "compile with -finfo-table-map (GHC 9.2 or later)";
  }
  return has_format(profile, "hp")
             ? "a .hp file has none; add -l to +RTS -hi or -hc, and read the "
               ".eventlog"
             : "compile with -finfo-table-map and run with +RTS -hi -l";
}

void print_inexactness(unsigned flags) {
  if (flags) putchar('\n');
  for (const hcen_frame_flag *flag = hcen_frame_flags; flag->bit; flag++) {
    if (!(flags & flag->bit)) continue;
    hcen_print(stdout, HCEN_YELLOW, "Not exact (%s): %s.\n", flag->word,
               flag->meaning);
  }
}
