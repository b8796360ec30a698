/* heapcensus export: a profile in another format. */
#include "lib/export/export.h"

#include <string.h>
#include <unistd.h>

#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/cli/selection.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/profiles.h"

#define FORMAT_NAMES "jsonl|csv|census|hp|eventlog|pprof|folded|prometheus"

static const hcen_exporter *const exporters[] = {
    &hcen_jsonl_exporter,  &hcen_csv_exporter,       &hcen_census_exporter,
    &hcen_hp_exporter,     &hcen_eventlog_exporter,  &hcen_pprof_exporter,
    &hcen_folded_exporter, &hcen_prometheus_exporter};

static const char *format_name(const invocation *call) {
  const char *path = flag_text(call, "output");
  const char *extension = path ? strrchr(path, '.') : NULL;
  if (flag_given(call, "format")) return flag_text(call, "format");
  if (flag_given(call, "json")) return "jsonl";
  if (extension && strcmp(extension, ".prom") == 0) return "prometheus";
  return extension ? extension + 1 : "";
}

static const hcen_exporter *chosen_exporter(const invocation *call) {
  for (size_t i = 0; i < HCEN_COUNT_OF(exporters); i++) {
    if (strcmp(exporters[i]->name, format_name(call)) == 0) return exporters[i];
  }
  return NULL;
}

/* The first flag given that the format would ignore, or NULL. */
static const char *unheeded_flag(const invocation *call,
                                 const hcen_exporter *exporter) {
  static const struct {
    const char *name;
    unsigned part;
  } parts[] = {{"series", HCEN_EXPORT_SERIES},
               {"from", HCEN_EXPORT_WINDOW},
               {"to", HCEN_EXPORT_WINDOW},
               {"at", HCEN_EXPORT_MOMENT},
               {"value", HCEN_EXPORT_VALUE}};
  for (size_t i = 0; i < HCEN_COUNT_OF(parts); i++) {
    if (flag_given(call, parts[i].name) && !(exporter->heeds & parts[i].part)) {
      return parts[i].name;
    }
  }
  return flag_given(call, "json") && exporter != &hcen_jsonl_exporter ? "json"
                                                                      : NULL;
}

static int write_export(const invocation *call, hcen_profile *profile,
                        FILE *file) {
  const hcen_exporter *exporter = chosen_exporter(call);
  bool to_terminal = isatty(fileno(file));
  if (to_terminal) forbid_progress();
  if (to_terminal && exporter->binary) {
    return fail("the format %s is not for a terminal: use -o FILE",
                exporter->name);
  }
  hcen_selection selection;
  int status = read_selection(call, profile, &selection);
  hcen_error error;
  if (status != STATUS_DONE ||
      exporter->write(profile, &selection, file, &error) == HCEN_OK) {
    return status;
  }
  /* A failed write is reported, with the file's name, when it is closed. */
  return ferror(file) ? STATUS_DONE : fail_with(&error);
}

static int export_profile(const invocation *call, hcen_profile *profile) {
  output out;
  if (!open_output(&out, call, flag_text(call, "output"),
                   chosen_exporter(call)->name)) {
    return STATUS_ERROR;
  }
  return close_output(&out, write_export(call, profile, out.file));
}

static int run_export(const invocation *call) {
  const hcen_exporter *exporter = chosen_exporter(call);
  if (!exporter) {
    return fail_usage(call->command, "export needs --format " FORMAT_NAMES);
  }
  const char *unheeded = unheeded_flag(call, exporter);
  if (unheeded) {
    return fail_usage(call->command, "--%s does not apply to the format %s",
                      unheeded, exporter->name);
  }
  return with_profile(call, export_profile);
}

static const flag flags[] = {
    {"format", FLAG_CHOICE, FORMAT_NAMES,
     "the format; by default, the extension of the output file", 'f'},
    {"output", FLAG_TEXT, "FILE", "write here, not to standard output", 'o'},
    SERIES_FLAGS,
    TIME_FLAGS,
    {"json", FLAG_SWITCH, NULL, "the same as --format jsonl", 0},
    DATA_FLAG,
    PROFILE_FLAGS,
    {0}};

const command export_command = {
    .name = "export",
    .summary = "write a profile in another format",
    .operands = "FILE",
    .description =
        "Writes a profile for other tools. jsonl and csv have one line for\n"
        "each row of each frame; hp and eventlog open in GHC's tools; pprof\n"
        "and folded hold stacks, or one frame of a heap; prometheus has the\n"
        "latest gauges and largest buckets. An output file appears whole or\n"
        "not at all, and replaces only a file of its own format.\n",
    .examples =
        "heapcensus export run.census --format jsonl --series heap\n"
        "heapcensus export run.census -o run.csv\n"
        "heapcensus export run.census --format hp -o run.hp\n"
        "heapcensus export run.census --format folded --series stacks\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .run = run_export,
};
