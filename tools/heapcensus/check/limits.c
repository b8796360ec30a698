#include "tools/heapcensus/check/limits.h"

#include <stdlib.h>
#include <string.h>

#include "lib/profile/snapshot.h"
#include "lib/text/units.h"
#include "tools/heapcensus/cli/messages.h"

enum { MILLION = 1000000 };

static const struct {
  const char *flag;
  measure measure;
} MEASURES[] = {
    {"max-peak", MEASURE_HEAP},     {"max-growth", MEASURE_HEAP},
    {"max-module", MEASURE_MODULE}, {"max-name", MEASURE_NAME},
    {"max-holder", MEASURE_HOLDER}, {"max-resident", MEASURE_RESIDENT},
    {"max-waste", MEASURE_WASTE},   {"max-allocated", MEASURE_ALLOCATED}};

static bool parse_amount(const char *text, limit *asked) {
  asked->is_growth = text[0] == '+' || strcmp(asked->flag, "max-growth") == 0;
  text += text[0] == '+';
  asked->is_relative =
      asked->is_growth && hcen_parse_percent(text, &asked->amount);
  return asked->is_relative || hcen_parse_bytes(text, &asked->amount);
}

/* A name may hold an equals sign, and a size cannot. */
static int read_limit(const invocation *call, const given_flag *given,
                      limit *asked) {
  bool has_name = strchr(given->flag->value, '=') != NULL;
  const char *sign = strrchr(given->text, '=');
  if (has_name != (sign != NULL) || sign == given->text ||
      !parse_amount(sign ? sign + 1 : given->text, asked)) {
    return fail_usage(call->command,
                      "--%s takes %s, not '%s'; a size is like 4096, 512K or "
                      "1.5G, or +10%% for a share over the baseline",
                      asked->flag, given->flag->value, given->text);
  }
  if (!sign) return STATUS_DONE;
  asked->name = strndup(given->text, (size_t)(sign - given->text));
  return asked->name ? STATUS_DONE : fail_memory();
}

static int check_combination(const invocation *call, const limit_list *limits) {
  bool has_growth = false;
  for (size_t i = 0; i < limits->count; i++) {
    has_growth |= limits->items[i].is_growth;
  }
  bool judges_leaks = flag_given(call, "no-leak");
  if (flag_given(call, "baseline") ? !has_growth && !judges_leaks
                                   : has_growth) {
    return fail_usage(call->command,
                      "--baseline and a limit on growth, such as --max-growth "
                      "10%%, go together");
  }
  if (!judges_leaks &&
      (flag_given(call, "ignore") || flag_given(call, "ignore-file"))) {
    return fail_usage(call->command, "only --no-leak can ignore a suspect");
  }
  if (limits->count) return STATUS_DONE;
  return fail_usage(
      call->command,
      "nothing to check: give a limit such as --max-peak 512M, or --no-leak");
}

int read_limits(const invocation *call, limit_list *limits) {
  *limits = (limit_list){.items = calloc(call->flag_count + 1, sizeof(limit))};
  if (!limits->items) return fail_memory();
  for (size_t i = 0; i < call->flag_count; i++) {
    const given_flag *given = &call->flags[i];
    for (size_t j = 0; j < HCEN_COUNT_OF(MEASURES); j++) {
      if (strcmp(given->flag->name, MEASURES[j].flag) != 0) continue;
      limit *asked = &limits->items[limits->count++];
      *asked =
          (limit){.flag = MEASURES[j].flag, .measure = MEASURES[j].measure};
      if (read_limit(call, given, asked) != STATUS_DONE) return STATUS_ERROR;
    }
  }
  if (flag_given(call, "no-leak")) {
    limits->items[limits->count++] =
        (limit){.flag = "no-leak", .measure = MEASURE_LEAK};
  }
  return check_combination(call, limits);
}

void free_limits(limit_list *limits) {
  for (size_t i = 0; i < limits->count; i++) free(limits->items[i].name);
  free(limits->items);
}

uint64_t allowed_bytes(const limit *asked, uint64_t baseline_bytes) {
  if (!asked->is_growth) return asked->amount;
  if (!asked->is_relative) return hcen_sum(baseline_bytes, asked->amount);
  long double growth =
      (long double)baseline_bytes * (long double)asked->amount / MILLION;
  return growth < (long double)UINT64_MAX
             ? hcen_sum(baseline_bytes, (uint64_t)growth)
             : UINT64_MAX;
}
