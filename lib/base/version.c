#include "heapcensus/common.h"

const char *hcen_version(void) { return HCEN_VERSION; }
