/* The files of a rotated recording, read as one. Any other input is a set of
 * one. */
#ifndef HCEN_PROFILE_PARTS_H
#define HCEN_PROFILE_PARTS_H

#include "lib/profile/input.h"

typedef struct hcen_parts {
  /* The file that was named, and then ever earlier ones. */
  hcen_input **inputs;
  size_t count;
  size_t current;
  bool starts_late; /* Earlier parts are gone. */
} hcen_parts;

/* Opens a file with the parts before it that lie in its folder, under the
 * recorder's names or logrotate's. Close the parts whatever the result. */
hcen_status hcen_parts_open(hcen_parts *parts, const char *path,
                            const hcen_input_options *options,
                            hcen_error *error);
void hcen_parts_close(hcen_parts *parts);

/* As hcen_input_next and hcen_input_rewind. */
hcen_status hcen_parts_next(hcen_parts *parts, const hcen_event **event,
                            hcen_error *error);
hcen_status hcen_parts_rewind(hcen_parts *parts, hcen_error *error);

#endif
