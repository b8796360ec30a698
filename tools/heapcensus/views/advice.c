#include "tools/heapcensus/views/advice.h"

#include <string.h>

#include "lib/findings/advice.h"
#include "lib/profile/naming.h"
#include "lib/query/overview.h"
#include "lib/text/terminal.h"

const char *advice_on_source_lines(const hcen_profile *profile) {
  if (hcen_count_coverage(hcen_profile_catalog(profile)).with_line) return NULL;
  return strcmp(hcen_profile_format(profile), "folded") == 0
             ? "Folded stacks hold only names."
             : hcen_advice_on(profile, "lines");
}

void print_inexactness(unsigned flags) {
  if (flags) putchar('\n');
  for (const hcen_frame_flag *flag = hcen_frame_flags; flag->bit; flag++) {
    if (!(flags & flag->bit)) continue;
    hcen_print(stdout, HCEN_YELLOW, "Not exact (%s): %s.\n", flag->word,
               flag->meaning);
  }
}
