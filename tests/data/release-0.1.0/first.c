#include <heapcensus/record.h>

int main(void) {
  hcen_config config = {.size = sizeof config, .out = "run.census"};
  hcen_recorder *recorder = hcen_open(&config, NULL);
  hcen_census *census = hcen_begin_heap(recorder);
  for (int object = 0; object < 1000; object++) {
    hcen_add(census, /* identity */ object % 3, /* bytes */ 24);
  }
  hcen_end(census);
  return hcen_close(recorder, NULL);
}
