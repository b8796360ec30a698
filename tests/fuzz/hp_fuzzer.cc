#include "tests/fuzz/import_checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  fuzz::Import("SAMPLE_UNIT \"seconds\"\n", data, size);
  fuzz::Import("JOB \"p +RTS -hd\"\nBEGIN_SAMPLE 1.0\n", data, size);
  return 0;
}
