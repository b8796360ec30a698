#include "adapters/ghc/attach/settings.h"

#include <signal.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const int SIGNALS[] = {SIGUSR1, SIGUSR2, SIGHUP};
static const char SIGNAL_NAMES[] = "USR1|USR2|HUP|SIGUSR1|SIGUSR2|SIGHUP";
static const uint64_t NO_SIGNAL = UINT64_MAX;

bool hcen_ghc_read_settings(hcen_ghc_settings *settings) {
  *settings = (hcen_ghc_settings){.common.size = sizeof settings->common};
  uint64_t thunks_only = 0;
  uint64_t signal = NO_SIGNAL;
  const hcen_option own[] = {
      {"closures", HCEN_OPTION_CHOICE, "all|thunks", &thunks_only},
      {"signal", HCEN_OPTION_CHOICE, SIGNAL_NAMES, &signal},
      {"threads", HCEN_OPTION_COUNT, NULL, &settings->walk.threads}};
  if (!hcen_options_from_env(&settings->common, own, COUNT_OF(own))) {
    return false;
  }
  settings->walk.thunks_only = thunks_only;
  if (signal != NO_SIGNAL) {
    settings->signal = SIGNALS[signal % COUNT_OF(SIGNALS)];
  }
  return true;
}
