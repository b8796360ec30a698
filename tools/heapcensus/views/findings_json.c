#include "tools/heapcensus/views/findings_json.h"

#include "lib/findings/findings_output.h"

void write_findings_members(hcen_json *json, const hcen_findings *findings) {
  hcen_json object = {0};
  hcen_findings_write_json(&object, NULL, findings);
  if (object.text.failed) {
    json->text.failed = true;
  } else {
    hcen_buffer_truncate(&object.text, object.text.length - 1);
    hcen_json_raw(json, NULL, hcen_buffer_text(&object.text) + 1);
  }
  hcen_json_finish(&object);
}
