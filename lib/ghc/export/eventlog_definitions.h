/* What an exported eventlog says before its samples: facts about the run, info
 * tables and cost centres. */
#ifndef HCEN_GHC_EXPORT_EVENTLOG_DEFINITIONS_H
#define HCEN_GHC_EXPORT_EVENTLOG_DEFINITIONS_H

#include "lib/ghc/export/eventlog_writer.h"
#include "lib/profile/profile.h"

/* The runtime, the job and the date. */
void hcen_log_define_run(hcen_log_writer *writer, const hcen_profile *profile);

void hcen_log_define_heap_profile(hcen_log_writer *writer,
                                  const hcen_profile *profile,
                                  hcen_breakdown breakdown);

/* Writes nothing if nothing is known of the identity. */
void hcen_log_define_table(hcen_log_writer *writer,
                           const hcen_identity *identity, uint64_t address);

void hcen_log_define_cost_centre(hcen_log_writer *writer,
                                 const hcen_identity *identity,
                                 uint32_t number);

#endif
