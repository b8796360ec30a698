#include "lib/findings/findings.h"

#include <stdlib.h>

#include "lib/base/error.h"
#include "lib/findings/inquiry.h"

hcen_finding *hcen_add_finding(hcen_findings *findings, hcen_finding_kind kind,
                               double bytes, double seconds) {
  hcen_finding *finding = &findings->findings[findings->finding_count++];
  finding->kind = kind;
  finding->bytes = hcen_whole_bytes(bytes);
  finding->time_ns = hcen_whole_bytes(seconds * 1e9);
  return finding;
}

static int largest_first(const void *left, const void *right) {
  const hcen_finding *a = left;
  const hcen_finding *b = right;
  return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static bool inquire(hcen_inquiry *inquiry) {
  hcen_findings *findings = inquiry->findings;
  hcen_search *search = &inquiry->search;
  const hcen_profile *profile = inquiry->evidence.profile;
  const char *program = hcen_profile_note(profile, "program");
  inquiry->sources = (hcen_source_files){
      .given_folder = inquiry->request->source_folder,
      .run_folder = hcen_profile_note(profile, "directory"),
      .job = program ? program : hcen_profile_note(profile, "job"),
      .profile_path = hcen_profile_name(profile)};
  findings->resident = inquiry->evidence.resident;
  search->evidence = &inquiry->evidence;
  hcen_judge_init(&search->judge, search->evidence);
  if (!hcen_search_holders(search) || !hcen_search_bands(search)) return false;
  hcen_doubt_trades(search);
  if (!hcen_search_native(search) || !hcen_list_suspects(inquiry) ||
      !hcen_list_growers(inquiry) || !hcen_find_peak(inquiry) ||
      !hcen_find_waste(inquiry)) {
    return false;
  }
  qsort(findings->findings, findings->finding_count, sizeof(hcen_finding),
        largest_first);
  return hcen_find_limit(inquiry) && hcen_give_verdict(inquiry);
}

static void free_inquiry(hcen_inquiry *inquiry) {
  if (!inquiry) return;
  hcen_leads_free(&inquiry->search.leaks);
  hcen_leads_free(&inquiry->search.doubts);
  hcen_source_files_free(&inquiry->sources);
  hcen_evidence_free(&inquiry->evidence);
  free(inquiry->doubted_name);
  free(inquiry);
}

hcen_status hcen_find(hcen_profile *profile, const hcen_request *request,
                      hcen_findings **findings, hcen_error *error) {
  static const hcen_request whole_run = {0};
  hcen_inquiry *inquiry = calloc(1, sizeof *inquiry);
  *findings = calloc(1, sizeof **findings);
  hcen_status status = HCEN_ERROR_MEMORY;
  if (inquiry && *findings) {
    inquiry->request = request ? request : &whole_run;
    inquiry->findings = *findings;
    status = hcen_gather_evidence(&inquiry->evidence, profile,
                                  &inquiry->request->window, error);
    if (status == HCEN_OK && !inquire(inquiry)) status = HCEN_ERROR_MEMORY;
  }
  free_inquiry(inquiry);
  if (status == HCEN_OK) return status;
  hcen_findings_free(*findings);
  *findings = NULL;
  return status == HCEN_ERROR_MEMORY ? hcen_fail_memory(error) : status;
}

static void free_suspect(hcen_suspect *suspect) {
  hcen_subject_free(&suspect->subject);
  for (size_t i = 0; i < suspect->other_holder_count; i++) {
    free(suspect->other_holders[i].name);
  }
  free((void *)suspect->buckets);
}

void hcen_findings_free(hcen_findings *findings) {
  if (!findings) return;
  for (size_t i = 0; i < findings->suspect_count; i++) {
    free_suspect(&findings->suspects[i]);
  }
  for (size_t i = 0; i < findings->grower_count; i++) {
    free(findings->growers[i].name);
  }
  for (size_t i = 0; i < findings->finding_count; i++) {
    hcen_subject_free(&findings->findings[i].subject);
    free(findings->findings[i].cause);
  }
  free(findings->summary);
  free(findings->advice);
  free(findings);
}

const char *hcen_verdict_word(hcen_verdict verdict) {
  static const char *const words[] = {
      [HCEN_VERDICT_NO_LEAK] = "no-leak",
      [HCEN_VERDICT_LEAK] = "leak",
      [HCEN_VERDICT_TOO_FEW_FRAMES] = "too-few-frames",
  };
  return words[verdict];
}
