/* What to tell the user of each runtime. */
#ifndef HCEN_FINDINGS_ADVICE_H
#define HCEN_FINDINGS_ADVICE_H

#include "lib/profile/profile.h"

/* Whether lib/ghc/meaning speaks for it. A profile that names no runtime may be
 * an export of one of GHC's. */
bool hcen_may_be_from_ghc(const hcen_profile *profile);

/* Sentences on a topic, in the runtime's own terms if it has any; or NULL.
 *
 * frames, imported-frames    how to get more frames
 * census, holders, imported-holders, addresses, lines, library-lines
 *                            how to get what the profile lacks
 * suspensions, suspension-chain, unattributed, and each cause of waste
 *                            what it is, and how to mend it
 * reserve                    how to shrink the collector's free space */
const char *hcen_advice_on(const hcen_profile *profile, const char *topic);

#endif
