/* Turns the leads of a search into suspects, but for those set aside. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/findings/advice.h"
#include "lib/findings/holder_names.h"
#include "lib/findings/inquiry.h"
#include "lib/text/units.h"

static hcen_figure bytes_text(double bytes) {
  return hcen_format_bytes(hcen_whole_bytes(bytes));
}

static double last_value(const hcen_lead *lead, const hcen_tracks *tracks,
                         size_t track) {
  hcen_history history;
  hcen_track_history(tracks, track, &history);
  return hcen_history_value(&history, lead->shape.to_seconds);
}

static bool add_other_holder(hcen_suspect *suspect, const hcen_study *study,
                             const hcen_branch *other, double bytes) {
  hcen_lead measure = {.tree = study->lead->tree, .shape = study->lead->shape};
  other = hcen_outermost_holder(&measure, other);
  if (hcen_is_under(study->lead->holder, other) || !other->path) return true;
  const hcen_meanings *meanings = &study->evidence->meanings;
  hcen_buffer text = {0};
  hcen_append_holder_name(&text, meanings, other->path);
  if (!text.length) {
    hcen_buffer_append_text(
        &text, hcen_meaning_of(meanings, other->path->identity)->name);
  }
  char *name = hcen_take_text(&text);
  if (!name) return false;
  hcen_other_holder *all = suspect->other_holders;
  size_t at = 0;
  while (at < suspect->other_holder_count && strcmp(all[at].name, name) != 0)
    at++;
  if (at == suspect->other_holder_count && at < HCEN_MAX_OTHER_HOLDERS) {
    all[suspect->other_holder_count++].name = name;
  } else {
    free(name);
  }
  if (at < HCEN_MAX_OTHER_HOLDERS) all[at].bytes += hcen_whole_bytes(bytes);
  return true;
}

static bool measure_sharing(hcen_suspect *suspect, const hcen_study *study) {
  const hcen_lead *lead = study->lead;
  const hcen_sharing_tracks *shared = &study->evidence->shared;
  const hcen_branch *holder = lead->holder;
  double all = hcen_history_value(&lead->history, lead->shape.to_seconds);
  bool is_traced =
      lead->tree == &study->evidence->holders && !lead->native_part;
  double with_others = 0;
  if (is_traced) {
    with_others = fmin(all, last_value(lead, &shared->borrowed, holder->track) +
                                last_value(lead, &shared->lent, holder->track));
  }
  suspect->shared_bytes = hcen_whole_bytes(with_others);
  suspect->alone_bytes = hcen_whole_bytes(all - with_others);
  for (size_t i = 0; is_traced && i < shared->rows.count; i++) {
    const hcen_attached *row = &shared->rows.rows[i];
    bool borrows = hcen_is_under(row->holder, holder);
    if (borrows == hcen_is_under(row->owner, holder) ||
        hcen_is_alias(shared, row))
      continue;
    double bytes = last_value(lead, &shared->rows.values, i);
    if (bytes > all / 20 &&
        !add_other_holder(suspect, study, borrows ? row->owner : row->holder,
                          bytes)) {
      return false;
    }
  }
  return true;
}

static int by_address(const void *left, const void *right) {
  uintptr_t a = (uintptr_t) * (hcen_branch *const *)left;
  uintptr_t b = (uintptr_t) * (hcen_branch *const *)right;
  return (a > b) - (a < b);
}

static bool list_buckets(hcen_suspect *suspect, hcen_lead *lead) {
  const hcen_outline *outline = lead->tree->outline;
  suspect->series = outline->series;
  suspect->buckets =
      (const hcen_bucket **)calloc(outline->bucket_count + 1, sizeof(void *));
  if (!suspect->buckets || !lead->strand_count) return suspect->buckets != NULL;
  qsort((void *)lead->strands, lead->strand_count, sizeof(void *), by_address);
  for (size_t i = 0; i < outline->bucket_count; i++) {
    if (bsearch((void *)&lead->tree->strand_of[i], (void *)lead->strands,
                lead->strand_count, sizeof(void *), by_address)) {
      suspect->buckets[suspect->bucket_count++] =
          hcen_catalog_bucket_at(outline->series, i);
    }
  }
  return true;
}

static void append_threads(hcen_buffer *out, const hcen_study *study) {
  const hcen_attachment *threads = &study->evidence->threads;
  const hcen_identity *state = NULL;
  double all = 0, most = 0;
  for (size_t i = 0; i < threads->count; i++) {
    const hcen_bucket *bucket = threads->rows[i].bucket;
    if (!hcen_is_about_thread(study, bucket)) continue;
    double count = last_value(study->lead, &threads->values, i);
    all += count;
    if (count <= most) continue;
    most = count;
    state = hcen_key_identity(threads->outline->series, bucket, 1);
  }
  hcen_buffer_append_text(out, " Threads are started and do not end");
  if (all == 0) {
    hcen_buffer_append_text(out, ", or their ids are kept.");
    return;
  }
  hcen_buffer_printf(out, ": there are %s",
                     hcen_format_count(hcen_whole_bytes(all)).text);
  if (state) {
    hcen_buffer_printf(
        out, ", and %s are %s",
        most == all ? "all" : hcen_format_count(hcen_whole_bytes(most)).text,
        hcen_identity_name(state));
    const char *cell = hcen_identity_field(state, "label");
    if (cell) hcen_buffer_printf(out, " (`%s`)", cell);
    if (hcen_is_located(state)) hcen_buffer_append_text(out, " at ");
    if (hcen_is_located(state)) hcen_append_location(out, state);
  }
  hcen_buffer_append_text(out, ".");
}

static void append_explanation(hcen_buffer *out, const hcen_study *study) {
  static const char *const topics[] = {
      [HCEN_SOME_SUSPENSIONS] = "suspensions",
      [HCEN_SUSPENSION_CHAIN] = "suspension-chain",
      [HCEN_UNATTRIBUTED] = "unattributed"};
  const hcen_lead *lead = study->lead;
  if (lead->native_part && study->gainer_count) {
    hcen_buffer_printf(out,
                       " This is %s, which grows in step with the objects here "
                       "that own such memory.",
                       lead->native_part);
  } else if (lead->native_part) {
    if (hcen_tree_samples(lead->tree)) {
      hcen_buffer_append_text(out,
                              " The heap is not the cause: nothing in it that "
                              "owns native memory grows in step.");
    }
    hcen_buffer_append_text(out,
                            " Run the program under heaptrack to find the "
                            "native code that allocates it.");
  } else if (study->pattern == HCEN_PILED_THREADS) {
    append_threads(out, study);
  } else if (study->pattern == HCEN_DEEP_STACK) {
    hcen_buffer_append_text(
        out,
        " A stack keeps getting deeper: a loop calls itself "
        "and still has work to do when the call returns.");
  } else if (topics[study->pattern]) {
    hcen_buffer_printf(
        out, " %s",
        hcen_advice_on(study->evidence->profile, topics[study->pattern]));
  }
}

static char *summarise(const hcen_suspect *suspect, const hcen_study *study) {
  const hcen_shape *shape = &suspect->shape;
  hcen_buffer text = {0};
  hcen_buffer_printf(
      &text, "%s by %s a second: %s between %.1f s and %.1f s.",
      shape->kind == HCEN_SHAPE_RISING_FLOOR
          ? "It is freed again and again, but what stays behind grows"
          : "It grows",
      bytes_text(shape->bytes_per_second).text,
      bytes_text(shape->rise_bytes).text, shape->from_seconds,
      shape->to_seconds);
  if (suspect->other_holder_count) {
    hcen_buffer_printf(&text,
                       " It alone keeps %s, and it shares %s with `%s`%s.",
                       hcen_format_bytes(suspect->alone_bytes).text,
                       hcen_format_bytes(suspect->shared_bytes).text,
                       suspect->other_holders[0].name,
                       suspect->other_holder_count > 1 ? " and others" : "");
  }
  append_explanation(&text, study);
  return hcen_take_text(&text);
}

static bool add_suspect(hcen_inquiry *inquiry, hcen_lead *lead,
                        const hcen_study *study) {
  hcen_findings *findings = inquiry->findings;
  if (findings->suspect_count == HCEN_MAX_SUSPECTS) return true;
  if (findings->suspect_count == 0) inquiry->first_pattern = study->pattern;
  hcen_suspect *suspect = &findings->suspects[findings->suspect_count++];
  suspect->memory = lead->native_part ? HCEN_MEMORY_NATIVE : HCEN_MEMORY_HEAP;
  suspect->shape = lead->shape;
  suspect->history = lead->history;
  suspect->thunk_chain = study->pattern == HCEN_SUSPENSION_CHAIN;
  return hcen_describe_subject(&suspect->subject, study, &inquiry->sources) &&
         measure_sharing(suspect, study) && list_buckets(suspect, lead) &&
         (suspect->subject.summary = summarise(suspect, study));
}

static bool is_ignored(const hcen_inquiry *inquiry, const hcen_lead *lead,
                       const char *name) {
  for (size_t i = 0; i < inquiry->request->ignored_count; i++) {
    const char *ignored = inquiry->request->ignored[i];
    if (strcmp(ignored, name) == 0 ||
        hcen_chain_has_name(&inquiry->evidence.meanings, lead->holder->path,
                            ignored)) {
      return true;
    }
  }
  return false;
}

static bool consider(hcen_inquiry *inquiry, hcen_lead *lead) {
  hcen_study study;
  hcen_buffer text = {0};
  if (!hcen_study_lead(&study, &inquiry->evidence, lead)) return false;
  hcen_append_subject_name(&text, &study);
  char *name = hcen_take_text(&text);
  bool done = name != NULL;
  bool leaks = hcen_shape_leaks(lead->shape.kind);
  /* Bytes of no object that grow beside a named leak are mostly a part of it,
   * such as the spare room of its tables. */
  bool is_overhead =
      study.pattern == HCEN_UNATTRIBUTED &&
      inquiry->findings->suspect_count + inquiry->findings->ignored_count > 0;
  if (!done || is_overhead) {
    /* Nothing to add. */
  } else if (is_ignored(inquiry, lead, name)) {
    inquiry->findings->ignored_count += leaks;
  } else if (leaks) {
    done = add_suspect(inquiry, lead, &study);
  } else if (!inquiry->doubted_name) {
    inquiry->doubted_name = name;
    inquiry->doubted = lead->shape;
    name = NULL;
  }
  free(name);
  hcen_study_free(&study);
  return done;
}

