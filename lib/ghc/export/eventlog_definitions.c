#include "lib/ghc/export/eventlog_definitions.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "heapcensus/ghc_names.h"
#include "lib/profile/naming.h"

enum { LONGEST_NOTE = 60000, LONGEST_FILE = 4096 };

static const char *field_or(const hcen_identity *identity, const char *key,
                            const char *otherwise) {
  const char *value = hcen_identity_field(identity, key);
  return value ? value : otherwise;
}

static void define_job(hcen_log_writer *writer, const char *job) {
  hcen_log_begin(writer, HCEN_LOG_ARGUMENTS, 0);
  hcen_log_put(writer, 0, 4);
  hcen_buffer *block = &writer->block;
  size_t start = block->length;
  hcen_log_put_text(writer, job, LONGEST_NOTE);
  hcen_log_put(writer, 0, 1);
  for (size_t i = start; i < block->length; i++) {
    if (block->bytes[i] == ' ') block->bytes[i] = 0;
  }
}

void hcen_log_define_run(hcen_log_writer *writer, const hcen_profile *profile) {
  const char *runtime = hcen_profile_note(profile, "runtime");
  if (runtime) {
    hcen_log_begin(writer, HCEN_LOG_RUNTIME, 0);
    hcen_log_put(writer, 0, 4);
    hcen_log_put_text(writer, runtime, LONGEST_NOTE);
  }
  const char *job = hcen_profile_note(profile, "job");
  define_job(writer, job ? job : hcen_profile_name(profile));

  /* The date of a .hp file has no time zone, and is left out. */
  const char *date = hcen_profile_note(profile, "date");
  struct tm parts = {0};
  if (date && strptime(date, "%Y-%m-%dT%H:%M:%SZ", &parts)) {
    hcen_log_begin(writer, HCEN_LOG_WALL_CLOCK, 0);
    hcen_log_put(writer, 0, 4);
    hcen_log_put(writer, (uint64_t)timegm(&parts), 8);
    hcen_log_put(writer, 0, 4);
  }
}

void hcen_log_define_heap_profile(hcen_log_writer *writer,
                                  const hcen_profile *profile,
                                  hcen_breakdown breakdown) {
  const char *interval = hcen_profile_note(profile, "interval_ns");
  hcen_log_begin(writer, HCEN_LOG_HEAP_PROFILE, 0);
  hcen_log_put(writer, 0, 1);
  hcen_log_put(writer, interval ? strtoull(interval, NULL, 10) : 0, 8);
  hcen_log_put(writer, breakdown, 4);
  for (int i = 0; i < HCEN_LOG_FILTERS; i++) hcen_log_put_string(writer, "");
}

static unsigned number_or(const hcen_identity *identity, const char *key,
                          unsigned otherwise) {
  const char *value = hcen_identity_field(identity, key);
  return value ? (unsigned)strtoul(value, NULL, 10) : otherwise;
}

/* As GHC spells it, with column 0 where that is unknown. */
static void put_span(hcen_log_writer *writer, const hcen_identity *identity,
                     const char *if_unknown) {
  const char *file = hcen_identity_field(identity, "file");
  if (!file) {
    hcen_log_put_string(writer, if_unknown);
    return;
  }
  unsigned line = number_or(identity, "line", 0);
  unsigned column = number_or(identity, "column", 0);
  unsigned end_line = number_or(identity, "end_line", line);
  unsigned end_column = number_or(identity, "end_column", column);
  hcen_buffer *block = &writer->block;
  hcen_log_put_text(writer, file, LONGEST_FILE);
  if (end_line != line) {
    hcen_buffer_printf(block, ":(%u,%u)-(%u,%u)", line, column, end_line,
                       end_column);
  } else if (end_column != column) {
    hcen_buffer_printf(block, ":%u:%u-%u", line, column, end_column);
  } else {
    hcen_buffer_printf(block, ":%u:%u", line, column);
  }
  hcen_log_put(writer, 0, 1);
}

/* The table's own name, if a reader gets the identity's name back from it. */
static const char *table_name(const hcen_identity *identity) {
  const char *name = hcen_identity_name(identity);
  const char *table = field_or(identity, "table", name);
  char derived[HCEN_GHC_NAME_SIZE];
  hcen_ghc_table_name(table, field_or(identity, "module", ""),
                      field_or(identity, "label", ""), derived, sizeof derived);
  return strcmp(derived, name) == 0 ? table : name;
}

void hcen_log_define_table(hcen_log_writer *writer,
                           const hcen_identity *identity, uint64_t address) {
  if (identity->field_count == 0 && identity->domain &&
      identity->domain->addresses) {
    return;
  }
  hcen_log_begin(writer, HCEN_LOG_PROVENANCE, 0);
  hcen_log_put(writer, address, 8);
  hcen_log_put_string(writer, table_name(identity));
  /* ghc-events wants a number here, so other runtimes' kinds become 0. */
  hcen_buffer_printf(
      &writer->block, "%u",
      hcen_ghc_closure_type_number(field_or(identity, "kind", "")));
  hcen_log_put(writer, 0, 1);
  hcen_log_put_string(writer, hcen_identity_field(identity, "type"));
  hcen_log_put_string(writer, hcen_identity_field(identity, "label"));
  hcen_log_put_string(writer, hcen_identity_field(identity, "module"));
  put_span(writer, identity, ":");
}

void hcen_log_define_cost_centre(hcen_log_writer *writer,
                                 const hcen_identity *identity,
                                 uint32_t number) {
  const char *label = field_or(identity, "label", hcen_identity_name(identity));
  hcen_log_begin(writer, HCEN_LOG_COST_CENTRE, 0);
  hcen_log_put(writer, number, 4);
  hcen_log_put_string(writer, label);
  hcen_log_put_string(writer, hcen_identity_field(identity, "module"));
  put_span(writer, identity, "<no location info>");
  bool is_caf = strcmp(label, "CAF") == 0 || strncmp(label, "CAF:", 4) == 0;
  hcen_log_put(writer, is_caf, 1);
}
