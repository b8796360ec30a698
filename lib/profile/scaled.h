/* Counts that were fractions in their file, shown as they were. */
#ifndef HCEN_PROFILE_SCALED_H
#define HCEN_PROFILE_SCALED_H

#include "lib/text/units.h"

/* Plain digits: 135 at a scale of 100 is "1.35", and 200 is "2". */
hcen_figure hcen_format_scaled(uint64_t value, uint64_t scale);

#endif
