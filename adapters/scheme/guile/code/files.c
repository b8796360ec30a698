#include "adapters/scheme/guile/code/files.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "adapters/scheme/guile/memory.h"
#include "adapters/scheme/guile/recording.h"

/* Forms take several times the room of their text. */
enum { MOST_TEXT_KEPT = 8 << 20 };

static SCM load_path, folders_of_runtime, folders_of_libraries;
static char first_folder[PATH_MAX];
static struct timespec start_time;

static hcen_word_table files_by_name;
static hcen_guile_file *first_file, **end_of_files = &first_file;
static size_t text_kept;

const char *hcen_guile_origin_name(hcen_guile_origin origin) {
  return (const char *[]){"user", "library", "runtime"}[origin];
}

static SCM real_folder(SCM folder) {
  char path[PATH_MAX], real[PATH_MAX];
  hcen_guile_text(folder, path, sizeof path);
  return realpath(path, real) ? scm_from_utf8_string(real) : folder;
}

void hcen_guile_files_start(void) {
  load_path = scm_c_public_variable("guile", "%load-path");
  folders_of_runtime = scm_list_1(real_folder(scm_sys_library_dir()));
  folders_of_libraries =
      scm_list_2(real_folder(scm_sys_package_data_dir()),
                 scm_from_utf8_string("/usr/local/share/guile"));
  if (!getcwd(first_folder, sizeof first_folder)) first_folder[0] = '\0';
  clock_gettime(CLOCK_REALTIME, &start_time);
}

hcen_guile_file *hcen_guile_first_file(void) { return first_file; }

/* ---- Finding a file ---- */

static bool is_under(const char *path, SCM folders) {
  for (; scm_is_pair(folders); folders = SCM_CDR(folders)) {
    char folder[PATH_MAX];
    hcen_guile_text(SCM_CAR(folders), folder, sizeof folder);
    size_t length = strlen(folder);
    if (strncmp(path, folder, length) == 0 && path[length] == '/') return true;
  }
  return false;
}

static bool find_in(const char *folder, const char *name, char *path) {
  char joined[3 * PATH_MAX];
  (void)snprintf(joined, sizeof joined, "%s/%s/%s",
                 folder[0] == '/' ? "" : first_folder, folder, name);
  return realpath(joined, path) != NULL;
}

static bool find_source(const char *name, char *path) {
  if (name[0] == '/') return find_in("/", name, path);
  for (SCM rest = SCM_VARIABLE_REF(load_path); scm_is_pair(rest);
       rest = SCM_CDR(rest)) {
    char folder[PATH_MAX];
    if (hcen_guile_text(SCM_CAR(rest), folder, sizeof folder) &&
        find_in(folder, name, path))
      return true;
  }
  return find_in(".", name, path);
}

static uint64_t key_of(const char *name) {
  return XXH64(name, strlen(name), 0) | 1;
}

static hcen_guile_file *known_file(const char *name) {
  return (hcen_guile_file *)hcen_word_get(&files_by_name, key_of(name));
}

static hcen_guile_file *file_at(const char *path) {
  hcen_guile_file *file = known_file(path);
  if (file) return file;
  file = hcen_guile_new(sizeof *file + strlen(path) + 1);
  if (!file || !hcen_word_set(&files_by_name, key_of(path), (uintptr_t)file)) {
    hcen_guile_free(file);
    return NULL;
  }
  memcpy(file->path, path, strlen(path));
  if (is_under(path, folders_of_libraries)) file->origin = HCEN_GUILE_LIBRARY;
  if (is_under(path, folders_of_runtime)) file->origin = HCEN_GUILE_RUNTIME;
  *end_of_files = file;
  end_of_files = &file->next;
  return file;
}

hcen_guile_file *hcen_guile_file_named(const char *name) {
  hcen_guile_file *file = name ? known_file(name) : NULL;
  if (file || !name) return file;
  char path[PATH_MAX];
  file = file_at(find_source(name, path) ? path : name);
  if (file) hcen_word_set(&files_by_name, key_of(name), (uintptr_t)file);
  return file;
}

/* ---- Its text ---- */

bool hcen_guile_is_later(struct timespec time, struct timespec other) {
  return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec
                                     : time.tv_nsec > other.tv_nsec;
}

static bool differs_from_loaded(const hcen_guile_file *file,
                                const struct stat *now) {
  if (!file->was_loaded) return hcen_guile_is_later(now->st_ctim, start_time);
  return hcen_guile_is_later(now->st_ctim, file->status.st_ctim) ||
         now->st_size != file->status.st_size ||
         now->st_ino != file->status.st_ino;
}

/* Code from both texts of a file that is loaded again may be running. */
hcen_guile_file *hcen_guile_file_is_loading(const char *path) {
  char real[PATH_MAX];
  struct stat status;
  if (!realpath(path, real) || stat(real, &status) != 0) return NULL;
  bool is_new = !known_file(real);
  hcen_guile_file *file = file_at(real);
  if (!file) return NULL;
  if (!is_new && (file->was_loaded || file->was_read))
    file->is_changed |= differs_from_loaded(file, &status);
  file->was_loaded = true;
  file->status = status;
  return file;
}

static void read_forms(hcen_guile_file *file, int descriptor) {
  struct stat status;
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return;
  file->is_changed |= differs_from_loaded(file, &status);
  size_t length = (size_t)status.st_size;
  if (file->is_changed || text_kept + length > MOST_TEXT_KEPT) return;
  char *text = hcen_guile_new(length + 1);
  if (!text || read(descriptor, text, length) != status.st_size) {
    hcen_guile_free(text);
  } else if (hcen_forms_parse(&file->forms, text, length)) {
    text_kept += length;
  }
}

const hcen_forms *hcen_guile_forms(hcen_guile_file *file) {
  if (!file || file->origin == HCEN_GUILE_RUNTIME) return NULL;
  if (!file->was_read) {
    file->was_read = true;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return NULL;
    read_forms(file, descriptor);
    close(descriptor);
  }
  return file->forms.count && !file->is_changed ? &file->forms : NULL;
}

const char *hcen_guile_source_hash(const hcen_guile_file *file) {
  return file && file->is_changed ? "changed" : NULL;
}
