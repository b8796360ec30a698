/* Ended frames, markers and notes wait here, in order, so that the host can
 * leave describing and writing until after its pause. */
#ifndef HCEN_RECORD_QUEUE_H
#define HCEN_RECORD_QUEUE_H

#include "lib/base/cursor.h"
#include "lib/record/recorder.h"

/* Each item starts with one of these, as a varint. */
typedef enum hcen_queue_tag {
  HCEN_QUEUED_FRAME_START, /* series */
  HCEN_QUEUED_ROW,         /* keys, values */
  HCEN_QUEUED_FRAME_END,   /* a hcen_frame_facts */
  HCEN_QUEUED_MARKER,      /* time, text */
  HCEN_QUEUED_NOTE         /* key, value */
} hcen_queue_tag;

/* A frame is queued row by row. Keys are the numbers used in the file. */
size_t hcen_queue_begin_frame(const hcen_series *series);
void hcen_queue_row(const hcen_series *series, const uint64_t *keys,
                    const uint64_t *values);
/* The row of the overflow or the unattributed bucket. */
void hcen_queue_special_row(const hcen_series *series, uint64_t number,
                            const uint64_t *values);
/* `start` is what hcen_queue_begin_frame returned. If the recording has
 * stopped meanwhile, the whole frame is taken back. */
hcen_status hcen_queue_end_frame(const hcen_series *series, size_t start,
                                 const hcen_frame_facts *facts);

/* Keeps memory bounded for a host that never flushes. */
void hcen_queue_flush_if_long(hcen_recorder *recorder);

/* Reads what follows HCEN_QUEUED_FRAME_END. */
hcen_frame_facts hcen_queue_take_facts(hcen_cursor *cursor);

#endif
