#include <algorithm>
#include <cstring>
#include <string>

extern "C" {
#include "adapters/ghc/provenance/elf_symbols.h"
#include "heapcensus/ghc_names.h"
}

namespace {

void ReadAsName(const std::string &text) {
  hcen_ghc_symbol parts;
  hcen_ghc_parse_symbol(text.c_str(), &parts);
  hcen_ghc_span span;
  hcen_ghc_parse_span(text.c_str(), &span);
  char out[40];
  hcen_z_decode(text.data(), text.size(), out, sizeof out);
  hcen_ghc_table_name(text.c_str(), "Main", "", out, sizeof out);
}

// Every word of the file is tried as an address, so its own symbols are hit.
void ReadAsProgram(const uint8_t *data, size_t size) {
  hcen_symbols *symbols = hcen_symbols_open_memory(data, size, 0);
  for (size_t at = 0; symbols && at + 8 <= std::min<size_t>(size, 8192);
       at += 4) {
    uint64_t address = 0;
    std::memcpy(&address, data + at, hcen_symbols_word_size(symbols));
    char name[64];
    if (hcen_symbols_find(symbols, address, "_info", name, sizeof name)) {
      ReadAsName(name);
    }
    hcen_symbols_read_code(symbols, address, 4, &address);
  }
  hcen_symbols_close(symbols);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ReadAsName(std::string(data, data + size));
  ReadAsProgram(data, size);
  return 0;
}
