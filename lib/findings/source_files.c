#include "lib/findings/source_files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/memory.h"

enum { LARGEST_SOURCE_FILE = 16 << 20 };

void hcen_source_files_free(hcen_source_files *sources) {
  while (sources->files) {
    hcen_source_file *file = sources->files;
    sources->files = file->next;
    hcen_buffer_free(&file->text);
    free((void *)file->lines);
    free(file);
  }
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* A profile can name any file, and what we quote may be passed on in a report.
 * Keys, passwords and settings are mostly hidden or have no extension. */
static bool looks_like_source(const char *name) {
  return name[0] && base_name(name)[0] != '.' && strchr(base_name(name), '.');
}

static bool read_regular_file(const char *path, hcen_buffer *text) {
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) return false;
  struct stat status;
  bool whole =
      fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
      status.st_size > 0 && status.st_size <= LARGEST_SOURCE_FILE &&
      hcen_buffer_reserve(text, (size_t)status.st_size) &&
      read(descriptor, text->bytes, (size_t)status.st_size) == status.st_size;
  if (whole) text->length = (size_t)status.st_size;
  close(descriptor);
  return whole;
}

/* `length` bytes of `folder`, which may be NULL, are put before `name`. */
static bool read_from(hcen_source_file *file, const char *folder, size_t length,
                      const char *name) {
  if (!folder) return false;
  hcen_buffer path = {0};
  hcen_buffer_append(&path, folder, length);
  hcen_buffer_printf(&path, "%s%s", length > 0 ? "/" : "", name);
  bool found = read_regular_file(hcen_buffer_text(&path), &file->text);
  if (path.failed) file->text.failed = true;
  hcen_buffer_free(&path);
  return found;
}

static bool read_in(hcen_source_file *file, const char *folder,
                    const char *name) {
  return read_from(file, folder, folder ? strlen(folder) : 0, name);
}

/* The given folder may stand for any folder along the name. */
static bool read_under_given(hcen_source_file *file, const char *folder) {
  for (const char *rest = file->name; rest; rest = strchr(rest + 1, '/')) {
    if (read_in(file, folder, rest)) return true;
  }
  return false;
}

/* A program is mostly built beside its sources, or in a folder below them. */
static bool read_above_program(const hcen_source_files *sources,
                               hcen_source_file *file) {
  if (!sources->job) return false;
  hcen_buffer program = {0};
  if (sources->job[0] != '/' && sources->run_folder) {
    hcen_buffer_printf(&program, "%s/", sources->run_folder);
  }
  hcen_buffer_append_text(&program, sources->job);
  const char *path = hcen_buffer_text(&program);
  bool found = false;
  for (size_t length = strnlen(path, PATH_MAX); length > 0 && !found;
       length--) {
    found = path[length] == '/' && read_from(file, path, length, file->name);
  }
  if (program.failed) file->text.failed = true;
  hcen_buffer_free(&program);
  return found;
}

static bool read_somewhere(const hcen_source_files *sources,
                           hcen_source_file *file) {
  const char *name = file->name;
  const char *profile = sources->profile_path;
  if (!looks_like_source(name)) return false;
  if (read_under_given(file, sources->given_folder)) return true;
  if (name[0] == '/') return read_in(file, "", name);
  return read_in(file, sources->run_folder, name) ||
         read_above_program(sources, file) || read_in(file, "", name) ||
         (profile && read_from(file, profile,
                               (size_t)(base_name(profile) - profile), name));
}

static bool split_lines(hcen_source_file *file) {
  char *line = (char *)hcen_buffer_text(&file->text);
  while (line && *line) {
    if (!HCEN_RESERVE(NULL, file->lines, file->line_capacity,
                      file->line_count + 1)) {
      return false;
    }
    file->lines[file->line_count++] = line;
    char *end = strchr(line, '\n');
    if (!end) break;
    if (end > line && end[-1] == '\r') end[-1] = '\0';
    *end = '\0';
    line = end + 1;
  }
  return true;
}

const hcen_source_file *hcen_source_file_named(hcen_source_files *sources,
                                               const char *name) {
  hcen_source_file *file = sources->files;
  while (file && strcmp(file->name, name) != 0) file = file->next;
  if (file) return file;
  file = calloc(1, sizeof *file);
  if (!file) return NULL;
  *file = (hcen_source_file){.next = sources->files, .name = name};
  sources->files = file;
  if (read_somewhere(sources, file) && !split_lines(file)) return NULL;
  return file->text.failed ? NULL : file;
}

const char *hcen_source_line(const hcen_source_file *file, uint64_t line) {
  return line >= 1 && line <= file->line_count ? file->lines[line - 1] : "";
}
