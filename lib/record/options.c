/* The one parser of HEAPCENSUS. It allocates nothing and ignores the locale. */
#include "lib/record/options.h"

#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "lib/base/decimal.h"
#include "lib/base/error.h"
#include "lib/record/claim.h"

typedef struct option_text {
  const char *at;
  size_t length;
} option_text;

typedef struct option_unit {
  hcen_option_kind kind;
  char suffix[4];
  uint64_t scale;
} option_unit;

static const option_unit option_units[] = {
    {HCEN_OPTION_COUNT, "", 1},
    {HCEN_OPTION_DURATION, "ns", 1},
    {HCEN_OPTION_DURATION, "us", 1000},
    {HCEN_OPTION_DURATION, "ms", 1000000},
    {HCEN_OPTION_DURATION, "s", 1000000000},
    {HCEN_OPTION_DURATION, "m", 60000000000},
    {HCEN_OPTION_DURATION, "min", 60000000000},
    {HCEN_OPTION_DURATION, "h", 3600000000000},
    {HCEN_OPTION_BYTES, "", 1},
    {HCEN_OPTION_BYTES, "b", 1},
    {HCEN_OPTION_BYTES, "k", 1 << 10},
    {HCEN_OPTION_BYTES, "kb", 1 << 10},
    {HCEN_OPTION_BYTES, "kib", 1 << 10},
    {HCEN_OPTION_BYTES, "m", 1 << 20},
    {HCEN_OPTION_BYTES, "mb", 1 << 20},
    {HCEN_OPTION_BYTES, "mib", 1 << 20},
    {HCEN_OPTION_BYTES, "g", 1 << 30},
    {HCEN_OPTION_BYTES, "gb", 1 << 30},
    {HCEN_OPTION_BYTES, "gib", 1 << 30},
    {HCEN_OPTION_PERCENT, "%", 10000}};

#define SIGNAL_NAMES "USR1|USR2|HUP|SIGUSR1|SIGUSR2|SIGHUP"
static const uint64_t option_signals[] = {SIGUSR1, SIGUSR2, SIGHUP};

enum { WHOLE_IN_PPM = 1000000, LONGEST_QUOTE = 100 };

static bool is_blank(char character) {
  return character == ' ' || (character >= '\t' && character <= '\r');
}

static option_text trimmed(const char *start, const char *end) {
  while (start < end && is_blank(*start)) start++;
  while (start < end && is_blank(end[-1])) end--;
  return (option_text){start, (size_t)(end - start)};
}

static int lower_case(char character) {
  return character >= 'A' && character <= 'Z' ? character - 'A' + 'a'
                                              : character;
}

static bool spells(option_text text, const char *word, size_t length) {
  if (text.length != length) return false;
  for (size_t i = 0; i < length; i++) {
    if (lower_case(text.at[i]) != lower_case(word[i])) return false;
  }
  return true;
}

static bool parse_choice(option_text text, const char *choices,
                         uint64_t *value) {
  for (uint64_t place = 0; choices; place++) {
    size_t length = strcspn(choices, "|");
    if (spells(text, choices, length)) {
      *value = place;
      return true;
    }
    choices = choices[length] ? choices + length + 1 : NULL;
  }
  return false;
}

static bool parse_quantity(option_text text, hcen_option_kind kind,
                           uint64_t *value) {
  option_text digits = {text.at, strspn(text.at, "0123456789.")};
  if (digits.length > text.length) digits.length = text.length;
  option_text suffix = trimmed(text.at + digits.length, text.at + text.length);
  for (size_t i = 0; i < HCEN_COUNT_OF(option_units); i++) {
    const option_unit *unit = &option_units[i];
    if (unit->kind == kind &&
        spells(suffix, unit->suffix, strlen(unit->suffix))) {
      bool splits_unit =
          unit->scale == 1 && memchr(digits.at, '.', digits.length);
      return !splits_unit &&
             hcen_scale_decimal(digits.at, digits.length, unit->scale, value) &&
             *value > 0 && *value <= INT64_MAX &&
             (kind != HCEN_OPTION_PERCENT || *value <= WHOLE_IN_PPM);
    }
  }
  return false;
}

