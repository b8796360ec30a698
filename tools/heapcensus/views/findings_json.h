/* The JSON of `leaks`, for commands that add keys of their own. */
#ifndef HCEN_TOOL_FINDINGS_JSON_H
#define HCEN_TOOL_FINDINGS_JSON_H

#include "lib/findings/findings.h"

/* Adds its members to the object that is open. */
void write_findings_members(hcen_json *json, const hcen_findings *findings);

#endif
