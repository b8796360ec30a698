/* The ways in which a user may spell the name of what is in a heap. */
#ifndef HCEN_QUERY_SPELLINGS_H
#define HCEN_QUERY_SPELLINGS_H

#include "heapcensus/read.h"
#include "lib/base/buffer.h"

/* From the worst to the best. */
typedef enum hcen_match {
  HCEN_NO_MATCH = 0,
  HCEN_MATCHES_PART, /* Its kind, type or label, or the end of its name. */
  HCEN_MATCHES_NAME  /* As a command or an export prints it. */
} hcen_match;

/* `scratch` fails if memory ran out. */
hcen_match hcen_match_name(const hcen_bucket *bucket, const char *typed,
                           hcen_buffer *scratch);

#endif