static bool parse_value(option_text text, const hcen_option *option) {
  uint64_t value = 0;
  bool parsed = false;
  if (option->kind == HCEN_OPTION_SWITCH) {
    parsed = parse_choice(text, "off|on|no|yes|false|true|0|1", &value);
    value %= 2;
  } else if (option->kind == HCEN_OPTION_CHOICE) {
    parsed = parse_choice(text, option->choices, &value);
  } else {
    parsed = parse_quantity(text, option->kind, &value);
  }
  if (parsed && option->value) *option->value = value;
  return parsed;
}

static const char *expectation(const hcen_option *option) {
  switch (option->kind) {
    case HCEN_OPTION_SWITCH:
      return "on or off";
    case HCEN_OPTION_COUNT:
      return "a whole number from 1";
    case HCEN_OPTION_DURATION:
      return "a time above zero with a unit, such as 30ms or 2s";
    case HCEN_OPTION_BYTES:
      return "a size above zero, such as 512K or 64M";
    case HCEN_OPTION_PERCENT:
      return "a share above 0% and up to 100%, such as 10%";
    case HCEN_OPTION_CHOICE:
      break;
  }
  return option->choices ? option->choices : "nothing";
}

/* The host's options, then the common ones. */
typedef struct option_set {
  const hcen_option *lists[2];
  size_t counts[2];
} option_set;

static const hcen_option *option_at(const option_set *set, size_t i) {
  if (i < set->counts[0]) return &set->lists[0][i];
  i -= set->counts[0];
  return i < set->counts[1] ? &set->lists[1][i] : NULL;
}

static hcen_status bad_option(hcen_error *error, option_text item,
                              const char *complaint, const char *detail) {
  int shown = item.length < LONGEST_QUOTE ? (int)item.length : LONGEST_QUOTE;
  return hcen_fail(error, HCEN_ERROR_ARGUMENT, "bad option '%.*s': %s %s",
                   shown, item.at, complaint, detail);
}

static hcen_status unknown_option(hcen_error *error, option_text item,
                                  const option_set *set) {
  char names[256] = "out, run";
  for (size_t i = 0; option_at(set, i); i++) {
    strncat(names, ", ", sizeof names - 1 - strlen(names));
    strncat(names, option_at(set, i)->name, sizeof names - 1 - strlen(names));
  }
  return bad_option(error, item, "the options are", names);
}

typedef struct option_item {
  option_text name, value;
} option_item;

/* Takes the text up to the next comma, and steps over that. */
static option_text take_item(const char **text) {
  const char *start = *text, *end = start + strcspn(start, ",");
  *text = *end ? end + 1 : end;
  return trimmed(start, end);
}

static option_item split_item(option_text item) {
  const char *end = item.at + item.length;
  const char *equals = memchr(item.at, '=', item.length);
  return (option_item){trimmed(item.at, equals ? equals : end),
                       trimmed(equals ? equals + 1 : end, end)};
}

static bool copy_value(option_text value, char *to, size_t size) {
  if (value.length == 0 || value.length >= size) return false;
  memcpy(to, value.at, value.length);
  to[value.length] = 0;
  return true;
}

static hcen_status parse_item(option_text item, hcen_options *options,
                              const option_set *set, hcen_error *error) {
  option_text name = split_item(item).name, value = split_item(item).value;
  for (size_t i = 0; option_at(set, i); i++) {
    const hcen_option *option = option_at(set, i);
    if (!spells(name, option->name, strlen(option->name))) continue;
    if (parse_value(value, option)) return HCEN_OK;
    return bad_option(error, item, "expected", expectation(option));
  }
  if (spells(name, "out", 3)) {
    return copy_value(value, options->out, sizeof options->out)
               ? HCEN_OK
               : bad_option(error, item, "expected", "a file's name");
  }
  if (!spells(name, "run", 3)) return unknown_option(error, item, set);
  return copy_value(value, options->run, sizeof options->run)
             ? HCEN_OK
             : bad_option(error, item, "expected", "up to 63 characters");
}

