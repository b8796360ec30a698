#include "adapters/ghc/sampling/offsets.h"

#include <DerivedConstants.h>

const struct hcen_ghc_offsets hcen_ghc_offsets = {
    OFFSET_Capability_r, OFFSET_Capability_no - OFFSET_Capability_r,
    OFFSET_Capability_interrupt - OFFSET_Capability_r,
    OFFSET_Capability_total_allocated - OFFSET_Capability_r};
