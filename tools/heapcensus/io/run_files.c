#include "tools/heapcensus/io/run_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "lib/base/memory.h"
#include "lib/profile/head.h"

typedef struct run_file {
  char *path;
  hcen_head head;
  bool was_found; /* Rather than named by the user. */
} run_file;

typedef struct file_set {
  run_file *items;
  size_t count, capacity;
  bool failed;
} file_set;

/* A copy of a profile is no other process, but may be checked if named. */
static bool is_covered(const file_set *set, size_t place) {
  const run_file *file = &set->items[place];
  for (size_t i = 0; *file->head.recording && i < set->count; i++) {
    const run_file *other = &set->items[i];
    if (strcmp(other->head.recording, file->head.recording) != 0) continue;
    bool is_later = other->head.part > file->head.part;
    if (file->was_found ? !other->was_found || is_later ||
                              (other->head.part == file->head.part && i < place)
                        : !other->was_found && is_later) {
      return true;
    }
  }
  return false;
}

/* With a `run`, takes the file only if it is of that one. */
static void add_file(file_set *set, const char *path, const char *run) {
  run_file file = {.was_found = run != NULL};
  hcen_read_head(path, &file.head);
  if (run && strcmp(file.head.run, run) != 0) return;
  if (HCEN_RESERVE(NULL, set->items, set->capacity, set->count + 1) &&
      (file.path = strdup(path)) != NULL) {
    set->items[set->count++] = file;
  } else {
    set->failed = true;
  }
}

static void search_folder(file_set *set, const char *path, const char *run) {
  hcen_buffer pattern = {0};
  hcen_append_glob_folder(&pattern, path);
  hcen_buffer_append_text(&pattern, "*.census");
  glob_t found = {0};
  set->failed |= glob(hcen_buffer_text(&pattern), GLOB_PERIOD, NULL, &found) ==
                     GLOB_NOSPACE ||
                 pattern.failed;
  for (size_t i = 0; i < found.gl_pathc; i++) {
    add_file(set, found.gl_pathv[i], run);
  }
  globfree(&found);
  hcen_buffer_free(&pattern);
}

static file_set take_files(word_list *files) {
  file_set set = {.failed = files->failed};
  for (size_t i = 0; i < files->count; i++) {
    add_file(&set, files->words[i], NULL);
  }
  free_words(files);
  return set;
}

static void return_files(file_set *set, word_list *files) {
  for (size_t i = 0; i < set->count; i++) {
    if (!is_covered(set, i)) add_word(files, "%s", set->items[i].path);
    free(set->items[i].path);
  }
  files->failed |= set->failed;
  free(set->items);
}

void add_files_of_run(word_list *files, const char *path, const char *run) {
  file_set set = take_files(files);
  search_folder(&set, path, run);
  return_files(&set, files);
}

static bool is_first_of_its_run(const file_set *set, size_t place) {
  for (size_t i = 0; i < place; i++) {
    if (strcmp(set->items[i].head.run, set->items[place].head.run) == 0) {
      return false;
    }
  }
  return *set->items[place].head.run && *set->items[place].head.recording;
}

void add_other_processes(word_list *files) {
  file_set set = take_files(files);
  for (size_t i = 0, named = set.count; i < named; i++) {
    run_file file = set.items[i];
    if (is_first_of_its_run(&set, i)) {
      search_folder(&set, file.path, file.head.run);
    }
  }
  return_files(&set, files);
}

bool is_being_recorded(const char *path) {
  int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  bool locked = flock(descriptor, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
  close(descriptor);
  return locked;
}
