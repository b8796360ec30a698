#include "lib/record/room.h"

#include "lib/base/clock.h"
#include "lib/record/recorder.h"

enum {
  FREE_BYTES = 8 << 20,
  /* While the age grows e times. From a second to a month it does so 14.8
   * times, which with the free bytes makes 78 MB. */
  BYTES_PER_E_FOLD = 4700000
};

bool hcen_has_room(hcen_series *series) {
  if (!series) return false;
  if (!series->asks_for_room) series->recorder->room.asking_series++;
  series->asks_for_room = true;
  return series->next_room_ns == 0 ||
         hcen_now(series->recorder) >= series->next_room_ns;
}

void hcen_room_take(hcen_series *series, uint64_t time_ns, size_t bytes) {
  hcen_room *room = &series->recorder->room;
  room->written_bytes += bytes;
  if (series->asks_for_room) room->payer = series;
  if (room->is_unlimited || room->written_bytes <= FREE_BYTES || !room->payer) {
    return;
  }
  uint64_t *next = &room->payer->next_room_ns;
  if (*next < time_ns) *next = time_ns;
  if (*next < room->since_ns) *next = room->since_ns;
  double age = (double)(*next - room->since_ns + HCEN_SECOND);
  double e_folds = (double)bytes * room->asking_series / BYTES_PER_E_FOLD;
  /* Close to age * (e^e_folds - 1), with no need for libm. */
  double next_ns = (double)*next + age * e_folds * (1 + e_folds);
  *next = next_ns < (double)INT64_MAX ? (uint64_t)next_ns : INT64_MAX;
}

void hcen_room_reset(hcen_recorder *recorder) {
  recorder->room.since_ns = hcen_now(recorder);
  recorder->room.written_bytes = 0;
  for (hcen_series *series = recorder->last_series; series;
       series = series->previous) {
    series->next_room_ns = 0;
  }
}
