#include "lib/ghc/import/program.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/error.h"
#include "lib/base/memory.h"

typedef struct table_symbol {
  uint64_t address;
  const char *name;
} table_symbol;

struct hcen_program {
  int descriptor;
  Elf *elf;
  table_symbol *symbols; /* By address. */
  size_t count, capacity;
};

static bool names_a_table(const char *name) {
  const char *suffix = name ? strrchr(name, '_') : NULL;
  return suffix && strcmp(suffix, "_info") == 0;
}

static bool add_symbols(hcen_program *program, Elf_Scn *section,
                        size_t names_section) {
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
    const char *name = elf_strptr(program->elf, names_section, symbol.st_name);
    if (symbol.st_shndx == SHN_UNDEF || !names_a_table(name)) continue;
    if (!HCEN_RESERVE(NULL, program->symbols, program->capacity,
                      program->count + 1)) {
      return false;
    }
    program->symbols[program->count++] = (table_symbol){symbol.st_value, name};
  }
  return true;
}

static int compare_addresses(const void *a, const void *b) {
  uint64_t left = ((const table_symbol *)a)->address;
  uint64_t right = ((const table_symbol *)b)->address;
  return (left > right) - (left < right);
}

static hcen_status index_symbols(hcen_program *program, const char *path,
                                 hcen_error *error) {
  if (program->descriptor < 0) {
    return hcen_fail_errno(error, errno, "%s: cannot read", path);
  }
  elf_version(EV_CURRENT);
  program->elf = elf_begin(program->descriptor, ELF_C_READ, NULL);
  if (elf_kind(program->elf) != ELF_K_ELF) {
    return hcen_fail(error, HCEN_ERROR_FORMAT,
                     "%s: not an ELF program; give --exe the program that was "
                     "profiled",
                     path);
  }
  GElf_Shdr header;
  for (Elf_Scn *at = NULL;
       gelf_getshdr(at = elf_nextscn(program->elf, at), &header);) {
    if ((header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) &&
        !add_symbols(program, at, header.sh_link)) {
      return hcen_fail_memory(error);
    }
  }
  if (program->count > 0) {
    qsort(program->symbols, program->count, sizeof *program->symbols,
          compare_addresses);
  }
  return HCEN_OK;
}

hcen_program *hcen_program_open(const char *path, hcen_error *error) {
  hcen_program *program = calloc(1, sizeof *program);
  if (!program) {
    hcen_fail_memory(error);
    return NULL;
  }
  program->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (index_symbols(program, path, error) == HCEN_OK) return program;
  hcen_program_close(program);
  return NULL;
}

void hcen_program_close(hcen_program *program) {
  if (!program) return;
  elf_end(program->elf);
  if (program->descriptor >= 0) close(program->descriptor);
  free(program->symbols);
  free(program);
}

size_t hcen_program_word_size(const hcen_program *program) {
  return gelf_getclass(program->elf) == ELFCLASS32 ? 4 : 8;
}

const char *hcen_program_table_symbol(const hcen_program *program,
                                      uint64_t address) {
  if (program->count == 0) return NULL;
  const table_symbol *found =
      bsearch(&(table_symbol){.address = address}, program->symbols,
              program->count, sizeof *found, compare_addresses);
  return found ? found->name : NULL;
}

uint32_t hcen_program_half_word(const hcen_program *program, uint64_t address) {
  size_t width = hcen_program_word_size(program) / 2;
  GElf_Shdr header;
  for (Elf_Scn *at = NULL;
       gelf_getshdr(at = elf_nextscn(program->elf, at), &header);) {
    uint64_t offset = address - header.sh_addr;
    if (!(header.sh_flags & SHF_EXECINSTR) || offset >= header.sh_size)
      continue;
    const Elf_Data *code = elf_getdata(at, NULL);
    if (!code || !code->d_buf || offset + width > code->d_size) return 0;
    const uint8_t *bytes = (const uint8_t *)code->d_buf + offset;
    bool big_endian = elf_getident(program->elf, NULL)[EI_DATA] == ELFDATA2MSB;
    uint32_t value = 0;
    for (size_t i = 0; i < width; i++) {
      value = value << 8 | bytes[big_endian ? i : width - 1 - i];
    }
    return value;
  }
  return 0;
}
