/* Frames that were counted in a clone of the process, on their way back. Both
 * sides go on giving numbers to names, so the clone's are translated. */
#ifndef HCEN_RECORD_TRANSFER_H
#define HCEN_RECORD_TRANSFER_H

#include "lib/record/recorder.h"

/* How many of each had numbers when the clone was made. */
typedef struct hcen_parting {
  size_t series, identities, paths;
  size_t newcomers; /* The part of the identities that waited for `describe`. */
} hcen_parting;

hcen_parting hcen_parting_of(const hcen_recorder *recorder);

/* In the clone: from now on, all is queued and nothing written. */
void hcen_transfer_begin(hcen_recorder *recorder);

/* In the clone: appends what was queued, with the names that are new. Those
 * that only the host can describe are described if `describes` is set. */
void hcen_transfer_pack(hcen_recorder *recorder, const hcen_parting *parting,
                        bool describes, hcen_buffer *out);

/* In the parent: queues what was packed. False if it is malformed. */
bool hcen_transfer_unpack(hcen_recorder *recorder, const hcen_parting *parting,
                          const void *bytes, size_t length);

#endif
