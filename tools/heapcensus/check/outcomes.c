#include "tools/heapcensus/check/outcomes.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/heapcensus/cli/messages.h"

static bool is_same_text(const char *a, const char *b) {
  return a && b && strcmp(a, b) == 0;
}

static void doubt(outcome *judged, const char *lead, hcen_buffer *why) {
  if (!why->length || judged->answer == ANSWER_UNKNOWN) return;
  judged->answer = ANSWER_UNKNOWN;
  hcen_buffer_printf(&judged->reason, "%s%s", lead, hcen_buffer_text(why));
}

#define REFUSE(judged, ...)           \
  ((judged)->answer = ANSWER_UNKNOWN, \
   hcen_buffer_printf(&(judged)->reason, __VA_ARGS__))

/* The baseline's process of the same job, or else its first. */
static const process_readings *baseline_for(const process_readings *process,
                                            const process_list *baselines) {
  for (size_t i = 0; i < baselines->count; i++) {
    if (is_same_text(process->job, baselines->items[i].job)) {
      return &baselines->items[i];
    }
  }
  return baselines->count ? &baselines->items[0] : NULL;
}

/* Versions of one runtime may be compared, as before an upgrade. */
static bool is_other_runtime(const char *a, const char *b) {
  if (!a || !b) return false;
  size_t length = strcspn(a, " -0123456789");
  return length != strcspn(b, " -0123456789") || strncasecmp(a, b, length) != 0;
}

static void judge_baseline(outcome *judged, reading *earlier) {
  const process_readings *baseline = judged->baseline;
  if (is_other_runtime(baseline->runtime, judged->process->runtime)) {
    REFUSE(judged,
           "the baseline %s is from another runtime, %s, than this profile's "
           "%s; record it again",
           baseline->file, baseline->runtime, judged->process->runtime);
  }
  doubt(judged, "in the baseline, ", &earlier->blind_spot);
  judged->baseline_bytes = earlier->bytes;
}

static void warn_of_differences(const process_readings *process,
                                const process_readings *baseline) {
  const char *pairs[][2] = {{baseline->runtime, process->runtime},
                            {baseline->job, process->job}};
  if (is_other_runtime(baseline->runtime, process->runtime)) return;
  for (size_t i = 0; i < HCEN_COUNT_OF(pairs); i++) {
    if (!pairs[i][0] || !pairs[i][1] ||
        is_same_text(pairs[i][0], pairs[i][1])) {
      continue;
    }
    print_warning("the baseline is of %s, and %s of %s", pairs[i][0],
                  process->file, pairs[i][1]);
  }
}

bool is_known_suspect(const outcome *judged, const hcen_suspect *suspect) {
  const hcen_findings *known =
      judged->baseline ? judged->baseline->findings : NULL;
  for (size_t i = 0; known && i < known->suspect_count; i++) {
    if (is_same_text(known->suspects[i].subject.name, suspect->subject.name)) {
      return true;
    }
  }
  return false;
}

static bool has_new_leak(const outcome *judged) {
  const hcen_findings *findings = judged->process->findings;
  if (findings->verdict != HCEN_VERDICT_LEAK) return false;
  for (size_t i = 0; i < findings->suspect_count; i++) {
    if (!is_known_suspect(judged, &findings->suspects[i])) return true;
  }
  return findings->suspect_count == 0;
}

static void doubt_findings(outcome *judged) {
  const hcen_findings *findings = judged->process->findings;
  const char *advice = findings->advice ? findings->advice : "";
  if (findings->verdict == HCEN_VERDICT_TOO_FEW_FRAMES) {
    REFUSE(judged, "too few frames to tell. %s", advice);
  } else if (findings->verdict == HCEN_VERDICT_NO_LEAK && !findings->certain) {
    REFUSE(judged, "the profile cannot rule a leak out. %s", advice);
  } else if (findings->suspect_count == HCEN_MAX_SUSPECTS) {
    REFUSE(judged, "the known suspects may hide others; --ignore some of them");
  }
}

