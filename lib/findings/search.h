/* The search for what leaks. docs/reference/leaks.md gives the method. */
#ifndef HCEN_FINDINGS_SEARCH_H
#define HCEN_FINDINGS_SEARCH_H

#include "lib/findings/lead.h"

typedef struct hcen_search {
  hcen_evidence *evidence;
  hcen_judge judge;
  hcen_leads leaks;
  hcen_leads doubts; /* What may leak, and is not called a leak. */
} hcen_search;

/* The steps, in order. Each returns false without memory. */
bool hcen_search_holders(hcen_search *search);
bool hcen_search_bands(hcen_search *search);
void hcen_doubt_trades(hcen_search *search);
bool hcen_search_native(hcen_search *search);

/* Whether a strand leaks, and does not only gain what others beside it lose, as
 * when updates move a map's nodes from one site to another. */
bool hcen_strand_leaks(const hcen_search *search, const hcen_tree *tree,
                       const hcen_branch *strand);

/* Whether a strand has the teeth of a holder whose floor does not rise. Its own
 * floor then rises only by the room that the container has taken. */
bool hcen_is_cleared_by_holder(const hcen_branch *strand);

/* Whether a shape that does not leak is in enough doubt to say so. */
bool hcen_is_doubtful(const hcen_search *search, const hcen_shape *shape);

/* The last lead is one of bands. Replaces it with the holders that gained, or
 * drops it if they are suspects already or were built once. */
bool hcen_attribute(const hcen_evidence *evidence, hcen_leads *leads);

/* Such a holder has the bands' slope. This gives it its own level. */
void hcen_set_traced_level(hcen_lead *lead);

/* Gathers the leads that have one history into one, the largest first. Those
 * before `first` stay as they are. */
bool hcen_join_alike(hcen_search *search, size_t first);

#endif
