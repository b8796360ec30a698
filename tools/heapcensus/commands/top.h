/* What `top` found, and its two ways of showing that. */
#ifndef HCEN_TOOL_TOP_H
#define HCEN_TOOL_TOP_H

#include "lib/query/ranking.h"

typedef struct top_view {
  const hcen_profile *profile;
  hcen_selection selection;
  hcen_snapshot snapshot;
  hcen_grouping grouping;
  hcen_ranking ranking;
  size_t shown; /* How many ranks. */
  bool whole_stacks;
  bool has_executable;
} top_view;

/* Whether it has samples of the lines that made what is alive. */
bool has_origins(const hcen_profile *profile);

/* Each returns the exit status. */
int print_top_text(const top_view *view);
int print_top_json(const top_view *view);

#endif
