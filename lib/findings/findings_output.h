/* Findings as text for a terminal, and as JSON. */
#ifndef HCEN_FINDINGS_FINDINGS_OUTPUT_H
#define HCEN_FINDINGS_FINDINGS_OUTPUT_H

#include "lib/findings/findings.h"
#include "lib/text/json.h"

/* All of them, with the table of resident memory. False if memory ran out. */
bool hcen_findings_print(FILE *out, const hcen_findings *findings);

/* A part of the above: a blank line and a table, if anything grew. */
bool hcen_growers_print(FILE *out, const hcen_findings *findings);

/* One object, whose keys docs/reference/leaks.md lists. */
void hcen_findings_write_json(hcen_json *json, const char *key,
                              const hcen_findings *findings);

#endif
