/* heapcensus check: budgets for CI. */
#include "tools/heapcensus/commands/check.h"

#include <stdlib.h>
#include <string.h>

#include "lib/profile/snapshot.h"
#include "lib/text/units.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/profiles.h"

enum { MILLION = 1000000 };

static int read_size(const invocation *call, const given_flag *given,
                     const char *text, uint64_t *bytes) {
  if (text && hcen_parse_bytes(text, bytes)) return STATUS_DONE;
  return fail_usage(
      call->command,
      "--%s takes %s, not '%s'; a size is like 4096, 512K or 1.5G",
      given->flag->name, given->flag->value, given->text);
}

/* A name may hold an equals sign, and a size cannot. */
static int read_part(const invocation *call, const given_flag *given,
                     budget *limit, hcen_peak *peak) {
  const char *sign = strrchr(given->text, '=');
  if (read_size(call, given, sign ? sign + 1 : NULL, &limit->limit) !=
      STATUS_DONE) {
    return STATUS_ERROR;
  }
  peak->key =
      strcmp(limit->flag, "max-module") == 0 ? HCEN_BY_MODULE : HCEN_BY_NAME;
  peak->label = strndup(given->text, (size_t)(sign - given->text));
  return peak->label ? STATUS_DONE : fail_memory();
}

static int read_budget(const invocation *call, const given_flag *given,
                       budget *limit, hcen_peak *peak) {
  limit->flag = given->flag->name;
  if (strcmp(limit->flag, "max-peak") == 0) {
    return read_size(call, given, given->text, &limit->limit);
  }
  if (strcmp(limit->flag, "max-growth") != 0) {
    return read_part(call, given, limit, peak);
  }
  limit->is_growth = true;
  limit->is_relative = hcen_parse_percent(given->text, &limit->allowance);
  return limit->is_relative
             ? STATUS_DONE
             : read_size(call, given, given->text, &limit->allowance);
}

static int read_budgets(const invocation *call, checklist *checks) {
  checks->budgets = calloc(call->flag_count + 1, sizeof *checks->budgets);
  checks->peaks = calloc(call->flag_count + 1, sizeof *checks->peaks);
  if (!checks->budgets || !checks->peaks) return fail_memory();
  int status = STATUS_DONE;
  for (size_t i = 0; status == STATUS_DONE && i < call->flag_count; i++) {
    const given_flag *given = &call->flags[i];
    if (strncmp(given->flag->name, "max-", strlen("max-")) != 0) continue;
    size_t place = checks->count++;
    status = read_budget(call, given, &checks->budgets[place],
                         &checks->peaks[place]);
  }
  return status;
}

static uint64_t allowed_growth(const budget *limit) {
  if (!limit->is_relative) return limit->allowance;
  long double bytes =
      (long double)limit->baseline * (long double)limit->allowance / MILLION;
  return bytes < (long double)UINT64_MAX ? (uint64_t)bytes : UINT64_MAX;
}

static hcen_status apply_baseline(hcen_profile *baseline, checklist *checks,
                                  hcen_error *error) {
  hcen_peak peak = {0};
  hcen_status status =
      hcen_measure_peaks(baseline, &peak, 1, &checks->frame_flags, error);
  for (size_t i = 0; i < checks->count; i++) {
    budget *limit = &checks->budgets[i];
    if (!limit->is_growth) continue;
    limit->baseline = peak.bytes;
    limit->limit = hcen_sum(peak.bytes, allowed_growth(limit));
  }
  return status;
}

static hcen_status measure(const invocation *call, hcen_profile *profile,
                           hcen_profile *baseline, checklist *checks,
                           hcen_error *error) {
  hcen_status status =
      baseline ? apply_baseline(baseline, checks, error) : HCEN_OK;
  if (status == HCEN_OK && checks->count) {
    status = hcen_measure_peaks(profile, checks->peaks, checks->count,
                                &checks->frame_flags, error);
  }
  if (status == HCEN_OK && flag_given(call, "no-leak")) {
    status = hcen_find(profile, NULL, &checks->findings, error);
  }
  return status;
}

