/* From a lead to what a person can read. Each call that returns false ran out
 * of memory, and leaves what hcen_subject_free frees. */
#ifndef HCEN_FINDINGS_SUBJECT_H
#define HCEN_FINDINGS_SUBJECT_H

#include "lib/findings/findings.h"
#include "lib/findings/lead.h"
#include "lib/findings/source_files.h"

typedef enum hcen_pattern {
  HCEN_PLAIN_GROWTH,
  HCEN_SOME_SUSPENSIONS,
  HCEN_SUSPENSION_CHAIN,
  HCEN_PILED_THREADS,
  HCEN_DEEP_STACK,
  HCEN_UNATTRIBUTED
} hcen_pattern;

typedef struct hcen_gainer {
  const hcen_branch *strand;
  double bytes;
} hcen_gainer;

/* A lead, and what the words about it need. */
typedef struct hcen_study {
  const hcen_evidence *evidence;
  const hcen_lead *lead;
  hcen_gainer *gainers; /* The largest first. */
  size_t gainer_count;
  const hcen_path_node *chain; /* Of the largest. */
  hcen_pattern pattern;
  const hcen_identity *culprit; /* A line to blame before others, or NULL. */
} hcen_study;

bool hcen_study_lead(hcen_study *study, const hcen_evidence *evidence,
                     const hcen_lead *lead);
void hcen_study_free(hcen_study *study);

/* The thread that is the lead's holder, or NULL. */
const hcen_identity *hcen_thread_of(const hcen_study *study);

/* Whether a bucket of the series "threads" counts that thread. */
bool hcen_is_about_thread(const hcen_study *study, const hcen_bucket *bucket);

void hcen_append_subject_name(hcen_buffer *out, const hcen_study *study);

/* Fills all but the summary. */
bool hcen_describe_subject(hcen_subject *subject, const hcen_study *study,
                           hcen_source_files *sources);

/* A part of the above. */
bool hcen_find_sites(hcen_subject *subject, const hcen_study *study,
                     hcen_source_files *sources);

/* The line to blame, or NULL. */
const hcen_site *hcen_guilty_site(const hcen_subject *subject);

/* Appends "; Main.hs:12 puts the data there", if a line is to blame. */
void hcen_append_blame(hcen_buffer *out, const hcen_subject *subject);

void hcen_subject_free(hcen_subject *subject);

#endif
