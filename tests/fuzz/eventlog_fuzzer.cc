#include "tests/fuzz/import_checks.h"

namespace {

// Declares every type, so that short inputs reach the readers of events. Most
// have a length of their own, and so can be too short for their reader.
std::string MakeHeader() {
  std::string header = "hdrbhetb";
  for (int type = 0; type < 256; type++) {
    int size = type < 16 ? type : 0xffff;
    header += {'e', 't', 'b', 0, 0, char(type), char(size >> 8), char(size)};
    header.append(8, '\0').append("ete").push_back('\0');
  }
  return header + "hetehdredatb";
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const std::string header = MakeHeader();
  bool has_header = size >= 4 && std::memcmp(data, "hdrb", 4) == 0;
  fuzz::Import(has_header ? "" : header, data, size);
  return 0;
}
