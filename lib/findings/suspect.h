/* From clusters of growth to findings that a person can read. Each call that
 * returns false ran out of memory, and leaves what hcen_findings_free frees. */
#ifndef HCEN_FINDINGS_SUSPECT_H
#define HCEN_FINDINGS_SUSPECT_H

#include "lib/findings/findings.h"
#include "lib/findings/growth.h"
#include "lib/findings/source_files.h"

bool hcen_describe_suspect(hcen_suspect *suspect, const hcen_growth *growth,
                           const hcen_cluster *cluster,
                           hcen_source_files *sources);

/* A part of the above. */
bool hcen_find_sites(hcen_suspect *suspect, const hcen_growth *growth,
                     const hcen_cluster *cluster, hcen_source_files *sources);

/* Fills the summary and the advice. */
bool hcen_word_findings(hcen_findings *findings, const hcen_growth *growth);

/* A copy of the buffer's text for free(), or NULL. Frees the buffer. */
char *hcen_take_text(hcen_buffer *buffer);

#endif
