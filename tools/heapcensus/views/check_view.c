/* The outcome of heapcensus check, in text and in JSON. */
#include <stdio.h>

#include "lib/profile/provenance_json.h"
#include "lib/text/units.h"
#include "tools/heapcensus/commands/check.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/views/advice.h"

static bool holds(const checklist *checks, size_t i) {
  return checks->peaks[i].bytes <= checks->budgets[i].limit;
}

static bool has_verdict(const checklist *checks, hcen_verdict verdict) {
  return checks->findings && checks->findings->verdict == verdict;
}

bool any_failed(const checklist *checks) {
  for (size_t i = 0; i < checks->count; i++) {
    if (!holds(checks, i)) return true;
  }
  return has_verdict(checks, HCEN_VERDICT_LEAK);
}

bool all_passed(const checklist *checks) {
  return !any_failed(checks) &&
         !has_verdict(checks, HCEN_VERDICT_TOO_FEW_FRAMES);
}

static void print_outcome(bool passed) {
  hcen_print(stdout, passed ? HCEN_GREEN : HCEN_RED, "%-6s",
             passed ? "ok" : "FAIL");
}

static void print_budget(const budget *limit, const hcen_peak *peak) {
  if (peak->label) {
    hcen_print(stdout, HCEN_PLAIN, "%s %s", hcen_group_key_name(peak->key),
               peak->label);
  } else {
    fputs("heap", stdout);
  }
  printf(" peaks at %s", hcen_format_bytes(peak->bytes).text);
  if (peak->bytes) printf(" (at %s)", hcen_format_time(peak->time_ns).text);
  if (limit->is_growth) {
    printf(", %s from the baseline",
           hcen_format_change(limit->baseline, peak->bytes, "bytes").text);
  }
  if (peak->bytes > limit->limit) {
    printf(", %s over", hcen_format_bytes(peak->bytes - limit->limit).text);
  } else {
    fputs(", within", stdout);
  }
  printf(" the limit of %s\n", hcen_format_bytes(limit->limit).text);
}

static void print_findings(const hcen_findings *findings) {
  bool undecided = findings->verdict == HCEN_VERDICT_TOO_FEW_FRAMES;
  if (undecided) {
    hcen_print(stdout, HCEN_YELLOW, "%-6s", "?");
  } else {
    print_outcome(findings->verdict == HCEN_VERDICT_NO_LEAK);
  }
  hcen_print(stdout, HCEN_PLAIN, "%s\n", findings->summary);
  if (findings->verdict == HCEN_VERDICT_LEAK && findings->suspect_count) {
    hcen_print(stdout, HCEN_PLAIN, "      %s. %s\n",
               findings->suspects[0].subject.name,
               findings->suspects[0].subject.summary);
    puts("      'heapcensus leaks' says more.");
  }
  if (undecided && findings->advice) {
    hcen_print(stdout, HCEN_PLAIN, "      %s\n", findings->advice);
  }
}

int print_checks_text(const checklist *checks) {
  for (size_t i = 0; i < checks->count; i++) {
    print_outcome(holds(checks, i));
    print_budget(&checks->budgets[i], &checks->peaks[i]);
  }
  if (checks->findings) print_findings(checks->findings);
  print_inexactness(checks->frame_flags);
  return STATUS_DONE;
}

static void begin_check(hcen_json *json, const char *name, bool passed) {
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "check", name);
  hcen_json_bool(json, "passed", passed);
}

static void write_budget(hcen_json *json, const checklist *checks, size_t i) {
  const budget *limit = &checks->budgets[i];
  const hcen_peak *peak = &checks->peaks[i];
  begin_check(json, limit->flag, holds(checks, i));
  if (peak->label) hcen_json_string(json, "name", peak->label);
  hcen_json_uint(json, "bytes", peak->bytes);
  hcen_json_seconds(json, "time", peak->time_ns);
  hcen_json_uint(json, "limit", limit->limit);
  if (limit->is_growth) hcen_json_uint(json, "baseline", limit->baseline);
  hcen_json_end_object(json);
}

int print_checks_json(const checklist *checks) {
  hcen_json json = begin_json();
  hcen_json_bool(&json, "passed", all_passed(checks));
  hcen_json_flags(&json, checks->frame_flags);
  hcen_json_begin_array(&json, "checks");
  for (size_t i = 0; i < checks->count; i++) write_budget(&json, checks, i);
  if (checks->findings) {
    begin_check(&json, "no-leak", has_verdict(checks, HCEN_VERDICT_NO_LEAK));
    hcen_json_string(&json, "verdict",
                     hcen_verdict_word(checks->findings->verdict));
    hcen_json_end_object(&json);
  }
  hcen_json_end_array(&json);
  return finish_json(&json);
}
