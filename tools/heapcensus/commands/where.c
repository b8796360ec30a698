/* heapcensus where: one provenance lookup. */
#include <ctype.h>
#include <string.h>

#include "lib/profile/naming.h"
#include "lib/profile/provenance_json.h"
#include "lib/query/overview.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/profiles.h"
#include "tools/heapcensus/views/advice.h"
#include "tools/heapcensus/views/stack_view.h"

enum { ADDRESS_DIGITS = 16 };

typedef struct answer {
  const char *typed;
  char address[sizeof "0x" + ADDRESS_DIGITS]; /* Empty if it cannot be one. */
  const char *id;
  hcen_lookup lookup;
  const hcen_identity *identity; /* NULL if the profile does not mention it. */
  const hcen_path_node *path;    /* If the id is that of a bucket with one. */
} answer;

/* Debuggers and nm write 0x40a0d0 as 0x000000000040A0D0 or 000000000040a0d0. */
static void spell_address(answer *result) {
  const char *digits = result->typed;
  if (digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x') digits += 2;
  while (digits[0] == '0' && digits[1]) digits++;
  size_t length = strspn(digits, "0123456789abcdefABCDEF");
  if (length == 0 || length > ADDRESS_DIGITS || digits[length]) return;
  snprintf(result->address, sizeof result->address, "0x%.16s", digits);
  for (char *at = result->address; *at; at++) {
    *at = (char)tolower((unsigned char)*at);
  }
}

static bool find_identity(const hcen_catalog *catalog, const char *id,
                          answer *result) {
  for (size_t i = 0; i < hcen_catalog_identity_count(catalog); i++) {
    const hcen_identity *identity = hcen_catalog_identity_at(catalog, i);
    if (strcmp(identity->id, id) != 0) continue;
    result->id = id;
    result->identity = identity;
    return true;
  }
  return false;
}

static bool find_bucket(const hcen_catalog *catalog, answer *result) {
  for (size_t i = 0; i < hcen_catalog_series_count(catalog); i++) {
    const hcen_series_info *series = hcen_catalog_series_at(catalog, i);
    for (size_t j = 0; j < hcen_catalog_bucket_count(series); j++) {
      const hcen_bucket *bucket = hcen_catalog_bucket_at(series, j);
      if (!bucket->identity || strcmp(bucket->id, result->typed) != 0) continue;
      result->identity = bucket->identity;
      result->path = bucket->path;
      return true;
    }
  }
  return false;
}

static void look_up(const hcen_profile *profile, answer *result) {
  const hcen_catalog *catalog = hcen_profile_catalog(profile);
  if (find_identity(catalog, result->typed, result) ||
      find_bucket(catalog, result) ||
      (*result->address && find_identity(catalog, result->address, result))) {
    result->lookup = result->identity->lookup;
    return;
  }
  hcen_coverage coverage = hcen_count_coverage(catalog);
  bool has_map = coverage.with_line || coverage.by_lookup[HCEN_MISSING];
  result->lookup = has_map ? HCEN_MISSING : HCEN_NO_MAP;
}

static int print_json(const answer *result) {
  static const char *const words[] = {[HCEN_FOUND] = "found",
                                      [HCEN_MISSING] = "missing",
                                      [HCEN_NO_MAP] = "no-map"};
  hcen_json json = begin_json();
  hcen_json_string(&json, "id", result->id);
  hcen_json_string(&json, "lookup", words[result->lookup]);
  if (result->identity) hcen_json_provenance(&json, result->identity, NULL);
  if (result->path) hcen_json_stack(&json, result->path);
  return finish_json(&json);
}

static bool print_verdict(const hcen_profile *profile, const answer *result) {
  hcen_buffer text = {0};
  if (result->lookup == HCEN_FOUND) {
    hcen_append_site(&text, result->identity);
  } else if (result->lookup == HCEN_MISSING) {
    hcen_buffer_append_text(&text, "not in the map");
  } else {
    const char *advice = advice_on_source_lines(profile);
    hcen_buffer_printf(&text, "no map%s%s", advice ? ". " : "",
                       advice ? advice : "");
  }
  hcen_print(stdout, HCEN_BOLD, "%s: %s\n", result->id,
             hcen_buffer_text(&text));
  bool printed = !text.failed;
  hcen_buffer_free(&text);
  return printed;
}

static int print_text(const hcen_profile *profile, const answer *result) {
  const hcen_identity *identity = result->identity;
  if (!print_verdict(profile, result)) return fail_memory();
  if (!identity) {
    puts(
        "No frame of this profile has that id; 'heapcensus top --by id' lists "
        "them.");
    return STATUS_DONE;
  }
  hcen_table table = {.keeps_whole_cells = true};
  hcen_table_add_column(&table, "", HCEN_RIGHT);
  hcen_table_add_column(&table, "", HCEN_LEFT);
  for (size_t i = 0; i < identity->field_count; i++) {
    hcen_table_add_cell(&table, HCEN_DIM, identity->fields[i].key);
    hcen_table_add_cell(&table, HCEN_PLAIN, identity->fields[i].value);
  }
  int status = finish_table(&table);
  if (status != STATUS_DONE || !result->path) return status;
  puts("\nIts path, outermost first:");
  return print_stack(result->path, NULL);
}

static int show_answer(const invocation *call, hcen_profile *profile,
                       answer *result) {
  if (scan_profile(profile) != STATUS_DONE) return STATUS_ERROR;
  look_up(profile, result);
  return flag_given(call, "json") ? print_json(result)
                                  : print_text(profile, result);
}

static int run_where(const invocation *call) {
  answer result = {.typed = call->operands[1], .id = call->operands[1]};
  spell_address(&result);
  hcen_profile *profile = open_profile_for_id(
      call, call->operands[0], *result.address ? result.address : result.typed);
  if (!profile) return STATUS_ERROR;
  return close_profile(call, profile, show_answer(call, profile, &result));
}

static const flag flags[] = {JSON_FLAG, PROFILE_FLAGS, {0}};

const command where_command = {
    .name = "where",
    .summary = "look up the provenance of one id",
    .operands = "FILE ID",
    .description =
        "Shows the name, type and source of an id from 'top --by id', from\n"
        "an export or from a -hi profile. The answer is its provenance,\n"
        "\"not in the map\", or \"no map\".\n",
    .examples =
        "heapcensus where run.census 0x40a0d0\n"
        "heapcensus where Main.hp 0x40a0d0 --exe ./Main\n",
    .flags = flags,
    .least_operands = 2,
    .most_operands = 2,
    .run = run_where,
};
