#include <elf.h>
#include <gtest/gtest.h>
#include <link.h>

#include <cstring>
#include <memory>
#include <string>

extern "C" {
#include "adapters/ghc/provenance/elf_symbols.h"
#include "heapcensus/ghc_names.h"

int PlantedFunction() { return 7; }
}

namespace {

using Symbols = std::unique_ptr<hcen_symbols, decltype(&hcen_symbols_close)>;

std::string Find(const Symbols &symbols, uint64_t address) {
  char name[64];
  return hcen_symbols_find(symbols.get(), address, "_info", name, sizeof name)
             ? name
             : "none";
}

// Code at 0x1000, with two symbols at 0x1004 and an undefined one at 0x1008.
template <typename Header, typename Section, typename Symbol>
std::string MakeElf(unsigned char elf_class) {
  struct File {
    Header header;
    Section sections[4];
    Symbol symbols[4];
    char names[24];
    uint32_t code[2];
  } file = {{}, {}, {}, "\0alias\0go_info\0absent", {0, 0x12345678}};
  std::memcpy(file.header.e_ident, ELFMAG, SELFMAG);
  file.header.e_ident[EI_CLASS] = elf_class;
  file.header.e_ident[EI_DATA] =
      __BYTE_ORDER == __BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB;
  file.header.e_shoff = offsetof(File, sections);
  file.header.e_shnum = 4;
  file.sections[1] = {0,      SHT_PROGBITS,         SHF_EXECINSTR,
                      0x1000, offsetof(File, code), sizeof file.code};
  file.sections[2] = {
      0, SHT_SYMTAB, 0, 0, offsetof(File, symbols), sizeof file.symbols, 3};
  file.sections[3] = {0, SHT_STRTAB, 0, 0, offsetof(File, names), 24};
  const unsigned names[] = {0, 1, 7, 15};
  for (int i = 1; i < 4; i++) {
    file.symbols[i].st_name = names[i];
    file.symbols[i].st_value = i < 3 ? 0x1004 : 0x1008;
    file.symbols[i].st_shndx = i < 3;
  }
  return std::string(reinterpret_cast<char *>(&file), sizeof file);
}

const std::string kFiles[] = {
    MakeElf<Elf32_Ehdr, Elf32_Shdr, Elf32_Sym>(ELFCLASS32),
    MakeElf<Elf64_Ehdr, Elf64_Shdr, Elf64_Sym>(ELFCLASS64)};

Symbols Open(const std::string &file, uint64_t bias) {
  return {hcen_symbols_open_memory(file.data(), file.size(), bias),
          hcen_symbols_close};
}

TEST(Symbols, FindsOnlyTheExactAddressInEitherClass) {
  for (const std::string &file : kFiles) {
    Symbols symbols = Open(file, 0x50000);
    ASSERT_TRUE(symbols);
    EXPECT_EQ(Find(symbols, 0x51004), "go_info");
    EXPECT_EQ(Find(symbols, 0x51005), "none");
    EXPECT_EQ(Find(symbols, 0x51008), "none");
    uint64_t value = 0;
    EXPECT_TRUE(hcen_symbols_read_code(symbols.get(), 0x51004, 4, &value));
    EXPECT_EQ(value, 0x12345678U);
    EXPECT_FALSE(hcen_symbols_read_code(symbols.get(), 0x51005, 4, &value));
  }
}

TEST(Symbols, RefusesAFileThatLacksItsTables) {
  for (const std::string &file : kFiles) {
    for (size_t length = 0; length + 8 < file.size(); length++) {
      EXPECT_FALSE(Open(file.substr(0, length), 0)) << length;
      EXPECT_EQ(errno, ENOEXEC);
    }
  }
}

TEST(Symbols, NamesAFunctionOfTheRunningProgram) {
  uint64_t bias = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *program, size_t, void *out) {
        *static_cast<uint64_t *>(out) = program->dlpi_addr;
        return 1;
      },
      &bias);
  Symbols symbols(hcen_symbols_open("/proc/self/exe", bias),
                  hcen_symbols_close);
  ASSERT_TRUE(symbols);
  EXPECT_EQ(Find(symbols, reinterpret_cast<uintptr_t>(&PlantedFunction)),
            "PlantedFunction");
}

std::string Decode(const std::string &encoded, size_t capacity = 64) {
  char out[64];
  return hcen_z_decode(encoded.data(), encoded.size(), out, capacity) ? out
                                                                      : "bad";
}

TEST(GhcNames, UndoesTheZEncoding) {
  EXPECT_EQ(Decode("zdwloopzq"), "$wloop'");
  EXPECT_EQ(Decode("ZCzlzazg"), ":<&>");
  EXPECT_EQ(Decode("ZZipzuzz"), "Zip_z");
  EXPECT_EQ(Decode("Z0T") + Decode("Z3T"), "()(,,)");
  EXPECT_EQ(Decode("Z1H") + Decode("Z2H"), "(# #)(#,#)");
  EXPECT_EQ(Decode("Grz0f6Uz0dfUez6728Uz1d54fU"), "Größe木𝕏");
  for (const char *bad : {"z", "zx", "Z3", "z12", "z0U", "Z999999999999T"}) {
    EXPECT_EQ(Decode(bad), "bad") << bad;
  }
  EXPECT_EQ(Decode("four", 4), "bad");
}

std::string NameOf(const char *symbol) {
  hcen_ghc_symbol parts;
  return hcen_ghc_parse_symbol(symbol, &parts) ? parts.name : "none";
}

TEST(GhcNames, NamesSymbolsAsTheClosureTypeProfileDoes) {
  EXPECT_EQ(NameOf("base_GHCziMaybe_Just_con_info"), "base:GHC.Maybe.Just");
  EXPECT_EQ(NameOf("Main_Row_con_info"), "main:Main.Row");
  EXPECT_EQ(NameOf("HUnitzm1zi6_TestziHUnit_Label_con_info"),
            "HUnit-1.6:Test.HUnit.Label");
  EXPECT_EQ(NameOf("base_GHCziBase_zpzp_info"), "GHC.Base.++");
  EXPECT_EQ(NameOf("stg_ap_2_upd_info"), "stg_ap_2_upd");
  EXPECT_EQ(NameOf("memcpy"), "none");
}

std::string SpanOf(const std::string &text) {
  hcen_ghc_span s;
  if (!hcen_ghc_parse_span(text.c_str(), &s)) return "none";
  std::string parts = text.substr(0, s.file_length);
  for (uint32_t n : {s.line, s.column, s.end_line, s.end_column}) {
    parts += " " + std::to_string(n);
  }
  return parts;
}

TEST(GhcNames, ReadsEachFormOfSpan) {
  EXPECT_EQ(SpanOf("F.hs:1:2"), "F.hs 1 2 1 2");
  EXPECT_EQ(SpanOf("C:\\a:1\\F.hs:1:2-9"), "C:\\a:1\\F.hs 1 2 1 9");
  EXPECT_EQ(SpanOf("F.hs:(1,2)-(3,4)"), "F.hs 1 2 3 4");
  for (const char *none : {"", ":", "<entire-module>", "F.hs:1:", ":1:2"}) {
    EXPECT_EQ(SpanOf(none), "none") << none;
  }
}

}  // namespace
