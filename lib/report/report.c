#include "lib/report/report.h"

#include "lib/base/error.h"
#include "lib/profile/naming.h"
#include "lib/report/assets.h"
#include "lib/report/breakdown_data.h"
#include "lib/report/difference_data.h"
#include "lib/report/heap_data.h"
#include "lib/report/survey.h"

/* Data is JSON in a script element, which the page parses when it needs it. */
static hcen_json begin_block(FILE *out, const char *id) {
  fprintf(out, "<script type=\"application/json\" id=\"%s\">", id);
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
  return survey->frames[series->index] && series->key_count &&
         series->value_count &&
         (series != survey->heap || hcen_series_has_paths(series));
}

static hcen_status write_breakdown(hcen_json *json, hcen_profile *profile,
                                   const hcen_series_info *series,
                                   hcen_error *error) {
  hcen_selection selection = {.series = series->name};
  hcen_snapshot snapshot;
  hcen_status status =
      hcen_take_snapshot(profile, &selection, &snapshot, error);
  if (status == HCEN_OK && !hcen_write_breakdown_data(json, &snapshot))
    status = hcen_fail_memory(error);
  hcen_snapshot_free(&snapshot);
  return status;
}

static hcen_status write_breakdowns(hcen_json *json, hcen_profile *profile,
                                    const hcen_survey *survey,
                                    hcen_error *error) {
  const hcen_catalog *catalog = hcen_profile_catalog(profile);
  hcen_status status = HCEN_OK;
  hcen_json_begin_array(json, "breakdowns");
  for (size_t i = 0;
       status == HCEN_OK && i < hcen_catalog_series_count(catalog); i++) {
    const hcen_series_info *series = hcen_catalog_series_at(catalog, i);
    if (has_breakdown(series, survey))
      status = write_breakdown(json, profile, series, error);
  }
  hcen_json_end_array(json);
  return status;
}

static hcen_status write_run(FILE *out, const hcen_report_request *request,
                             size_t run, hcen_error *error) {
  hcen_profile *profile = request->profiles[run];
  hcen_request options = {.source_folder = request->source_folder};
  hcen_json json = begin_block(out, run ? "second-run" : "first-run");
  hcen_survey survey;
  hcen_status status =
      hcen_write_survey(&json, profile, &options, &survey, error);
  if (status == HCEN_OK && survey.heap)
    status =
        hcen_write_heap_data(&json, profile, survey.heap, survey.heap_buckets,
                             request->profiles[1] ? 2 : 1, error);
  if (status == HCEN_OK)
    status = write_breakdowns(&json, profile, &survey, error);
  hcen_timeline_free(survey.heap_buckets);
  return end_block(&json, status, error);
}

static hcen_status write_difference(FILE *out,
                                    const hcen_report_request *request,
                                    hcen_error *error) {
  hcen_json json = begin_block(out, "difference-data");
  hcen_status status =
      hcen_write_difference_data(&json, request->profiles, error);
  return end_block(&json, status, error);
}

hcen_status hcen_write_report(FILE *out, const hcen_report_request *request,
                              hcen_error *error) {
  fputs((const char *)hcen_page_start, out);
  hcen_status status = write_run(out, request, 0, error);
  if (request->profiles[1]) {
    if (status == HCEN_OK) status = write_run(out, request, 1, error);
    if (status == HCEN_OK) status = write_difference(out, request, error);
  }
  if (status == HCEN_OK) fputs((const char *)hcen_page_end, out);
  return status;
}
