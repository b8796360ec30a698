#include "tools/heapcensus/check/nearest.h"

#include <string.h>

#include "tools/heapcensus/cli/help.h"

enum { MOST_NEAREST = 3 };

/* Qualifiers are long, and are what users most often leave out. */
static size_t distance_between(const char *typed, const char *label) {
  size_t least = edit_distance(typed, label);
  for (const char *at = label; (at = strpbrk(at, ".:")) != NULL;) {
    size_t distance = edit_distance(typed, ++at);
    if (distance < least) least = distance;
  }
  return least;
}

static void offer(guess best[MOST_NEAREST], guess offered) {
  for (size_t i = 0; i < MOST_NEAREST && offered.best; i++) {
    if (best[i].best && best[i].distance <= offered.distance) continue;
    guess displaced = best[i];
    best[i] = offered;
    offered = displaced;
  }
}

void append_nearest(hcen_buffer *out, const hcen_profile *profile,
                    const char *series, hcen_group_key key, const char *typed) {
  const hcen_series_info *found =
      hcen_catalog_find_series(hcen_profile_catalog(profile), series);
  hcen_grouping grouping = {.key = key, .pools_addresses = true};
  for (size_t i = 0; found && i < hcen_catalog_bucket_count(found); i++) {
    const hcen_bucket *bucket = hcen_catalog_bucket_at(found, i);
    if (bucket->identity && bucket->identity->role == HCEN_ROLE_ORDINARY) {
      hcen_group_of_bucket(&grouping, bucket);
    }
  }
  guess best[MOST_NEAREST] = {0};
  for (size_t i = 0; i < grouping.count; i++) {
    const char *label = grouping.groups[i]->label;
    if (!grouping.groups[i]->known) continue;
    offer(best, (guess){typed, label, distance_between(typed, label)});
  }
  for (size_t i = 0; i < MOST_NEAREST && best[i].best; i++) {
    hcen_buffer_printf(out, "%s'%s'", i ? ", " : "", best[i].best);
  }
  hcen_grouping_free(&grouping);
}
