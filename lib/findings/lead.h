/* A lead is what a suspect or a finding is about, before it has words: a holder
 * and some of the strands under it. */
#ifndef HCEN_FINDINGS_LEAD_H
#define HCEN_FINDINGS_LEAD_H

#include "lib/findings/judge.h"

typedef enum hcen_lead_measure {
  HCEN_BY_GAIN, /* Over the times of its shape. */
  HCEN_BY_FALL, /* From the peak to `shape.to_seconds`. */
  HCEN_BY_SIZE  /* At `shape.to_seconds`. */
} hcen_lead_measure;

typedef struct hcen_lead {
  const hcen_tree *tree;
  const hcen_branch *holder; /* The top of the tree if none is known. */
  hcen_branch **strands;
  size_t strand_count, strand_capacity;
  hcen_history history;
  hcen_shape shape;
  hcen_lead_measure measure;
  /* Its growth is a share of that of some bands, as traces were too few. */
  bool is_shared_out;
  const char *native_part; /* If not NULL, what leaks is outside the heap. */
} hcen_lead;

/* Zero it. A lead stays where it is until the list is freed. */
typedef struct hcen_leads {
  hcen_lead **all;
  size_t count, capacity;
} hcen_leads;

/* Each that returns false or NULL ran out of memory. */

hcen_lead *hcen_leads_add(hcen_leads *leads, const hcen_tree *tree,
                          const hcen_branch *holder);
void hcen_leads_remove(hcen_leads *leads, size_t place);
void hcen_leads_free(hcen_leads *leads);

bool hcen_lead_add_strand(hcen_lead *lead, hcen_branch *strand);

/* Adds all under its holder; if it is about growth, all that no suspect has. */
bool hcen_lead_add_all(hcen_lead *lead);

/* Adds a part that leaks to the lead's history and shape. */
void hcen_lead_add_growth(hcen_lead *lead, const hcen_history *history,
                          hcen_shape shape, double share);

/* How much of a track belongs to the lead, by its measure. */
double hcen_lead_gain(const hcen_lead *lead, const hcen_tracks *tracks,
                      size_t track);

/* The share of its strands' gain that objects of one role have. */
double hcen_lead_share(const hcen_lead *lead, hcen_role role);

/* The holder of which this one is a part, by the lead's gains: the outermost
 * whose objects multiply with it. */
const hcen_branch *hcen_outermost_holder(const hcen_lead *lead,
                                         const hcen_branch *holder);

#endif
