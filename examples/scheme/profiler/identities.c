/* Says what each identity in the series "heap" and "holders" stands for. */
#include "examples/scheme/profiler/parts.h"
#include "examples/scheme/runtime/objects.h"

enum { GLOBAL_TAG = 2, FRAME_TAG = 4, ROOT_SHIFT = 3, ROOT_TAG_MASK = 7 };

uint64_t global_root(global_id global) {
  return (uint64_t)global << ROOT_SHIFT | GLOBAL_TAG;
}

uint64_t frame_root(site_id site) {
  return (uint64_t)site << ROOT_SHIFT | FRAME_TAG;
}

static void describe_site(hcen_provenance *out, site_id site) {
  if (site == NO_SITE) {
    hcen_provenance_set(out, "module", "library");
    return;
  }
  const site_info *info = site_at(site);
  hcen_provenance_set(out, "file", info->file->name);
  hcen_provenance_set_number(out, "line", info->line);
  hcen_provenance_set_number(out, "column", info->column);
  hcen_provenance_set(out, "label", site_procedure(site).text);
  hcen_provenance_set(out, "expression", site_expression(site).text);
}

static void describe(hcen_provenance *out, const char *kind, const char *name,
                     site_id site) {
  hcen_provenance_set(out, "kind", kind);
  hcen_provenance_set(out, "name", name);
  describe_site(out, site);
}

static void describe_object(hcen_provenance *out, object_type type,
                            site_id site) {
  const char *name = type >= TYPE_RECORD ? record_name(type) : type_name(type);
  hcen_provenance_set(out, "type", name);
  if (type == TYPE_CLOSURE && site != NO_SITE && site_at(site)->is_lambda) {
    describe(out, type_name(type), lambda_name(site).text, site);
  } else {
    describe(out, type_name(type), name, site);
  }
}

static hcen_lookup describe_identity(void *context, uint64_t identity,
                                     hcen_provenance *out) {
  (void)context;
  uint32_t root = (uint32_t)(identity >> ROOT_SHIFT);
  if (identity % 2 == 1) {
    describe_object(out, header_type(identity), header_site(identity));
  } else if ((identity & ROOT_TAG_MASK) == GLOBAL_TAG) {
    describe(out, "global", symbol_name(global_name(root)),
             globals[root].definition);
  } else if ((identity & ROOT_TAG_MASK) == FRAME_TAG && root != NO_SITE) {
    describe(out, "frame", site_procedure(root).text, root);
  } else {
    describe(out, "root", "library", NO_SITE);
  }
  return HCEN_FOUND;
}

hcen_domain *declare_identities(hcen_recorder *recorder) {
  hcen_domain_config config = {.size = sizeof config,
                               .name = "allocation-site",
                               .describe = describe_identity};
  return hcen_declare_domain(recorder, &config);
}
