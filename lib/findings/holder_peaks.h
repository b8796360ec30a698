/* The most that a holder keeps, for budgets. */
#ifndef HCEN_FINDINGS_HOLDER_PEAKS_H
#define HCEN_FINDINGS_HOLDER_PEAKS_H

#include "lib/findings/request.h"

typedef struct hcen_holder_peak {
  /* The caller sets it: a suspect's name, or a holder's own name or path. */
  const char *name;
  bool occurs;
  uint64_t bytes; /* All that it keeps, alone or with others. */
  uint64_t time_ns;
} hcen_holder_peak;

/* `frames` becomes the number of frames of holders in the window; with none,
 * the profile cannot answer. `request` may be NULL. */
hcen_status hcen_measure_holders(hcen_profile *profile,
                                 const hcen_request *request,
                                 hcen_holder_peak *peaks, size_t count,
                                 uint64_t *frames, hcen_error *error);

#endif
