/* What GHC's closures are to an analysis, for the profiles that do not say, and
 * what to tell a Haskell programmer. */
#ifndef HCEN_GHC_MEANING_H
#define HCEN_GHC_MEANING_H

#include "heapcensus/ghc_names.h"
#include "heapcensus/read.h"
#include "lib/base/buffer.h"

/* Appends a name for a sentence: "Data.Map.Internal.Bin" without its package,
 * "list cell (:)", "Main.loop thunk". An object's clean and dirty forms get the
 * same one. */
void hcen_ghc_append_plain_name(hcen_buffer *out, const char *name,
                                bool is_thunk);

/* By the topics of lib/findings/advice.h. The last has no key. */
extern const hcen_field hcen_ghc_advice[];

/* For a profile with no source lines. `runtime` is such as "GHC 9.0.2". */
const char *hcen_ghc_advice_on_lines(const char *runtime, const char *format);

#endif
