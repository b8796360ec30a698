/* Asks the host what each new identity is. */
#ifndef HCEN_RECORD_PROVENANCE_H
#define HCEN_RECORD_PROVENANCE_H

#include "lib/record/recorder.h"

/* Defines every newcomer in the writer's dictionary. False without memory. */
bool hcen_describe_newcomers(hcen_recorder *recorder);

#endif
