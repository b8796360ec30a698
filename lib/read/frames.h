/* Puts frames together from ROWS and FRAME records: whole, or not at all. */
#ifndef HCEN_READ_FRAMES_H
#define HCEN_READ_FRAMES_H

#include "lib/read/definitions.h"

/* Zero it, then set `definitions`. */
typedef struct hcen_assembler {
  hcen_definitions *definitions;
  /* The rows read so far belong to this frame. */
  const hcen_series_info *series;
  uint64_t number;
  uint64_t row_count;
  uint64_t totals[HCEN_MAX_VALUE_COLUMNS];

  uint64_t next_number; /* One past the last frame that was delivered. */
  uint64_t delivered;
  uint64_t last_times[HCEN_MAX_DECLARATIONS];
} hcen_assembler;

hcen_decoded hcen_assemble_rows(hcen_assembler *assembler,
                                hcen_cursor *payload);

/* HCEN_UNDEFINED if some of the frame's rows were lost. */
hcen_decoded hcen_assemble_frame(hcen_assembler *assembler,
                                 hcen_cursor *payload,
                                 const hcen_frame **frame);

#endif
