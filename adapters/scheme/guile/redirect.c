#include "adapters/scheme/guile/redirect.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "adapters/scheme/guile/recording.h"

void hcen_guile_redirect_primitive(SCM primitive, int required, int optional,
                                   scm_t_subr function) {
  if (!SCM_PRIMITIVE_P(primitive)) return;
  char name[HCEN_GUILE_TEXT];
  hcen_guile_text(scm_subr_name(primitive), name, sizeof name);
  SCM replacement = scm_c_make_gsubr(name, required, optional, 0, function);
  SCM_SET_CELL_WORD_1(primitive, SCM_CELL_WORD_1(replacement));
}

typedef struct redirection {
  const char *library, *name;
  hcen_guile_code function;
  bool was_made;
} redirection;

/* What the dynamic linker knows of one library. */
typedef struct linkage {
  uintptr_t base, read_only_start, read_only_end;
  uintptr_t entries[DT_NUM];
} linkage;

static linkage read_linkage(const struct dl_phdr_info *library) {
  linkage found = {.base = library->dlpi_addr};
  uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);
  for (size_t i = 0; i < library->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
    uintptr_t start = found.base + segment->p_vaddr;
    if (segment->p_type == PT_GNU_RELRO) {
      found.read_only_start = start & page_mask;
      found.read_only_end = (start + segment->p_memsz) & page_mask;
    }
    if (segment->p_type != PT_DYNAMIC) continue;
    for (const ElfW(Dyn) *entry = (const void *)start; entry->d_tag; entry++)
      if (entry->d_tag < DT_NUM)
        found.entries[entry->d_tag] = entry->d_un.d_ptr;
  }
  return found;
}

/* Some linkers have added the base to such an entry, and some have not. */
static const void *table_at(const linkage *library, size_t tag) {
  uintptr_t address = library->entries[tag];
  return (const void *)(address < library->base ? library->base + address
                                                : address);
}

static bool write_slot(const linkage *library, uintptr_t slot,
                       hcen_guile_code function) {
  void *start = (void *)library->read_only_start;
  size_t length = library->read_only_end - library->read_only_start;
  bool is_read_only = slot - library->read_only_start < length;
  if (is_read_only && mprotect(start, length, PROT_READ | PROT_WRITE) != 0)
    return false;
  __atomic_store_n((hcen_guile_code *)slot, function, __ATOMIC_SEQ_CST);
  if (is_read_only) mprotect(start, length, PROT_READ);
  return true;
}

static void redirect_in_table(const linkage *library, size_t table_tag,
                              size_t size_tag, redirection *wanted) {
  const ElfW(Sym) *symbols = table_at(library, DT_SYMTAB);
  const char *names = table_at(library, DT_STRTAB);
  const Elf64_Rela *table = table_at(library, table_tag);
  for (size_t i = 0; i < library->entries[size_tag] / sizeof *table; i++) {
    size_t symbol = ELF64_R_SYM(table[i].r_info);
    if (symbol && !table[i].r_addend &&
        strcmp(names + symbols[symbol].st_name, wanted->name) == 0)
      wanted->was_made |= write_slot(library, library->base + table[i].r_offset,
                                     wanted->function);
  }
}

static int redirect_in_library(struct dl_phdr_info *found, size_t size,
                               void *context) {
  (void)size;
  redirection *wanted = context;
  if (!strstr(found->dlpi_name, wanted->library)) return 0;
  linkage library = read_linkage(found);
  if (sizeof(void *) != 8 || library.entries[DT_PLTREL] == DT_REL) return 0;
  redirect_in_table(&library, DT_JMPREL, DT_PLTRELSZ, wanted);
  redirect_in_table(&library, DT_RELA, DT_RELASZ, wanted);
  return 0;
}

bool hcen_guile_redirect_import(hcen_guile_library library, const char *name,
                                hcen_guile_code function) {
  redirection wanted = {
      .library = library == HCEN_IN_GUILE ? "/libguile-3.0.so" : "/libgc.so",
      .name = name,
      .function = function};
  dl_iterate_phdr(redirect_in_library, &wanted);
  return wanted.was_made;
}
