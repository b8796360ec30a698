#include "lib/findings/findings_output.h"

static void write_members(hcen_json *json, const hcen_subject *subject) {
  hcen_json_begin_array(json, "members");
  for (size_t i = 0; i < subject->member_count; i++) {
    const hcen_member *member = &subject->members[i];
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "id", member->bucket->id);
    hcen_json_string(json, "name", member->name);
    hcen_json_uint(json, "bytes", hcen_whole_bytes(member->bytes));
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

static void write_sites(hcen_json *json, const hcen_subject *subject) {
  static const char *const roles[] = {[HCEN_SITE_ALLOCATES] = "allocates",
                                      [HCEN_SITE_HOLDS] = "holds",
                                      [HCEN_SITE_WRITES] = "writes",
                                      [HCEN_SITE_STARTS] = "starts",
                                      [HCEN_SITE_RECURSES] = "recurses"};
  hcen_json_begin_array(json, "sites");
  for (size_t i = 0; i < subject->site_count; i++) {
    const hcen_site *site = &subject->sites[i];
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "role", roles[site->role]);
    hcen_json_string(json, "file", site->file);
    hcen_json_uint(json, "line", site->line);
    hcen_json_string(json, "name", site->name);
    hcen_json_string(json, "source", site->source);
    hcen_json_bool(json, "inferred", false);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
}

/* Leaves the object open. */
static void begin_subject(hcen_json *json, const hcen_subject *subject) {
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "name", subject->name);
  hcen_json_string(json, "summary", subject->summary);
  write_members(json, subject);
  hcen_json_begin_array(json, "holders");
  for (size_t i = 0; i < subject->holder_count; i++) {
    hcen_json_string(json, NULL, subject->holders[i]);
  }
  hcen_json_end_array(json);
  write_sites(json, subject);
}

static void write_suspect(hcen_json *json, const hcen_suspect *suspect) {
  const hcen_shape *shape = &suspect->shape;
  begin_subject(json, &suspect->subject);
  hcen_json_string(json, "memory",
                   suspect->memory == HCEN_MEMORY_NATIVE ? "native" : "heap");
  hcen_json_string(json, "shape", hcen_shape_word(shape->kind));
  hcen_json_double(json, "bytes_per_second", shape->bytes_per_second);
  hcen_json_uint(json, "bytes", hcen_whole_bytes(shape->rise_bytes));
  hcen_json_double(json, "from", shape->from_seconds);
  hcen_json_double(json, "to", shape->to_seconds);
  hcen_json_bool(json, "thunk_chain", suspect->thunk_chain);
  hcen_json_uint(json, "alone_bytes", suspect->alone_bytes);
  hcen_json_uint(json, "shared_bytes", suspect->shared_bytes);
  hcen_json_begin_array(json, "other_holders");
  for (size_t i = 0; i < suspect->other_holder_count; i++) {
    hcen_json_begin_object(json, NULL);
    hcen_json_string(json, "name", suspect->other_holders[i].name);
    hcen_json_uint(json, "bytes", suspect->other_holders[i].bytes);
    hcen_json_end_object(json);
  }
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

static void write_grower(hcen_json *json, const hcen_grower *grower) {
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "name", grower->name);
  hcen_json_change(json, "bytes", grower->first_bytes, grower->last_bytes);
  hcen_json_uint(json, "first_bytes", grower->first_bytes);
  hcen_json_uint(json, "last_bytes", grower->last_bytes);
  hcen_json_string(json, "shape", hcen_shape_word(grower->shape));
  hcen_json_end_object(json);
}

static void write_finding(hcen_json *json, const hcen_finding *finding) {
  static const char *const kinds[] = {[HCEN_FINDING_PEAK] = "peak",
                                      [HCEN_FINDING_WASTE] = "waste",
                                      [HCEN_FINDING_LIMIT] = "limit"};
  begin_subject(json, &finding->subject);
  hcen_json_string(json, "kind", kinds[finding->kind]);
  hcen_json_string(json, "cause", finding->cause);
  hcen_json_uint(json, "bytes", finding->bytes);
  hcen_json_seconds(json, "time", finding->time_ns);
  hcen_json_end_object(json);
}

void hcen_findings_write_json(hcen_json *json, const char *key,
                              const hcen_findings *findings) {
  hcen_json_begin_object(json, key);
  hcen_json_string(json, "verdict", hcen_verdict_word(findings->verdict));
  hcen_json_bool(json, "certain", findings->certain);
  hcen_json_string(json, "summary", findings->summary);
  hcen_json_string(json, "advice", findings->advice);
  hcen_json_uint(json, "frames", findings->frames);
  hcen_json_string(json, "shape", hcen_shape_word(findings->heap_shape.kind));
  hcen_json_begin_array(json, "suspects");
  for (size_t i = 0; i < findings->suspect_count; i++) {
    write_suspect(json, &findings->suspects[i]);
  }
  hcen_json_end_array(json);
  hcen_json_uint(json, "ignored", findings->ignored_count);
  hcen_json_begin_array(json, "growers");
  for (size_t i = 0; i < findings->grower_count; i++) {
    write_grower(json, &findings->growers[i]);
  }
  hcen_json_end_array(json);
  hcen_json_begin_array(json, "findings");
  for (size_t i = 0; i < findings->finding_count; i++) {
    write_finding(json, &findings->findings[i]);
  }
  hcen_json_end_array(json);
  hcen_resident_write_json(json, "resident", &findings->resident);
  hcen_json_end_object(json);
}
