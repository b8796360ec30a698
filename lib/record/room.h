/* Spaces frames out so that the file grows with the logarithm of the run's age.
 * The series that ask hcen_has_room share the rate equally. Each also pays for
 * the frames that follow its own, of series that never ask. */
#ifndef HCEN_RECORD_ROOM_H
#define HCEN_RECORD_ROOM_H

#include "heapcensus/record.h"

typedef struct hcen_room {
  bool is_unlimited;
  uint64_t since_ns; /* When this process began to write. */
  uint64_t written_bytes;
  unsigned asking_series;
  hcen_series *payer;
} hcen_room;

/* Counts a frame that has been written. */
void hcen_room_take(hcen_series *series, uint64_t time_ns, size_t bytes);

/* In a forked child, whose file is new. */
void hcen_room_reset(hcen_recorder *recorder);

#endif
