/* Gives identities and paths the numbers that they have in the file. */
#ifndef HCEN_RECORD_NAMES_H
#define HCEN_RECORD_NAMES_H

#include "lib/record/recorder.h"

void hcen_names_init(hcen_recorder *recorder);
void hcen_names_free(hcen_recorder *recorder);

/* HCEN_REF_OVERFLOW if there is no room for a new identity. */
uint32_t hcen_identity_number(hcen_domain *domain, uint64_t value);

/* The same for a path, whose parent is not the overflow bucket. */
uint32_t hcen_child_path(hcen_recorder *recorder, uint32_t parent,
                         uint32_t identity);

/* Whether hcen_path_extend could have returned this key. */
bool hcen_is_path_key(const hcen_recorder *recorder, uint64_t key);

#endif
