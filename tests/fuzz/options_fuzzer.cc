#include <cstdlib>
#include <cstring>
#include <string>

#include "heapcensus/record.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::string text(data, data + size);
  uint64_t choice = 0;
  const hcen_option own = {"only", HCEN_OPTION_CHOICE, "all|thunks", &choice};
  hcen_options options = {sizeof options};
  hcen_error error = {};
  bool parsed =
      hcen_options_parse(text.c_str(), &options, &own, 1, &error) == HCEN_OK;
  bool explained = std::strncmp(error.message, "bad option '", 12) == 0 &&
                   !std::strchr(error.message, '\n');
  bool in_range = choice <= 1 && options.holders <= 1 &&
                  options.budget_ppm <= 1000000 &&
                  std::strlen(options.out) < sizeof options.out;
  if (parsed == explained || !in_range) std::abort();
  return 0;
}