hcen_status hcen_options_parse(const char *text, hcen_options *options,
                               const hcen_option *own, size_t own_count,
                               hcen_error *error) {
  if (!options || options->size <= sizeof options->size) {
    return hcen_fail(error, HCEN_ERROR_ARGUMENT, "options.size is not set");
  }
  hcen_options parsed = {.size = options->size};
  uint64_t periodic = 1, force = 1, signal = UINT64_MAX;
  const hcen_option common[] = {
      {"interval", HCEN_OPTION_DURATION, NULL, &parsed.interval_ns},
      {"budget", HCEN_OPTION_PERCENT, NULL, &parsed.budget_ppm},
      {"memory", HCEN_OPTION_BYTES, NULL, &parsed.memory_limit},
      {"holders", HCEN_OPTION_SWITCH, NULL, &parsed.holders},
      {"sample", HCEN_OPTION_DURATION, NULL, &parsed.sample_ns},
      {"depth", HCEN_OPTION_COUNT, NULL, &parsed.depth},
      {"clock", HCEN_OPTION_CHOICE, "cpu|wall", &parsed.wall_clock},
      {"allocations", HCEN_OPTION_SWITCH, NULL, &parsed.allocations},
      {"periodic", HCEN_OPTION_SWITCH, NULL, &periodic},
      {"signal", HCEN_OPTION_CHOICE, SIGNAL_NAMES, &signal},
      {"data", HCEN_OPTION_SWITCH, NULL, &parsed.data},
      {"disk", HCEN_OPTION_BYTES, NULL, &parsed.disk_limit},
      {"force", HCEN_OPTION_SWITCH, NULL, &force},
      {"snapshots", HCEN_OPTION_CHOICE, "auto|on|off", &parsed.snapshots},
      {"hugepages", HCEN_OPTION_SWITCH, NULL, &parsed.huge_pages}};
  option_set set = {{own, common},
                    {own ? own_count : 0, HCEN_COUNT_OF(common)}};

  hcen_status status = HCEN_OK;
  while (text && *text && status == HCEN_OK) {
    option_text item = take_item(&text);
    if (item.length > 0) status = parse_item(item, &parsed, &set, error);
  }
  parsed.periodic_off = !periodic;
  parsed.force_off = !force;
  if (signal != UINT64_MAX) {
    parsed.signal = option_signals[signal % HCEN_COUNT_OF(option_signals)];
  }
  memset(options, 0, parsed.size);
  memcpy(options, &parsed,
         parsed.size < sizeof parsed ? parsed.size : sizeof parsed);
  return status;
}

/* `heapcensus run` names the run apart from the options, which a program that
 * has an older library linked in would refuse. */
static void take_run_from_variable(char run[HCEN_RUN_ID_SIZE]) {
  const char *given = hcen_trusted_variable("HEAPCENSUS_RUN");
  if (given && !run[0]) snprintf(run, HCEN_RUN_ID_SIZE, "%s", given);
}

/* A run that is not recorded must not leave an earlier profile to stand in for
 * its own. Any item may be a mistyped `out`, if it names a census. */
static void retire_named_profiles(const char *text) {
  static const char suffix[] = ".census";
  const size_t suffix_length = sizeof suffix - 1;
  char given[HCEN_RUN_ID_SIZE] = "";
  for (const char *rest = text; *rest;) {
    option_item item = split_item(take_item(&rest));
    if (spells(item.name, "run", 3))
      copy_value(item.value, given, sizeof given);
  }
  take_run_from_variable(given);
  hcen_run run = hcen_this_run(given);
  while (*text) {
    option_item item = split_item(take_item(&text));
    option_text file = item.value.length ? item.value : item.name;
    char pattern[HCEN_FILE_PATH_SIZE];
    bool is_census = file.length > suffix_length &&
                     memcmp(file.at + file.length - suffix_length, suffix,
                            suffix_length) == 0;
    if ((is_census || spells(item.name, "out", 3)) &&
        copy_value(file, pattern, sizeof pattern)) {
      hcen_retire(pattern, &run);
    }
  }
}

bool hcen_options_read_variable(hcen_options *options, const hcen_option *own,
                                size_t own_count, hcen_error *error) {
  const char *text = hcen_trusted_variable("HEAPCENSUS");
  hcen_error cause;
  hcen_status status =
      hcen_options_parse(text, options, own, own_count, &cause);
  if (text && status == HCEN_OK &&
      options->size >= offsetof(hcen_options, run) + sizeof options->run) {
    take_run_from_variable(options->run);
  }
  if (!text || status == HCEN_OK) return text != NULL;
  hcen_fail(error, status, "HEAPCENSUS: %.470s; not recording", cause.message);
  retire_named_profiles(text);
  hcen_tell_of_failure();
  return false;
}

bool hcen_options_from_env(hcen_options *options, const hcen_option *own,
                           size_t own_count) {
  hcen_error error = {0};
  bool records = hcen_options_read_variable(options, own, own_count, &error);
  if (error.status != HCEN_OK) hcen_report_to_stderr(NULL, error.message);
  return records;
}
