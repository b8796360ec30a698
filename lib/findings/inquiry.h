/* The steps from a search to findings. Each returns false if memory ran out,
 * and leaves what hcen_findings_free frees. */
#ifndef HCEN_FINDINGS_INQUIRY_H
#define HCEN_FINDINGS_INQUIRY_H

#include "lib/findings/search.h"
#include "lib/findings/subject.h"

typedef struct hcen_inquiry {
  const hcen_request *request;
  hcen_evidence evidence;
  hcen_search search;
  hcen_source_files sources;
  hcen_findings *findings;
  hcen_pattern first_pattern; /* Of the first suspect. */
  /* What may leak though it is no suspect; the name is NULL if nothing may. */
  char *doubted_name;
  hcen_shape doubted;
} hcen_inquiry;

/* In this order. */
bool hcen_list_suspects(hcen_inquiry *inquiry);
bool hcen_list_growers(hcen_inquiry *inquiry);
bool hcen_find_peak(hcen_inquiry *inquiry);
bool hcen_find_waste(hcen_inquiry *inquiry);
bool hcen_find_limit(hcen_inquiry *inquiry);
bool hcen_give_verdict(hcen_inquiry *inquiry);

/* There is room for a peak and a limit, and waste stops short of the last. */
hcen_finding *hcen_add_finding(hcen_findings *findings, hcen_finding_kind kind,
                               double bytes, double seconds);

#endif
