/* Choosing a recording's file, so that no profile is lost and none stands in
 * for another. */
#ifndef HCEN_RECORD_CLAIM_H
#define HCEN_RECORD_CLAIM_H

#include "lib/record/file.h"
#include "lib/record/run.h"

/* Takes the file `wanted`, after moving an earlier run's profile aside, or else
 * a new one beside it. On success, `outcome->message` is empty or tells of a
 * name that the user would not expect. */
hcen_status hcen_claim(hcen_file *file, const char *wanted, const hcen_run *run,
                       hcen_error *outcome);

/* Takes a new file beside `wanted`, named for this process. */
hcen_status hcen_claim_beside(hcen_file *file, const char *wanted,
                              hcen_error *error);

/* For a run that will not be recorded: moves an earlier run's profile aside. */
void hcen_retire(const char *pattern, const hcen_run *run);

#endif
