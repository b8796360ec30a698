/* What grew most, whatever the verdict. Two frames will do. */
#include <stdlib.h>

#include "lib/findings/holder_names.h"
#include "lib/findings/inquiry.h"

typedef struct ranking {
  hcen_lead measure; /* Its shape has the two times. */
  struct ranked {
    hcen_branch *branch;
    double first, last;
  } all[HCEN_MAX_GROWERS + 1];
  size_t count;
} ranking;

static struct ranked measure(const ranking *ranks, hcen_branch *branch) {
  hcen_history history;
  hcen_track_history(&ranks->measure.tree->bytes, branch->track, &history);
  return (struct ranked){
      branch, history.samples[0].bytes,
      hcen_history_value(&history, ranks->measure.shape.to_seconds)};
}

static double gain_of(struct ranked entry) { return entry.last - entry.first; }

static void offer(ranking *ranks, struct ranked entry) {
  if (gain_of(entry) < 1) return;
  size_t at = ranks->count;
  for (; at > 0 && gain_of(ranks->all[at - 1]) < gain_of(entry); at--) {
    ranks->all[at] = ranks->all[at - 1];
  }
  ranks->all[at] = entry;
  if (ranks->count < HCEN_MAX_GROWERS) ranks->count++;
}

/* Each holder is offered without those below it that stand alone. */
static void rank_holder(ranking *ranks, hcen_branch *holder) {
  struct ranked rest = measure(ranks, holder);
  for (hcen_branch *at = holder->child; at; at = at->sibling) {
    if (at->bucket || at->track == HCEN_NO_TRACK ||
        hcen_outermost_holder(&ranks->measure, at) != at) {
      continue;
    }
    struct ranked part = measure(ranks, at);
    rest.first -= part.first;
    rest.last -= part.last;
    rank_holder(ranks, at);
  }
  if (holder->depth > 0) offer(ranks, rest);
}

static char *name_of(const hcen_inquiry *inquiry, const ranking *ranks,
                     hcen_branch *branch) {
  hcen_lead lead = ranks->measure;
  lead.holder = branch->bucket ? branch->key.parent : branch;
  hcen_study study = {0};
  hcen_buffer name = {0};
  bool listed = true;
  for (hcen_branch *at = branch; at && listed;
       at = hcen_next_under(at, branch)) {
    if (at->bucket) listed = hcen_lead_add_strand(&lead, at);
  }
  name.failed = !listed || !hcen_study_lead(&study, &inquiry->evidence, &lead);
  if (!name.failed) hcen_append_subject_name(&name, &study);
  hcen_study_free(&study);
  free((void *)lead.strands);
  return hcen_take_text(&name);
}

bool hcen_list_growers(hcen_inquiry *inquiry) {
  const hcen_evidence *evidence = &inquiry->evidence;
  const hcen_tree *tree = hcen_tree_samples(&evidence->holders) > 1
                              ? &evidence->holders
                              : &evidence->heap;
  hcen_history all;
  hcen_track_history(&tree->bytes, 0, &all);
  size_t before_exit = hcen_count_before_exit(&all);
  if (inquiry->search.leaks.count || all.count - before_exit <= 2)
    all.count = before_exit;
  ranking ranks = {
      .measure = {.tree = tree,
                  .shape = {.from_seconds = all.samples[0].seconds,
                            .to_seconds = hcen_history_last(&all).seconds}}};
  rank_holder(&ranks, tree->top);
  for (hcen_branch *at = tree->top->child; at; at = at->sibling) {
    if (at->bucket) offer(&ranks, measure(&ranks, at));
  }
  hcen_findings *findings = inquiry->findings;
  for (size_t i = 0; i < ranks.count; i++) {
    hcen_history history;
    hcen_track_history(&tree->bytes, ranks.all[i].branch->track, &history);
    findings->growers[findings->grower_count++] = (hcen_grower){
        .name = name_of(inquiry, &ranks, ranks.all[i].branch),
        .first_bytes = hcen_whole_bytes(ranks.all[i].first),
        .last_bytes = hcen_whole_bytes(ranks.all[i].last),
        .shape = hcen_judge_history(&inquiry->search.judge, &history).kind};
    if (!findings->growers[i].name) return false;
  }
  return true;
}
