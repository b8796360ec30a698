/* What the user asked for in HEAPCENSUS. */
#ifndef HCEN_GHC_SETTINGS_H
#define HCEN_GHC_SETTINGS_H

#include "adapters/ghc/census/walk.h"
#include "heapcensus/record.h"

typedef struct hcen_ghc_settings {
  hcen_options common;
  hcen_ghc_walk_options walk;
  int signal; /* 0 for none. */
} hcen_ghc_settings;

/* Returns whether to record. */
bool hcen_ghc_read_settings(hcen_ghc_settings *settings);

#endif
