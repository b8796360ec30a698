/* The three tests of whether a history keeps growing. */
#ifndef HCEN_FINDINGS_TREND_H
#define HCEN_FINDINGS_TREND_H

#include "lib/findings/shape.h"

/* A drop counts if it has this share of the deepest. */
#define HCEN_DROP_SHARE 0.3

/* A shape that leaks; or else HCEN_SHAPE_UNKNOWN, with or without a doubt. */
hcen_shape hcen_trend_of(const hcen_history *history, size_t rivals);

#endif
