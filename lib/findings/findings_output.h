/* Findings as text and as JSON; docs/leaks.md describes both. */
#ifndef HCEN_FINDINGS_FINDINGS_OUTPUT_H
#define HCEN_FINDINGS_FINDINGS_OUTPUT_H

#include "lib/findings/findings.h"
#include "lib/text/json.h"

void hcen_findings_print(FILE *out, const hcen_findings *findings);

/* Writes one object, under `key` as in json.h. */
void hcen_findings_write_json(hcen_json *json, const char *key,
                              const hcen_findings *findings);

#endif
