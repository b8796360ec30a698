/* What an address in a sampled stack stands for. */
#ifndef HCEN_GHC_CODE_NAMES_H
#define HCEN_GHC_CODE_NAMES_H

#include "heapcensus/sampler.h"

/* The sampler's `describe`, for the addresses of stack.h. */
void hcen_ghc_name_code(void *context, uint64_t address, hcen_call_site *out);

#endif
