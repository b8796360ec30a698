/* Ended frames, markers and notes wait here, in order, so that the host can
 * leave describing and writing until after its pause. */
#ifndef HCEN_RECORD_QUEUE_H
#define HCEN_RECORD_QUEUE_H

#include "lib/record/recorder.h"

/* A frame is queued row by row. Keys are the numbers used in the file. */
size_t hcen_queue_begin_frame(const hcen_series *series);
void hcen_queue_row(const hcen_series *series, const uint64_t *keys,
                    const uint64_t *values);
/* `start` is what hcen_queue_begin_frame returned. If the recording has
 * stopped meanwhile, the whole frame is taken back. */
hcen_status hcen_queue_end_frame(const hcen_series *series, size_t start,
                                 const hcen_frame_facts *facts);

/* Keeps memory bounded for a host that never flushes. */
void hcen_queue_flush_if_long(hcen_recorder *recorder);

/* Writes the record that tells a finished run from a killed one. */
void hcen_queue_write_end(hcen_recorder *recorder);

#endif
