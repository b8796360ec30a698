#include "tools/heapcensus/views/processes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/read/catalog.h"
#include "lib/report/severity.h"
#include "lib/text/units.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/io/profiles.h"
#include "tools/heapcensus/views/findings_json.h"

typedef struct judged_profile {
  hcen_profile *profile;
  hcen_findings *findings;
} judged_profile;

static int judge_file(const char *path, const hcen_profile_options *options,
                      judged_profile *judged) {
  hcen_error error;
  *judged = (judged_profile){hcen_profile_open(path, options, &error), NULL};
  if (judged->profile)
    hcen_find(judged->profile, NULL, &judged->findings, &error);
  if (judged->findings) return STATUS_DONE;
  fail_with(&error);
  return STATUS_ERROR;
}

static void release(judged_profile *judged) {
  hcen_findings_free(judged->findings);
  hcen_profile_close(judged->profile);
}

static bool has_rows(const hcen_profile *profile, const char *name) {
  const hcen_series_info *series =
      hcen_catalog_find_series(hcen_profile_catalog(profile), name);
  return series && hcen_catalog_bucket_count(series) > 0;
}

static bool summarise(const judged_profile *judged, process_summary *summary) {
  const hcen_findings *findings = judged->findings;
  const char *job = hcen_profile_note(judged->profile, "job");
  const char *pid = hcen_profile_note(judged->profile, "pid");
  if (pid) hcen_parse_count(pid, &summary->pid);
  summary->verdict = findings->verdict;
  summary->certain = findings->certain;
  summary->has_findings = findings->finding_count > 0;
  summary->has_heap = has_rows(judged->profile, "heap");
  summary->has_allocations = has_rows(judged->profile, "allocations");
  summary->has_stacks = has_rows(judged->profile, "stacks");
  summary->severity = hcen_severity(findings);
  summary->resident_bytes = findings->resident.peak.bytes;
  return (!job || (summary->job = strdup(job))) &&
         (!findings->suspect_count ||
          (summary->suspect = strdup(findings->suspects[0].subject.name)));
}

static int worst_first(const void *left, const void *right) {
  const process_summary *a = left, *b = right;
  if (a->severity != b->severity) return a->severity < b->severity ? 1 : -1;
  return (a->place > b->place) - (a->place < b->place);
}

/* One file that cannot be read does not hide the others. */
int summarise_processes(const word_list *files, process_summaries *summaries) {
  *summaries = (process_summaries){
      .items = calloc(files->count + 1, sizeof *summaries->items)};
  if (!summaries->items) return fail_memory();
  hcen_profile_options options = {.warn = relay_warning};
  int worst = STATUS_DONE;
  for (size_t i = 0; i < files->count; i++) {
    judged_profile judged;
    int status = judge_file(files->words[i], &options, &judged);
    if (status == STATUS_DONE) {
      process_summary *summary = &summaries->items[summaries->count++];
      *summary = (process_summary){.file = files->words[i], .place = i};
      if (hcen_profile_damaged(judged.profile)) status = STATUS_DAMAGED;
      if (!summarise(&judged, summary)) status = fail_memory();
    }
    release(&judged);
    if (status != STATUS_DONE && worst != STATUS_ERROR) worst = status;
  }
  qsort(summaries->items, summaries->count, sizeof *summaries->items,
        worst_first);
  return worst;
}

void free_summaries(process_summaries *summaries) {
  for (size_t i = 0; i < summaries->count; i++) {
    free(summaries->items[i].job);
    free(summaries->items[i].suspect);
  }
  free(summaries->items);
}

static const char *verdict_text(const process_summary *summary) {
  switch (summary->verdict) {
    case HCEN_VERDICT_LEAK:
      return summary->certain ? "leak" : "leak, not certain";
    case HCEN_VERDICT_NO_LEAK:
      return summary->certain ? "no leak" : "no leak, not certain";
    default:
      return "too few frames";
  }
}

int print_process_table(const process_summaries *summaries) {
  hcen_table table = {0};
  hcen_table_add_column(&table, "VERDICT", HCEN_LEFT);
  hcen_table_add_column(&table, "RESIDENT", HCEN_RIGHT);
  hcen_table_add_column(&table, "PROCESS", HCEN_LEFT);
  hcen_table_add_column(&table, "PROFILE", HCEN_LEFT);
  hcen_table_add_column(&table, "SUSPECT", HCEN_LEFT);
  for (size_t i = 0; i < summaries->count; i++) {
    const process_summary *each = &summaries->items[i];
    hcen_style style =
        each->verdict == HCEN_VERDICT_LEAK ? HCEN_RED : HCEN_PLAIN;
    hcen_table_add_cell(&table, style, verdict_text(each));
    hcen_table_add_cell(&table, HCEN_PLAIN,
                        each->resident_bytes
                            ? hcen_format_bytes(each->resident_bytes).text
                            : "");
    hcen_table_add_cell(&table, HCEN_PLAIN, each->job ? each->job : "");
    hcen_table_add_cell(&table, HCEN_DIM, basename(each->file));
    hcen_table_add_cell(&table, HCEN_BOLD, each->suspect ? each->suspect : "");
  }
  return finish_table(&table);
}

static void write_processes(hcen_json *json,
                            const process_summaries *summaries) {
  hcen_json_begin_array(json, "processes");
  for (size_t i = 0; i < summaries->count; i++) {
    const process_summary *each = &summaries->items[i];
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "file", each->file);
    hcen_json_string(json, "job", each->job);
    hcen_json_uint(json, "pid", each->pid);
    hcen_json_string(json, "verdict", hcen_verdict_word(each->verdict));
    hcen_json_bool(json, "certain", each->certain);
    hcen_json_string(json, "suspect", each->suspect);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

/* The first suspect of each process, then the second of each, and so on. */
static void gather_suspects(const judged_profile *judged, size_t count,
                            hcen_findings *all) {
  all->suspect_count = 0;
  for (size_t rank = 0; rank < HCEN_MAX_SUSPECTS; rank++) {
    for (size_t i = 0; i < count && all->suspect_count < HCEN_MAX_SUSPECTS;
         i++) {
      if (rank < judged[i].findings->suspect_count)
        all->suspects[all->suspect_count++] =
            judged[i].findings->suspects[rank];
    }
  }
}

/* `all` borrows from each of `judged`. */
static int print_together(const process_summaries *summaries,
                          const judged_profile *judged, size_t count) {
  static char too_short[] =
      "Some processes ended too soon to be judged; `processes` says which.";
  hcen_findings *all = malloc(sizeof *all);
  if (!all) return fail_memory();
  *all = *judged[0].findings;
  gather_suspects(judged, count, all);
  if (all->verdict == HCEN_VERDICT_NO_LEAK && all->certain &&
      summaries->items[summaries->count - 1].verdict != HCEN_VERDICT_NO_LEAK) {
    all->certain = false;
    all->advice = too_short;
  }
  hcen_json json = begin_json();
  write_findings_members(&json, all);
  write_processes(&json, summaries);
  free(all);
  return finish_json(&json);
}

int print_processes_json(const process_summaries *summaries) {
  judged_profile judged[HCEN_MAX_SUSPECTS];
  size_t count = 0;
  int status;
  do {
    status = judge_file(summaries->items[count].file, NULL, &judged[count]);
    count++;
  } while (status == STATUS_DONE && count < HCEN_MAX_SUSPECTS &&
           count < summaries->count && summaries->items[count].suspect);
  if (status == STATUS_DONE) status = print_together(summaries, judged, count);
  while (count > 0) release(&judged[--count]);
  return status;
}
