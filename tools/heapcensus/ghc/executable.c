#include "tools/heapcensus/ghc/executable.h"

#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_program(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
         access(path, X_OK) == 0;
}

bool find_on_path(const char *program, char *path) {
  if (strchr(program, '/')) {
    return snprintf(path, PATH_MAX, "%s", program) < PATH_MAX &&
           is_program(path);
  }
  for (const char *folder = getenv("PATH"); folder;) {
    int length = (int)strcspn(folder, ":");
    if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "",
                 program) < PATH_MAX &&
        is_program(path)) {
      return true;
    }
    folder = folder[length] ? folder + length + 1 : NULL;
  }
  return false;
}

bool open_executable(executable *file, const char *program) {
  char path[PATH_MAX];
  if (!find_on_path(program, path)) return false;
  file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (file->descriptor < 0) return false;
  elf_version(EV_CURRENT);
  file->elf = elf_begin(file->descriptor, ELF_C_READ_MMAP, NULL);
  if (elf_kind(file->elf) == ELF_K_ELF) return true;
  close_executable(file);
  return false;
}

void close_executable(executable *file) {
  elf_end(file->elf);
  close(file->descriptor);
}

const char *find_needed_library(const executable *file, const char *prefix) {
  for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC) {
      continue;
    }
    Elf_Data *entries = elf_getdata(section, NULL);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(entries, i, &entry); i++) {
      if (entry.d_tag != DT_NEEDED) continue;
      const char *name =
          elf_strptr(file->elf, header.sh_link, entry.d_un.d_val);
      if (name && strncmp(name, prefix, strlen(prefix)) == 0) return name;
    }
  }
  return NULL;
}

bool contains_text(const executable *file, const char *text) {
  size_t size;
  const char *bytes = elf_rawfile(file->elf, &size);
  return bytes && memmem(bytes, size, text, strlen(text));
}
