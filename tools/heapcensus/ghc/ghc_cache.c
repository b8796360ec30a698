#include "tools/heapcensus/ghc/ghc_cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/launch/installation.h"

static bool list_folder(word_list *files, const char *folder,
                        const char *suffix) {
  struct dirent **entries;
  int count = scandir(folder, &entries, NULL, alphasort);
  bool listed = count >= 0;
  for (int i = 0; i < count; i++) {
    char path[PATH_MAX];
    const char *ending = strrchr(entries[i]->d_name, '.');
    if (!format_path(path, folder, entries[i]->d_name)) {
      listed = false;
    } else if (!ending) {
      listed &= list_folder(files, path, suffix);
    } else if (strcmp(ending, suffix) == 0) {
      add_word(files, "%s", path);
    }
    free(entries[i]);
  }
  if (count >= 0) free((void *)entries);
  return listed && !files->failed;
}

bool list_installed(word_list *files, const char *folder, const char *suffix) {
  char path[PATH_MAX];
  if (find_installed(folder, path) && list_folder(files, path, suffix)) {
    return true;
  }
  fail(
      "cannot find %s beside this command's bin folder; install it with "
      "tools/install",
      folder);
  return false;
}

/* The name changes with anything that the entry depends on. */
static bool name_entry(const cache_recipe *recipe, char *name,
                       size_t capacity) {
  hcen_buffer inputs = {0};
  bool known = !recipe->inputs->failed;
  for (size_t i = 0; known && i < recipe->inputs->count; i++) {
    const char *file = recipe->inputs->words[i];
    known = append_file(&inputs, file);
    if (!known) fail("cannot read %s: %s", file, strerror(errno));
  }
  snprintf(name, capacity, "ghc-%d-%s-%016" PRIx64, recipe->ghc->series,
           recipe->kind,
           hcen_hash(inputs.bytes, inputs.length, recipe->ghc->settings_hash));
  hcen_buffer_free(&inputs);
  return known;
}

bool make_cache(char cache[PATH_MAX]) {
  const char *chosen = getenv("XDG_CACHE_HOME");
  const char *home = getenv("HOME");
  char caches[PATH_MAX];
  if (chosen && chosen[0] == '/') {
    snprintf(caches, sizeof caches, "%s", chosen);
  } else if (!home || home[0] != '/' || !format_path(caches, home, ".cache")) {
    return false;
  }
  mkdir(caches, 0700);
  return format_path(cache, caches, "heapcensus") &&
         (mkdir(cache, 0700) == 0 || errno == EEXIST);
}

static bool make_temporary(cache_entry *entry, const char *parent) {
  entry->is_temporary =
      parent && format_path(entry->folder, parent, "heapcensus.XXXXXX") &&
      mkdtemp(entry->folder);
  return entry->is_temporary;
}

static int remove_one(const char *path, const struct stat *status, int kind,
                      struct FTW *place) {
  (void)status;
  (void)kind;
  (void)place;
  remove(path);
  return 0;
}

static void remove_tree(const char *path) {
  enum { MOST_OPEN = 8 };
  nftw(path, remove_one, MOST_OPEN, FTW_DEPTH | FTW_PHYS);
}

void release_entry(cache_entry *entry) {
  if (entry->is_temporary) remove_tree(entry->folder);
  entry->is_temporary = false;
}

static bool take_if_whole(cache_entry *entry, const cache_recipe *recipe,
                          const char *folder) {
  word_list files = {0};
  recipe->list(recipe, folder, &files);
  bool is_whole = !files.failed;
  for (size_t i = 0; is_whole && i < files.count; i++) {
    is_whole = access(files.words[i], R_OK) == 0;
  }
  free_words(&files);
  if (is_whole) snprintf(entry->folder, sizeof entry->folder, "%s", folder);
  return is_whole;
}

/* An entry appears whole, by renaming. `cache` and `home` may be NULL. */
static bool build_entry(cache_entry *entry, const cache_recipe *recipe,
                        const char *cache, const char *home) {
  if (!make_temporary(entry, cache) &&
      !make_temporary(entry, getenv("TMPDIR")) &&
      !make_temporary(entry, "/tmp")) {
    fail("cannot make a folder for the adapter: %s", strerror(errno));
    return false;
  }
  if (!recipe->build(recipe, entry->folder)) return false;
  cache_entry rival;
  if (home && !take_if_whole(&rival, recipe, home)) remove_tree(home);
  if (home && rename(entry->folder, home) == 0) {
    entry->is_temporary = false;
    snprintf(entry->folder, sizeof entry->folder, "%s", home);
  }
  return true;
}

bool fetch_or_build(cache_entry *entry, const cache_recipe *recipe) {
  char name[64], cache[PATH_MAX], home[PATH_MAX];
  *entry = (cache_entry){0};
  if (!name_entry(recipe, name, sizeof name)) return false;
  if (!make_cache(cache) || !format_path(home, cache, name)) {
    return build_entry(entry, recipe, NULL, NULL);
  }
  if (take_if_whole(entry, recipe, home)) return true;
  /* The jobs of a parallel build would each do the same work. */
  int lock = open(cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock >= 0) flock(lock, LOCK_EX);
  bool ready = take_if_whole(entry, recipe, home) ||
               build_entry(entry, recipe, cache, home);
  if (lock >= 0) close(lock);
  return ready;
}
