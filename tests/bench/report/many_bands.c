/* Writes a census that is hard on the report: every band has its own name and
 * provenance, is in every frame, and changes at random in each.
 * Usage: many_bands OUT BANDS FRAMES */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "heapcensus/record.h"

static void set_numbered(hcen_provenance *out, const char *key,
                         const char *before, uint64_t number,
                         const char *after) {
  char text[80];
  snprintf(text, sizeof text, "%s%" PRIu64 "%s", before, number, after);
  hcen_provenance_set(out, key, text);
}

static hcen_lookup describe(void *context, uint64_t band,
                            hcen_provenance *out) {
  (void)context;
  set_numbered(out, "name", "handleRequest", band, "");
  set_numbered(out, "kind", "THUNK_", band % 12, "");
  set_numbered(out, "type", "Map Text Record", band % 1500, "");
  set_numbered(out, "label", "binding", band / 4, "");
  set_numbered(out, "module", "Service.Part", band / 100, "");
  set_numbered(out, "file", "src/Service/Part", band / 100, ".hs");
  hcen_provenance_set_number(out, "line", 1 + band % 100 / 2);
  return HCEN_FOUND;
}

static uint64_t next_random(uint64_t *state) {
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  return *state >> 33;
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  uint64_t bands = strtoull(argv[2], NULL, 10);
  uint64_t frames = strtoull(argv[3], NULL, 10);
  hcen_config config = {.size = sizeof config,
                        .out = argv[1],
                        .describe = describe,
                        .report = hcen_report_to_stderr};
  hcen_recorder *recorder = hcen_open(&config, NULL);
  uint64_t random = 1;
  for (uint64_t frame = 0; frame < frames; frame++) {
    hcen_census *census = hcen_begin_heap(recorder);
    hcen_set_time(census, (frame + 1) * 100000000);
    for (uint64_t band = 0; band < bands; band++) {
      uint64_t usual = 20 + 200000 / (band + 1);
      uint64_t objects = usual + next_random(&random) % usual;
      if (band == 3) objects += frame * 100;
      hcen_add_row(census, &band, (uint64_t[]){objects * 24, objects});
    }
    hcen_end(census);
  }
  return recorder && hcen_close(recorder, NULL) == HCEN_OK ? 0 : 1;
}
