/* The resident size of the process, in parts that add up to it. */
#ifndef HCEN_FINDINGS_RESIDENT_H
#define HCEN_FINDINGS_RESIDENT_H

#include "lib/findings/request.h"
#include "lib/text/json.h"

typedef enum hcen_part {
  HCEN_PART_LIVE,
  HCEN_PART_GARBAGE,
  HCEN_PART_COLLECTOR_FREE,
  HCEN_PART_STACK,
  HCEN_PART_MALLOC_USED,
  HCEN_PART_MALLOC_FREE,
  HCEN_PART_MAPPED,
  HCEN_PART_LAZY_FREE,
  HCEN_PART_RECORDING,
  HCEN_PART_OTHER,
  HCEN_PART_COUNT
} hcen_part;

typedef struct hcen_part_name {
  const char *column; /* In the series "process", and in JSON. */
  const char *label;  /* For a person. */
} hcen_part_name;

extern const hcen_part_name hcen_part_names[HCEN_PART_COUNT];

/* One frame. What the profile's own parts leave over is in HCEN_PART_OTHER. */
typedef struct hcen_resident_frame {
  uint64_t time_ns;
  uint64_t bytes;
  uint64_t parts[HCEN_PART_COUNT];
} hcen_resident_frame;

typedef struct hcen_resident {
  uint64_t frames; /* In the window. If zero, so is all else. */
  hcen_resident_frame peak;
  hcen_resident_frame last;
  uint64_t limit_bytes; /* Of the cgroup; 0 if there is none. */
} hcen_resident;

/* One pass. `request` may be NULL. A profile with no such series is no error.
 */
hcen_status hcen_measure_resident(hcen_profile *profile,
                                  const hcen_request *request,
                                  hcen_resident *resident, hcen_error *error);

/* The steps of the above, for a pass of the caller's own. The first returns
 * false unless the frame is one of the series "process". */
bool hcen_read_resident_frame(const hcen_frame *frame,
                              hcen_resident_frame *read);
void hcen_resident_add(hcen_resident *resident,
                       const hcen_resident_frame *frame);
void hcen_resident_finish(hcen_resident *resident, const hcen_profile *profile);

/* The table, at the peak and at the end; nothing if there are no frames. False
 * if memory ran out. */
bool hcen_resident_print(FILE *out, const hcen_resident *resident);

/* One object, or null if there are no frames. */
void hcen_resident_write_json(hcen_json *json, const char *key,
                              const hcen_resident *resident);

#endif
