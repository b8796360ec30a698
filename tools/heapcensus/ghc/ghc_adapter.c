#include "tools/heapcensus/ghc/ghc_adapter.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "adapters/ghc/attach/linking.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/launch/installation.h"

enum { MOST_JOBS = 8 };

#define PACKAGE "share/heapcensus/ghc"

static const char *const WAY_NAMES[] = {"plain", "profiled", "preloaded"};
static const char PRELOAD_LIBRARY[] = "heapcensus-preload.so";

typedef struct plan {
  adapter_way way;
  char package[PATH_MAX]; /* The folder of the sources. */
  char core[PATH_MAX];    /* libheapcensus.a */
  word_list sources;
} plan;

static bool ends_in(const char *path, const char *end) {
  size_t length = strlen(path), size = strlen(end);
  return length >= size && strcmp(path + length - size, end) == 0;
}

/* Two folders may have a file of one name. */
static void name_object(const plan *adapter, size_t source, const char *suffix,
                        char name[NAME_MAX]) {
  const char *path = adapter->sources.words[source];
  const char *stem = strrchr(path, '/') + 1;
  if (ends_in(path, "/preload/library.c")) {
    snprintf(name, NAME_MAX, "library%s", suffix);
  } else {
    snprintf(name, NAME_MAX, "%zu-%.*s%s", source, (int)strlen(stem) - 2, stem,
             suffix);
  }
}

static void list_link_inputs(const plan *adapter, const char *folder,
                             word_list *files) {
  for (size_t i = 0; i < adapter->sources.count; i++) {
    const char *source = adapter->sources.words[i];
    if (ends_in(source, "/preload/library.c") ||
        (ends_in(source, "/preload/preload.c") &&
         adapter->way != ADAPTER_PRELOADED)) {
      continue;
    }
    char name[NAME_MAX];
    name_object(adapter, i, ".o", name);
    add_word(files, "%s/%s", folder, name);
  }
  add_word(files, "%s", adapter->core);
}

static void list_files(const cache_recipe *recipe, const char *folder,
                       word_list *files) {
  const plan *adapter = recipe->context;
  if (adapter->way == ADAPTER_PRELOADED) {
    add_word(files, "%s/%s", folder, PRELOAD_LIBRARY);
  } else {
    list_link_inputs(adapter, folder, files);
  }
}

/* Given several files, GHC puts each object beside its source. So it is given
 * files in `folder` that include ours. */
static bool add_stand_in(word_list *arguments, const plan *adapter,
                         size_t source, const char *folder) {
  char name[NAME_MAX];
  name_object(adapter, source, ".c", name);
  hcen_buffer text = {0};
  hcen_buffer_printf(
      &text, "#include \"%s\"\n",
      adapter->sources.words[source] + strlen(adapter->package) + 1);
  bool written = write_text(folder, name, &text);
  hcen_buffer_free(&text);
  add_word(arguments, "%s/%s", folder, name);
  return written;
}

static pid_t start_compiling(const cache_recipe *recipe, const char *folder,
                             size_t first, size_t stride) {
  const plan *adapter = recipe->context;
  word_list arguments = {0};
  ADD_WORDS(&arguments, "-c", "-fPIC", "-O2", "-optc-w", "-optc-D_GNU_SOURCE",
            "-optc-DHCEN_GHC_VERSION_IS_CHECKED", "-osuf=o");
  if (adapter->way == ADAPTER_PROFILED) ADD_WORDS(&arguments, "-prof");
  add_word(&arguments, "-optc-I%s", adapter->package);
  for (size_t i = first; i < adapter->sources.count; i += stride) {
    if (add_stand_in(&arguments, adapter, i, folder)) continue;
    free_words(&arguments);
    return -1;
  }
  return start_ghc(recipe->ghc, &arguments);
}

static bool compile_sources(const cache_recipe *recipe, const char *folder) {
  long processors = sysconf(_SC_NPROCESSORS_ONLN);
  size_t width = processors < 1           ? 1
                 : processors > MOST_JOBS ? MOST_JOBS
                                          : (size_t)processors;
  pid_t jobs[MOST_JOBS];
  for (size_t i = 0; i < width; i++) {
    jobs[i] = start_compiling(recipe, folder, i, width);
  }
  bool sound = true;
  for (size_t i = 0; i < width; i++) sound &= succeeds(jobs[i]);
  return sound;
}

/* The library names no runtime: it takes the one in the program. */
static bool link_for_preloading(const cache_recipe *recipe,
                                const char *folder) {
  word_list arguments = {0};
  ADD_WORDS(&arguments, "-shared", "-dynamic", "-no-auto-link-packages",
            "-hide-all-packages", "-optl", HCEN_GHC_LINK_OPTION);
  list_link_inputs(recipe->context, folder, &arguments);
  ADD_WORDS(&arguments, "-o");
  add_word(&arguments, "%s/%s", folder, PRELOAD_LIBRARY);
  return succeeds(start_ghc(recipe->ghc, &arguments));
}

static bool build(const cache_recipe *recipe, const char *folder) {
  const plan *adapter = recipe->context;
  if (compile_sources(recipe, folder) &&
      (adapter->way != ADAPTER_PRELOADED ||
       link_for_preloading(recipe, folder))) {
    return true;
  }
  fail("cannot build the adapter with GHC %s", recipe->ghc->version);
  return false;
}

static bool find_inputs(plan *adapter, word_list *inputs) {
  if (!find_installed(PACKAGE, adapter->package) ||
      !find_installed("lib/libheapcensus.a", adapter->core)) {
    fail("cannot find " PACKAGE
         " and lib/libheapcensus.a beside this command's bin folder; install "
         "it with tools/install");
    return false;
  }
  add_word(inputs, "%s", adapter->core);
  return list_installed(&adapter->sources, PACKAGE "/adapters/ghc", ".c") &&
         list_installed(inputs, PACKAGE "/adapters/ghc", ".c") &&
         list_installed(inputs, PACKAGE "/adapters/ghc", ".h");
}

bool prepare_adapter(ghc_adapter *adapter, const ghc_compiler *ghc,
                     adapter_way way) {
  *adapter = (ghc_adapter){0};
  if (!HCEN_GHC_IS_TESTED(ghc->series)) {
    print_warning("GHC %s is untested: " HCEN_GHC_UNTESTED_ADVICE,
                  ghc->version);
  }
  plan wanted = {.way = way};
  word_list inputs = {0};
  cache_recipe recipe = {ghc,   WAY_NAMES[way], &inputs,
                         build, list_files,     &wanted};
  bool ready =
      find_inputs(&wanted, &inputs) && fetch_or_build(&adapter->entry, &recipe);
  if (ready) list_files(&recipe, adapter->entry.folder, &adapter->files);
  free_words(&wanted.sources);
  free_words(&inputs);
  return ready && !adapter->files.failed;
}

void release_adapter(ghc_adapter *adapter) {
  release_entry(&adapter->entry);
  free_words(&adapter->files);
}
