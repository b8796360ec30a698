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

const char *shown_symbol(uint32_t number) {
  value name = numbered_symbol(number);
  return library_global(name)->is_in_source ||
                 hcen_monitor_options(monitor)->data
             ? symbol_name(name)
             : "[*]";
}

static void describe_site(hcen_provenance *out, site_id site) {
  hcen_provenance_set(out, "origin", site == NO_SITE ? "library" : "user");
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

static const char *object_role(object_type type) {
  if (type == TYPE_PAIR || type == TYPE_VECTOR) return "spine";
  return type == TYPE_FRAME ? "frame" : NULL;
}

static void describe_object(hcen_provenance *out, object_type type,
                            site_id site) {
  const char *name = type >= TYPE_RECORD
                         ? shown_symbol(record_kind_of(type)->name)
                         : type_name(type);
  hcen_provenance_set(out, "role", object_role(type));
  hcen_provenance_set(out, "type", name);
  if (type == TYPE_CLOSURE && site != NO_SITE && site_at(site)->is_lambda) {
    describe(out, type_name(type), lambda_name(site).text, site);
  } else {
    describe(out, type_name(type), name, site);
  }
}

hcen_lookup describe_identity(void *context, uint64_t identity,
                              hcen_provenance *out) {
  (void)context;
  uint32_t root = (uint32_t)(identity >> ROOT_SHIFT);
  if (identity % 2 == 1) {
    describe_object(out, header_type(identity), header_site(identity));
  } else if ((identity & ROOT_TAG_MASK) == GLOBAL_TAG) {
    describe(out, "global", shown_symbol(symbol_number(global_name(root))),
             globals[root].definition);
    hcen_provenance_set(out, "role", "variable");
  } else if ((identity & ROOT_TAG_MASK) == FRAME_TAG && root != NO_SITE) {
    describe(out, "frame", site_procedure(root).text, root);
    hcen_provenance_set(out, "role", "frame");
  } else {
    describe(out, "root", "library", NO_SITE);
    hcen_provenance_set(out, "role", "root");
  }
  return HCEN_FOUND;
}
