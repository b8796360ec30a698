#include "tools/heapcensus/ghc/executable.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  off_t size = lseek(descriptor, 0, SEEK_END);
  void *bytes = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  *file = (executable){bytes, (size_t)size};
  return bytes != MAP_FAILED;
}

void close_executable(executable *file) {
  munmap((void *)file->bytes, file->size);
}

static bool read_at(const executable *file, size_t offset, void *out,
                    size_t length) {
  if (offset > file->size || length > file->size - offset) return false;
  memcpy(out, file->bytes + offset, length);
  return true;
}

static bool read_section(const executable *file, size_t number,
                         ElfW(Shdr) * section) {
  ElfW(Ehdr) header;
  return read_at(file, 0, &header, sizeof header) &&
         memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
         header.e_shentsize == sizeof *section && number < header.e_shnum &&
         read_at(file, header.e_shoff + number * sizeof *section, section,
                 sizeof *section);
}

static bool find_dynamic_section(const executable *file, ElfW(Shdr) * section) {
  for (size_t number = 0; read_section(file, number, section); number++) {
    if (section->sh_type == SHT_DYNAMIC) return true;
  }
  return false;
}

static const char *string_at(const executable *file, size_t offset) {
  bool ends = offset < file->size &&
              memchr(file->bytes + offset, 0, file->size - offset);
  return ends ? file->bytes + offset : "";
}

const char *find_needed_library(const executable *file, const char *prefix) {
  ElfW(Shdr) dynamic, strings;
  if (!find_dynamic_section(file, &dynamic) ||
      !read_section(file, dynamic.sh_link, &strings)) {
    return NULL;
  }
  ElfW(Dyn) entry;
  for (size_t at = dynamic.sh_offset;
       read_at(file, at, &entry, sizeof entry) && entry.d_tag != DT_NULL;
       at += sizeof entry) {
    if (entry.d_tag != DT_NEEDED) continue;
    const char *name = string_at(file, strings.sh_offset + entry.d_un.d_val);
    if (strncmp(name, prefix, strlen(prefix)) == 0) return name;
  }
  return NULL;
}