static void refuse_absent_name(outcome *judged, reading *taken) {
  static const char *const nouns[] = {[MEASURE_MODULE] = "module",
                                      [MEASURE_NAME] = "name",
                                      [MEASURE_HOLDER] = "holder"};
  const char *noun = nouns[judged->asked->measure];
  if (!taken->nearest.length) {
    REFUSE(judged, "the profile does not say which %s anything has", noun);
    return;
  }
  REFUSE(judged,
         "nothing in the heap has the %s '%s'; the nearest: %s. 'heapcensus "
         "top --by %s' lists them, and a limit of 0 asks that there be none",
         noun, judged->asked->name, hcen_buffer_text(&taken->nearest), noun);
}

/* A limit that was broken fails, however little else is known. */
static void judge_reading(outcome *judged, reading *taken, bool is_nowhere) {
  bool is_leak = judged->asked->measure == MEASURE_LEAK;
  if (is_leak ? has_new_leak(judged) : taken->bytes > judged->allowed_bytes) {
    judged->answer = ANSWER_FAILED;
    return;
  }
  doubt(judged, "", &taken->blind_spot);
  if (judged->answer != ANSWER_PASSED) return;
  if (is_leak) {
    doubt_findings(judged);
  } else if (is_nowhere &&
             (judged->asked->amount || judged->asked->is_growth)) {
    refuse_absent_name(judged, taken);
  } else if (taken->most_bytes > judged->allowed_bytes) {
    doubt(judged, "", &taken->doubt);
  }
}

static void judge_damage(outcome *judged) {
  bool in_baseline = judged->baseline && judged->baseline->is_damaged;
  if (judged->answer != ANSWER_PASSED ||
      !(in_baseline || judged->process->is_damaged)) {
    return;
  }
  judged->answer = ANSWER_DAMAGED;
  hcen_buffer_printf(&judged->reason,
                     "the %s is damaged, and what was skipped could not be "
                     "checked; record it again",
                     in_baseline ? "baseline" : "profile");
}

/* One process of a run need not have what another has. */
static bool is_nowhere(const process_list *processes, size_t place) {
  for (size_t i = 0; i < processes->count; i++) {
    if (!processes->items[i].readings[place].is_absent) return false;
  }
  return true;
}

static void judge_process(const limit_list *limits,
                          const process_list *processes,
                          const process_readings *process,
                          const process_readings *baseline, checklist *checks) {
  if (baseline) warn_of_differences(process, baseline);
  for (size_t i = 0; i < limits->count; i++) {
    const limit *asked = &limits->items[i];
    outcome *judged = &checks->outcomes[checks->count++];
    *judged = (outcome){
        .asked = asked, .process = process, .taken = &process->readings[i]};
    if (baseline && (asked->is_growth || asked->measure == MEASURE_LEAK)) {
      judged->baseline = baseline;
      judge_baseline(judged, &baseline->readings[i]);
    }
    judged->allowed_bytes = allowed_bytes(asked, judged->baseline_bytes);
    if (judged->answer == ANSWER_PASSED) {
      judge_reading(judged, &process->readings[i], is_nowhere(processes, i));
    }
    judge_damage(judged);
    if (judged->answer > checks->answer) checks->answer = judged->answer;
  }
  checks->frame_flags |= process->frame_flags;
}

bool judge(const limit_list *limits, const process_list *processes,
           const process_list *baselines, checklist *checks) {
  *checks = (checklist){
      .outcomes = calloc(limits->count * processes->count, sizeof(outcome)),
      .process_count = processes->count};
  for (size_t i = 0; checks->outcomes && i < processes->count; i++) {
    const process_readings *process = &processes->items[i];
    judge_process(limits, processes, process, baseline_for(process, baselines),
                  checks);
  }
  return checks->outcomes != NULL;
}

void free_checklist(checklist *checks) {
  for (size_t i = 0; i < checks->count; i++) {
    hcen_buffer_free(&checks->outcomes[i].reason);
  }
  free(checks->outcomes);
}
