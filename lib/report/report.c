#include "lib/report/report.h"

#include "lib/base/error.h"
#include "lib/findings/findings_output.h"
#include "lib/profile/naming.h"
#include "lib/report/assets.h"
#include "lib/report/breakdown_data.h"
#include "lib/report/difference_data.h"
#include "lib/report/heap_data.h"
#include "lib/report/severity.h"
#include "lib/report/survey.h"
#include "lib/report/suspect_data.h"

/* Data is JSON in a script element. */
static hcen_json begin_block(FILE *out, const char *kind) {
  fprintf(out, "<script type=\"application/json\" class=\"%s\">", kind);
  hcen_json json = {.file = out, .in_script = true};
  hcen_json_begin_object(&json, NULL);
  return json;
}

static hcen_status end_block(hcen_json *json, hcen_status status,
                             hcen_error *error) {
  FILE *out = json->file;
  hcen_json_end_object(json);
  bool finished = hcen_json_finish(json);
  fputs("</script>\n", out);
  return status != HCEN_OK || finished ? status : hcen_fail_memory(error);
}

/* The heap has its chart and table, so it needs one only for its stacks. */
static bool has_breakdown(const hcen_series_info *series,
                          const hcen_survey *survey) {
  return survey->sizes[series->index].frames && series->key_count &&
         series->value_count &&
         (series != survey->heap || hcen_series_has_paths(series));
}

static hcen_status write_breakdowns(hcen_json *json, hcen_profile *profile,
                                    const hcen_survey *survey, size_t runs,
                                    hcen_error *error) {
  const hcen_catalog *catalog = hcen_profile_catalog(profile);
  size_t count = hcen_catalog_series_count(catalog);
  hcen_status status = HCEN_OK;
  hcen_json_begin_array(json, "breakdowns");
  for (size_t i = 0; status == HCEN_OK && i < count; i++) {
    const hcen_series_info *series = hcen_catalog_series_at(catalog, i);
    if (has_breakdown(series, survey))
      status = hcen_write_breakdown_data(json, profile, series,
                                         survey->sizes[i], runs, error);
  }
  hcen_json_end_array(json);
  return status;
}

static hcen_status write_findings(hcen_json *json, hcen_profile *profile,
                                  const hcen_request *request,
                                  const hcen_series_info *heap,
                                  hcen_error *error) {
  hcen_findings *findings;
  hcen_status status = hcen_find(profile, request, &findings, error);
  if (status == HCEN_OK) {
    hcen_findings_write_json(json, "findings", findings);
    hcen_json_double(json, "severity", hcen_severity(findings));
    status = hcen_write_suspect_data(json, profile, findings, heap, error);
  }
  hcen_findings_free(findings);
  return status;
}

void hcen_report_begin(FILE *out) { fputs((const char *)hcen_page_start, out); }

hcen_status hcen_report_add_profile(FILE *out, hcen_profile *profile,
                                    const hcen_report_request *request,
                                    hcen_error *error) {
  size_t runs = request->profile_count;
  hcen_json json = begin_block(out, "run");
  hcen_json_string(&json, "adviceOnLines", request->advice_on_lines);
  hcen_survey survey;
  hcen_status status = hcen_write_survey(&json, profile, &survey, error);
  if (status == HCEN_OK)
    status =
        write_findings(&json, profile, &request->findings, survey.heap, error);
  if (status == HCEN_OK && survey.heap)
    status = hcen_write_heap_data(&json, profile, survey.heap,
                                  survey.heap_buckets, runs, error);
  if (status == HCEN_OK)
    status = write_breakdowns(&json, profile, &survey, runs, error);
  hcen_timeline_free(survey.heap_buckets);
  return end_block(&json, status, error);
}

hcen_status hcen_report_add_difference(FILE *out,
                                       hcen_profile *const profiles[2],
                                       hcen_error *error) {
  hcen_json json = begin_block(out, "difference");
  hcen_status status = hcen_write_difference_data(&json, profiles, error);
  return end_block(&json, status, error);
}

void hcen_report_end(FILE *out) { fputs((const char *)hcen_page_end, out); }