static void warn_of_absent_parts(const checklist *checks) {
  for (size_t i = 0; i < checks->count; i++) {
    const hcen_peak *peak = &checks->peaks[i];
    const char *key = hcen_group_key_name(peak->key);
    if (peak->occurs) continue;
    print_warning(
        "nothing in the heap has the %s '%s'; 'heapcensus top --by %s' lists "
        "them",
        key, peak->label, key);
  }
}

/* Too short a run must not pass for a healthy one. */
static int conclude(const invocation *call, const checklist *checks) {
  warn_of_absent_parts(checks);
  int status = flag_given(call, "json") ? print_checks_json(checks)
                                        : print_checks_text(checks);
  if (status != STATUS_DONE || all_passed(checks)) return status;
  return any_failed(checks) ? STATUS_CHECK_FAILED
                            : fail("--no-leak: too few frames to tell");
}

static int check_profile(const invocation *call, hcen_profile *profile,
                         checklist *checks) {
  const char *path = flag_text(call, "baseline");
  hcen_profile *baseline = path ? open_profile(call, path) : NULL;
  if (path && !baseline) return STATUS_ERROR;
  hcen_error error;
  int status = measure(call, profile, baseline, checks, &error) == HCEN_OK
                   ? conclude(call, checks)
                   : fail_with(&error);
  return close_profile(call, baseline, status);
}

static int run_checks(const invocation *call, checklist *checks) {
  if (checks->count == 0 && !flag_given(call, "no-leak")) {
    return fail_usage(
        call->command,
        "nothing to check: give a limit such as --max-peak 512M, or --no-leak");
  }
  hcen_profile *profile = open_profile(call, call->operands[0]);
  if (!profile) return STATUS_ERROR;
  return close_profile(call, profile, check_profile(call, profile, checks));
}

static int run_check(const invocation *call) {
  if (flag_given(call, "baseline") != flag_given(call, "max-growth")) {
    return fail_usage(call->command, "--baseline and --max-growth go together");
  }
  checklist checks = {0};
  int status = read_budgets(call, &checks);
  if (status == STATUS_DONE) status = run_checks(call, &checks);
  for (size_t i = 0; i < checks.count; i++) free((void *)checks.peaks[i].label);
  free(checks.peaks);
  free(checks.budgets);
  hcen_findings_free(checks.findings);
  return status;
}

static const flag flags[] = {
    {"max-peak", FLAG_TEXT, "SIZE", "limit the peak of the whole heap", 0},
    {"max-module", FLAG_TEXT, "MODULE=SIZE",
     "limit the peak of one module; may be repeated", 0},
    {"max-name", FLAG_TEXT, "NAME=SIZE",
     "limit the peak of one name; may be repeated", 0},
    {"baseline", FLAG_TEXT, "FILE",
     "the profile of an earlier run, for --max-growth", 0},
    {"max-growth", FLAG_TEXT, "SIZE|N%",
     "limit how far the peak may exceed the baseline's", 0},
    {"no-leak", FLAG_SWITCH, NULL, "fail if 'heapcensus leaks' finds a leak",
     0},
    JSON_FLAG,
    PROFILE_FLAGS,
    {0}};

const command check_command = {
    .name = "check",
    .summary = "check memory budgets, for CI",
    .operands = "FILE",
    .description =
        "Checks a profile against limits. Exits with 0 if all hold, 1 if\n"
        "one does not, and 2 if the profile cannot answer. A SIZE is like\n"
        "4096, 512K or 1.5G.\n",
    .examples =
        "heapcensus check run.census --max-peak 512M --no-leak\n"
        "heapcensus check run.census --max-module Cache=64M\n"
        "heapcensus check run.census --baseline main.census --max-growth 10%\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .run = run_check,
};
