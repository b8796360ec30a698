#include "tests/fuzz/import_checks.h"

// Bare bytes also reach format detection and gzip.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::Import("", data, size);
  fuzz::Import("main 1\nmain;a 2\nmain;b 3\n", data, size);
  return 0;
}
