#include <heapcensus/record.h>

enum { PAIR = 1, VECTOR = 2 };

static size_t size_of(void *context, const void *object, uint64_t tag,
                      unsigned *traits) {
  (void)context;
  const uintptr_t *words = object;
  if (tag == PAIR) return 3 * sizeof *words;
  *traits |= HCEN_SIZE_VARIES;
  return (2 + words[1]) * sizeof *words;
}

int main(void) {
  uintptr_t heap[] = {PAIR, 0, 0, VECTOR, 4, 0, 0, 0, 0, PAIR, 0, 0};
  hcen_block block = {heap, heap + sizeof heap / sizeof *heap};
  hcen_layout layout = {.size = sizeof layout, .size_of = size_of};

  hcen_config config = {.size = sizeof config, .out = "run.census"};
  hcen_recorder *recorder = hcen_open(&config, NULL);
  hcen_census *census = hcen_begin_heap(recorder);
  hcen_add_blocks(census, &layout, &block, 1);
  bool counted_all = hcen_total(census) == sizeof heap;
  hcen_end(census);
  return hcen_close(recorder, NULL) == HCEN_OK && counted_all ? 0 : 1;
}
