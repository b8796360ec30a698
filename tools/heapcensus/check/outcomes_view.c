/* The outcome of heapcensus check, in text and in JSON. */
#include <stdio.h>

#include "lib/profile/provenance_json.h"
#include "lib/text/units.h"
#include "tools/heapcensus/check/outcomes.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/views/advice.h"

static bool is_answered(const outcome *judged) {
  return judged->answer == ANSWER_PASSED || judged->answer == ANSWER_FAILED;
}

static void print_answer(const outcome *judged) {
  bool passed = judged->answer == ANSWER_PASSED;
  if (is_answered(judged)) {
    hcen_print(stdout, passed ? HCEN_GREEN : HCEN_RED, "%-6s",
               passed ? "ok" : "FAIL");
  } else {
    hcen_print(stdout, HCEN_YELLOW, "%-6s", "?");
  }
}

static void print_budget(const outcome *judged) {
  static const char *const subjects[] = {[MEASURE_HEAP] = "heap",
                                         [MEASURE_MODULE] = "module ",
                                         [MEASURE_NAME] = "name ",
                                         [MEASURE_HOLDER] = "holder ",
                                         [MEASURE_RESIDENT] = "resident size",
                                         [MEASURE_WASTE] = "waste",
                                         [MEASURE_ALLOCATED] = "allocation"};
  const limit *asked = judged->asked;
  const reading *taken = judged->taken;
  hcen_print(stdout, HCEN_PLAIN, "%s%s", subjects[asked->measure],
             asked->name ? asked->name : "");
  if (!is_answered(judged) && (!taken->is_measured || taken->is_absent)) {
    puts(" was not seen");
    return;
  }
  printf(asked->measure == MEASURE_ALLOCATED ? " comes to %s" : " peaks at %s",
         hcen_format_bytes(taken->bytes).text);
  if (taken->time_ns) printf(" (at %s)", hcen_format_time(taken->time_ns).text);
  if (!is_answered(judged)) {
    puts(" in what was seen");
    return;
  }
  if (asked->is_growth) {
    printf(
        ", %s from the baseline",
        hcen_format_change(judged->baseline_bytes, taken->bytes, "bytes").text);
  }
  if (taken->bytes > judged->allowed_bytes) {
    printf(", %s over",
           hcen_format_bytes(taken->bytes - judged->allowed_bytes).text);
  } else {
    fputs(", within", stdout);
  }
  printf(" the limit of %s\n", hcen_format_bytes(judged->allowed_bytes).text);
}

static void print_findings(const outcome *judged) {
  const hcen_findings *findings = judged->process->findings;
  hcen_print(stdout, HCEN_PLAIN, "%s\n", findings->summary);
  for (size_t i = 0; i < findings->suspect_count; i++) {
    const hcen_suspect *suspect = &findings->suspects[i];
    bool is_known = is_known_suspect(judged, suspect);
    hcen_print(stdout, is_known ? HCEN_DIM : HCEN_PLAIN, "      %s%s. %s\n",
               suspect->subject.name, is_known ? ", as in the baseline" : "",
               suspect->subject.summary);
  }
  if (judged->answer == ANSWER_FAILED) {
    hcen_print(stdout, HCEN_PLAIN, "      'heapcensus leaks %s' says more.\n",
               judged->process->file);
  }
}

static void print_process(const process_readings *process, bool is_first) {
  if (!is_first) putchar('\n');
  hcen_print(stdout, HCEN_BOLD, "%s", process->file);
  if (process->job) hcen_print(stdout, HCEN_PLAIN, " (%s)", process->job);
  putchar('\n');
}

int print_checks_text(const checklist *checks) {
  for (size_t i = 0; i < checks->count; i++) {
    const outcome *judged = &checks->outcomes[i];
    if (checks->process_count > 1 &&
        (i == 0 || judged->process != judged[-1].process)) {
      print_process(judged->process, i == 0);
    }
    print_answer(judged);
    if (judged->asked->measure == MEASURE_LEAK) {
      print_findings(judged);
    } else {
      print_budget(judged);
    }
  }
  print_inexactness(checks->frame_flags);
  return STATUS_DONE;
}

static void write_budget(hcen_json *json, const outcome *judged) {
  const limit *asked = judged->asked;
  if (asked->name) hcen_json_string(json, "name", asked->name);
  hcen_json_uint(json, "bytes", judged->taken->bytes);
  hcen_json_seconds(json, "time", judged->taken->time_ns);
  hcen_json_uint(json, "limit", judged->allowed_bytes);
  if (asked->is_growth)
    hcen_json_uint(json, "baseline", judged->baseline_bytes);
}

static void write_findings(hcen_json *json, const outcome *judged) {
  const hcen_findings *findings = judged->process->findings;
  hcen_json_string(json, "verdict", hcen_verdict_word(findings->verdict));
  hcen_json_bool(json, "certain", findings->certain);
  hcen_json_begin_array(json, "suspects");
  for (size_t i = 0; i < findings->suspect_count; i++) {
    const hcen_suspect *suspect = &findings->suspects[i];
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "name", suspect->subject.name);
    hcen_json_string(json, "summary", suspect->subject.summary);
    hcen_json_string(json, "memory",
                     suspect->memory == HCEN_MEMORY_NATIVE ? "native" : "heap");
    if (judged->baseline) {
      hcen_json_bool(json, "in_baseline", is_known_suspect(judged, suspect));
    }
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

int print_checks_json(const checklist *checks) {
  hcen_json json = begin_json();
  hcen_json_bool(&json, "passed", checks->answer == ANSWER_PASSED);
  hcen_json_flags(&json, checks->frame_flags);
  hcen_json_begin_array(&json, "checks");
  for (size_t i = 0; i < checks->count; i++) {
    outcome *judged = &checks->outcomes[i];
    hcen_json_begin_object(&json, NULL);
    hcen_json_string(&json, "check", judged->asked->flag);
    hcen_json_bool(&json, "passed", judged->answer == ANSWER_PASSED);
    if (!is_answered(judged)) {
      hcen_json_string(&json, "unanswered", hcen_buffer_text(&judged->reason));
    }
    if (checks->process_count > 1) {
      hcen_json_string(&json, "file", judged->process->file);
    }
    if (judged->asked->measure == MEASURE_LEAK) {
      write_findings(&json, judged);
    } else {
      write_budget(&json, judged);
    }
    hcen_json_end_object(&json);
  }
  hcen_json_end_array(&json);
  return finish_json(&json);
}
