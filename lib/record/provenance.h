/* Asks the host what each new identity is. */
#ifndef HCEN_RECORD_PROVENANCE_H
#define HCEN_RECORD_PROVENANCE_H

#include "lib/record/recorder.h"

struct hcen_provenance {
  hcen_fields fields;
};

/* Whether describing the newcomer would call the host. */
bool hcen_newcomer_needs_host(const hcen_newcomer *newcomer);

/* Replaces what `provenance` holds. */
hcen_lookup hcen_describe_newcomer(const hcen_newcomer *newcomer,
                                   hcen_provenance *provenance);

/* Defines every newcomer in the writer's dictionary. False without memory. */
bool hcen_describe_newcomers(hcen_recorder *recorder);

#endif
