/* Stratified sampling of allocated bytes. Independent distances would be as
 * fair, but the total of 600 samples would then be 4% off. */
#include "heapcensus/sampler.h"
#include "lib/count/random.h"

/* Keeps sums of distances far from overflow. */
#define LONGEST_PERIOD (UINT64_C(1) << 60)

/* Moves on to the byte that is drawn from the next stretch. `beyond` is how
 * many bytes of its stretch follow it. */
static void draw_next_byte(hcen_countdown *countdown) {
  uint64_t before = hcen_random(&countdown->random) % countdown->period;
  countdown->left += (int64_t)(1 + countdown->beyond + before);
  countdown->beyond = countdown->period - 1 - before;
}

void hcen_countdown_start(hcen_countdown *countdown, uint64_t period,
                          uint64_t seed) {
  *countdown = (hcen_countdown){
      .left = period ? -1 : INT64_MAX,
      .period = period < LONGEST_PERIOD ? period : LONGEST_PERIOD,
      .random = seed};
  if (period) draw_next_byte(countdown);
}

uint64_t hcen_countdown_restart(hcen_countdown *countdown) {
  uint64_t period = countdown->period;
  if (!period) countdown->left = INT64_MAX;
  if (countdown->left >= 0) return 0;
  /* Stretches that lie wholly within the allocation need no draw. */
  uint64_t passed = (uint64_t) - (countdown->left + 1);
  uint64_t drawn =
      passed > countdown->beyond ? (passed - countdown->beyond) / period : 0;
  countdown->left += (int64_t)(drawn * period);
  for (; countdown->left < 0; drawn++) draw_next_byte(countdown);
  return drawn * period;
}
