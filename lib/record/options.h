/* The variable HEAPCENSUS. */
#ifndef HCEN_RECORD_OPTIONS_H
#define HCEN_RECORD_OPTIONS_H

#include "heapcensus/record.h"

/* hcen_options_from_env, with the line put in `error` and not printed. */
bool hcen_options_read_variable(hcen_options *options, const hcen_option *own,
                                size_t own_count, hcen_error *error);

#endif
