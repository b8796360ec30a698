#include "tools/heapcensus/ghc/ghc_adapter.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters/ghc/attach/linking.h"
#include "lib/base/hash.h"
#include "tools/heapcensus/cli/messages.h"

enum { MOST_JOBS = 8 };

static const char *const WAY_NAMES[] = {"plain", "profiled", "preloaded"};
static const char PRELOAD_LIBRARY[] = "heapcensus-preload.so";

typedef struct recipe {
  const ghc_compiler *ghc;
  adapter_way way;
  char package[PATH_MAX]; /* The folder of the sources. */
  char core[PATH_MAX];    /* libheapcensus.a */
  word_list sources;
  word_list headers;
} recipe;

static bool format_path(char *path, const char *folder, const char *name) {
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool ask_ghc(const char *program, const char *question,
                    hcen_buffer *answer) {
  word_list line = {0};
  ADD_WORDS(&line, program, question);
  bool answered = capture_program(&line, answer);
  free_words(&line);
  return answered;
}

bool identify_ghc(ghc_compiler *ghc, const char *program) {
  hcen_buffer answer = {0};
  bool answered = ask_ghc(program, "--numeric-version", &answer);
  *ghc = (ghc_compiler){.program = program};
  snprintf(ghc->version, sizeof ghc->version, "%s", hcen_buffer_text(&answer));
  hcen_buffer_free(&answer);
  if (!answered) return false;
  unsigned major, minor;
  if (sscanf(ghc->version, "%3u.%2u", &major, &minor) != 2) {
    fail("%s gives \"%s\" as its version; is it GHC?", program, ghc->version);
    return false;
  }
  ghc->series = (int)(100 * major + minor);
  return true;
}

static bool locate_installation(recipe *plan) {
  char prefix[PATH_MAX];
  if (!realpath("/proc/self/exe", prefix)) return false;
  for (int level = 0; level < 2; level++) {
    char *slash = strrchr(prefix, '/');
    if (slash) *slash = '\0';
  }
  return format_path(plan->package, prefix, "share/heapcensus/ghc") &&
         format_path(plan->core, prefix, "lib/libheapcensus.a") &&
         access(plan->core, R_OK) == 0;
}

static bool is_wanted_folder(const recipe *plan, const char *name) {
  return strcmp(name, "preload") != 0 || plan->way == ADAPTER_PRELOADED;
}

static bool list_folder(recipe *plan, const char *name) {
  char folder[PATH_MAX];
  struct dirent **entries;
  if (!format_path(folder, plan->package, name)) return false;
  int count = scandir(folder, &entries, NULL, alphasort);
  if (count < 0) return false;
  bool listed = true;
  for (int i = 0; i < count; i++) {
    const char *file = entries[i]->d_name;
    const char *suffix = strrchr(file, '.');
    if (suffix && strcmp(suffix, ".c") == 0) {
      add_word(&plan->sources, "%s/%s", folder, file);
    } else if (suffix && strcmp(suffix, ".h") == 0) {
      add_word(&plan->headers, "%s/%s", folder, file);
    } else if (!suffix && is_wanted_folder(plan, file)) {
      char below[PATH_MAX];
      listed &= format_path(below, name, file) && list_folder(plan, below);
    }
    free(entries[i]);
  }
  free((void *)entries);
  return listed && !plan->sources.failed && !plan->headers.failed;
}

static bool find_sources(recipe *plan) {
  if (locate_installation(plan) && list_folder(plan, "adapters/ghc")) {
    return true;
  }
  fail(
      "cannot find share/heapcensus/ghc and lib/libheapcensus.a beside this "
      "command's bin folder; install it with tools/install");
  return false;
}

static bool append_inputs(hcen_buffer *inputs, const word_list *files) {
  for (size_t i = 0; i < files->count; i++) {
    if (!append_file(inputs, files->words[i])) {
      fail("cannot read %s: %s", files->words[i], strerror(errno));
      return false;
    }
  }
  return true;
}

/* The name changes with anything that the compiled adapter depends on. */
static bool name_cache_entry(recipe *plan, char *name, size_t capacity) {
  hcen_buffer inputs = {0};
  add_word(&plan->headers, "%s", plan->core);
  bool known = ask_ghc(plan->ghc->program, "--info", &inputs) &&
               append_inputs(&inputs, &plan->sources) &&
               append_inputs(&inputs, &plan->headers);
  hcen_buffer_append_text(&inputs, plan->ghc->version);
  snprintf(name, capacity, "ghc-%d-%s-%016" PRIx64, plan->ghc->series,
           WAY_NAMES[plan->way], hcen_hash(inputs.bytes, inputs.length, 0));
  hcen_buffer_free(&inputs);
  return known;
}

static void add_object(word_list *list, const char *folder,
                       const char *source) {
  const char *name = strrchr(source, '/') + 1;
  add_word(list, "%s/%.*s.o", folder, (int)strlen(name) - 2, name);
}

static void add_link_inputs(word_list *list, const recipe *plan,
                            const char *folder) {
  for (size_t i = 0; i < plan->sources.count; i++) {
    add_object(list, folder, plan->sources.words[i]);
  }
  add_word(list, "%s", plan->core);
}

/* No package environment is read, as the adapter needs only the runtime. */
static pid_t start_ghc(const recipe *plan, word_list *arguments) {
  word_list line = {0};
  ADD_WORDS(&line, plan->ghc->program, "-v0", "-package-env=-");
  add_words(&line, (const char *const *)arguments->words);
  line.failed |= arguments->failed;
  pid_t job = start_program(&line, STDERR_FILENO);
  free_words(&line);
  free_words(arguments);
  return job;
}

static pid_t start_compiling(const recipe *plan, const char *source,
                             const char *folder) {
  word_list arguments = {0};
  ADD_WORDS(&arguments, "-c", "-fPIC", "-O2", "-optc-w", "-optc-D_GNU_SOURCE",
            "-optc-DHCEN_GHC_VERSION_IS_CHECKED");
  if (plan->way == ADAPTER_PROFILED) ADD_WORDS(&arguments, "-prof");
  add_word(&arguments, "-optc-I%s", plan->package);
  ADD_WORDS(&arguments, source, "-o");
  add_object(&arguments, folder, source);
  return start_ghc(plan, &arguments);
}

static bool succeeds(pid_t job) {
  return job >= 0 && wait_for_program(job) == 0;
}

static bool compile_sources(const recipe *plan, const char *folder) {
  long processors = sysconf(_SC_NPROCESSORS_ONLN);
  size_t width = processors < 1           ? 1
                 : processors > MOST_JOBS ? MOST_JOBS
                                          : (size_t)processors;
  pid_t jobs[MOST_JOBS];
  size_t started = 0, ended = 0;
  bool sound = true;
  do {
    while (sound && started < plan->sources.count && started - ended < width) {
      jobs[started % MOST_JOBS] =
          start_compiling(plan, plan->sources.words[started], folder);
      started++;
    }
    if (ended < started) sound &= succeeds(jobs[ended++ % MOST_JOBS]);
  } while (ended < started || (sound && started < plan->sources.count));
  return sound;
}

/* The library names no runtime: it takes the one in the program. */
static bool link_for_preloading(const recipe *plan, const char *folder) {
  word_list arguments = {0};
  ADD_WORDS(&arguments, "-shared", "-dynamic", "-no-auto-link-packages",
            "-hide-all-packages", "-optl", HCEN_GHC_LINK_OPTION);
  add_link_inputs(&arguments, plan, folder);
  ADD_WORDS(&arguments, "-o");
  add_word(&arguments, "%s/%s", folder, PRELOAD_LIBRARY);
  return succeeds(start_ghc(plan, &arguments));
}

static bool build(const recipe *plan, const char *folder) {
  if (compile_sources(plan, folder) &&
      (plan->way != ADAPTER_PRELOADED || link_for_preloading(plan, folder))) {
    return true;
  }
  fail("cannot build the adapter with GHC %s", plan->ghc->version);
  return false;
}

static bool make_cache(char *cache) {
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

static bool make_temporary(ghc_adapter *adapter, const char *parent) {
  if (parent && format_path(adapter->temporary, parent, "heapcensus.XXXXXX") &&
      mkdtemp(adapter->temporary)) {
    return true;
  }
  adapter->temporary[0] = '\0';
  return false;
}

static void remove_flat_folder(const char *path) {
  DIR *folder = opendir(path);
  if (!folder) return;
  for (struct dirent *entry; (entry = readdir(folder));) {
    unlinkat(dirfd(folder), entry->d_name, 0);
  }
  closedir(folder);
  rmdir(path);
}

static void list_files(ghc_adapter *adapter, const recipe *plan,
                       const char *folder) {
  free_words(&adapter->files);
  if (plan->way == ADAPTER_PRELOADED) {
    add_word(&adapter->files, "%s/%s", folder, PRELOAD_LIBRARY);
  } else {
    add_link_inputs(&adapter->files, plan, folder);
  }
}

static bool take_cached(ghc_adapter *adapter, const recipe *plan,
                        const char *entry) {
  list_files(adapter, plan, entry);
  for (size_t i = 0; i < adapter->files.count; i++) {
    if (access(adapter->files.words[i], R_OK) != 0) return false;
  }
  return !adapter->files.failed;
}

/* An entry appears whole, by renaming, so builds may run at the same time. */
static bool fetch_or_build(ghc_adapter *adapter, const recipe *plan,
                           const char *name) {
  char cache[PATH_MAX], entry[PATH_MAX];
  bool has_cache = make_cache(cache) && format_path(entry, cache, name);
  if (has_cache && take_cached(adapter, plan, entry)) return true;
  if (!make_temporary(adapter, has_cache ? cache : NULL) &&
      !make_temporary(adapter, getenv("TMPDIR")) &&
      !make_temporary(adapter, "/tmp")) {
    fail("cannot make a folder for the adapter: %s", strerror(errno));
    return false;
  }
  if (!build(plan, adapter->temporary)) return false;
  if (has_cache && rename(adapter->temporary, entry) == 0) {
    adapter->temporary[0] = '\0';
  }
  if (has_cache && take_cached(adapter, plan, entry)) return true;
  list_files(adapter, plan, adapter->temporary);
  return !adapter->files.failed;
}

bool prepare_adapter(ghc_adapter *adapter, const ghc_compiler *ghc,
                     adapter_way way) {
  *adapter = (ghc_adapter){0};
  if (!HCEN_GHC_IS_TESTED(ghc->series)) {
    print_warning("GHC %s is untested: " HCEN_GHC_UNTESTED_ADVICE,
                  ghc->version);
  }
  recipe plan = {.ghc = ghc, .way = way};
  char name[64];
  bool ready = find_sources(&plan) &&
               name_cache_entry(&plan, name, sizeof name) &&
               fetch_or_build(adapter, &plan, name);
  free_words(&plan.sources);
  free_words(&plan.headers);
  return ready;
}

void release_adapter(ghc_adapter *adapter) {
  if (adapter->temporary[0]) remove_flat_folder(adapter->temporary);
  free_words(&adapter->files);
}