/* What a library or the runtime holds is seldom what the user can mend. */
static double weight_of(const hcen_lead *lead) {
  const hcen_path_node *link = lead->holder->path;
  bool is_users = !link;
  for (; link; link = link->parent)
    is_users |= hcen_may_be_users(link->identity);
  return lead->shape.rise_bytes / (is_users ? 1 : 2);
}

static int worst_first(const void *left, const void *right) {
  const hcen_lead *a = *(hcen_lead *const *)left;
  const hcen_lead *b = *(hcen_lead *const *)right;
  if (weight_of(a) != weight_of(b)) return weight_of(a) < weight_of(b) ? 1 : -1;
  return a->holder->key.link < b->holder->key.link ? -1 : 1;
}

/* A container that was filled and emptied has only kept its room. */
static bool is_only_waste(const hcen_evidence *evidence,
                          const hcen_lead *lead) {
  if (lead->holder->shape.kind != HCEN_SHAPE_SPIKE) return false;
  double wasted = 0;
  for (size_t i = 0; i < evidence->waste.count; i++) {
    const hcen_attached *row = &evidence->waste.rows[i];
    if (hcen_is_under(row->holder, lead->holder)) wasted += row->peak;
  }
  return wasted >= lead->shape.rise_bytes / 2;
}

static bool consider_all(hcen_inquiry *inquiry, hcen_leads *leads) {
  const hcen_judge *judge = &inquiry->search.judge;
  for (size_t i = leads->count; i-- > 0;) {
    if (!hcen_matters(judge, &leads->all[i]->shape) ||
        is_only_waste(&inquiry->evidence, leads->all[i])) {
      hcen_leads_remove(leads, i);
    }
  }
  if (!leads->count) return true;
  qsort((void *)leads->all, leads->count, sizeof(void *), worst_first);
  for (size_t i = 0; i < leads->count; i++) {
    hcen_lead *lead = leads->all[i];
    if (!consider(inquiry, lead)) return false;
  }
  return true;
}

bool hcen_list_suspects(hcen_inquiry *inquiry) {
  return consider_all(inquiry, &inquiry->search.leaks) &&
         consider_all(inquiry, &inquiry->search.doubts);
}
