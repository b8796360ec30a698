#include "lib/base/error.h"
#include "lib/export/export.h"

static hcen_status write_jsonl(hcen_profile *profile,
                               const hcen_selection *selection, FILE *out,
                               hcen_error *error) {
  (void)profile, (void)selection, (void)out;
  return hcen_fail(error, HCEN_ERROR_ARGUMENT, "jsonl is not implemented");
}

const hcen_exporter hcen_jsonl_exporter = {
    .name = "jsonl", .binary = false, .write = write_jsonl};
