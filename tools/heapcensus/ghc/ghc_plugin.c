#include "tools/heapcensus/ghc/ghc_plugin.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/launch/installation.h"

#define SOURCES "share/heapcensus/ghc/adapters/ghc/plugin"
#define UNIT "heapcensus-plugin"
#define MODULE "Heapcensus.Plugin"

static void add_library(word_list *list, const char *before,
                        const ghc_compiler *ghc, const char *folder,
                        const char *after) {
  add_word(list, "%s%s/libHS" UNIT "-ghc%s.so%s", before, folder, ghc->version,
           after);
}

static void list_files(const cache_recipe *recipe, const char *folder,
                       word_list *files) {
  add_library(files, "", recipe->ghc, folder, "");
  if (loads_plugins_as_packages(recipe->ghc)) {
    add_word(files, "%s/db/package.cache", folder);
  }
}

/* It is not optimised, as building it would take longer than it ever runs. */
static void add_compiling(word_list *arguments, const char *sources,
                          const char *folder) {
  ADD_WORDS(arguments, "--make", "-O0", "-w", "-this-unit-id", UNIT,
            "-hide-all-packages", "-package=base", "-package=bytestring",
            "-package=directory", "-package=ghc", "-i", MODULE, "-outputdir",
            folder);
  add_word(arguments, "-i%s", sources);
}

/* The package names no dependency: the compiler has loaded them all. */
static bool register_package(const ghc_compiler *ghc, const char *folder) {
  char database[PATH_MAX], tool[PATH_MAX];
  if (!format_path(database, folder, "db") || mkdir(database, 0777) != 0 ||
      !find_beside_ghc(ghc->program, "ghc-pkg", tool)) {
    return false;
  }
  hcen_buffer text = {0};
  hcen_buffer_append_text(
      &text, "name: " UNIT "\nversion: 1\nid: " UNIT "\nkey: " UNIT
             "\nexposed-modules: " MODULE "\nhs-libraries: HS" UNIT
             "\nimport-dirs: ${pkgroot}\nlibrary-dirs: ${pkgroot}\n"
             "dynamic-library-dirs: ${pkgroot}\n");
  word_list line = {0};
  ADD_WORDS(&line, tool, "-v0", "recache", "--package-db", database);
  bool registered = write_text(database, UNIT ".conf", &text) &&
                    succeeds(start_program(&line, STDERR_FILENO));
  free_words(&line);
  hcen_buffer_free(&text);
  return registered;
}

static bool build(const cache_recipe *recipe, const char *folder) {
  const ghc_compiler *ghc = recipe->ghc;
  char sources[PATH_MAX];
  if (!find_installed(SOURCES, sources)) return false;
  word_list arguments = {0};
  if (loads_plugins_as_packages(ghc)) {
    add_compiling(&arguments, sources, folder);
    ADD_WORDS(&arguments, "-dynamic-too", "-no-link");
    if (!succeeds(start_ghc(ghc, &arguments)) ||
        !register_package(ghc, folder)) {
      return false;
    }
  }
  add_compiling(&arguments, sources, folder);
  ADD_WORDS(&arguments, "-dynamic", "-shared", "-osuf=dyn_o", "-hisuf=dyn_hi");
  add_word(&arguments, "-optl%s", (const char *)recipe->context);
  ADD_WORDS(&arguments, "-optl-Wl,-u,hcen_hash", "-o");
  add_library(&arguments, "", ghc, folder, "");
  return succeeds(start_ghc(ghc, &arguments));
}

static bool prepare_plugin(cache_entry *entry, const ghc_compiler *ghc) {
  char core[PATH_MAX];
  word_list inputs = {0};
  cache_recipe recipe = {ghc, "plugin", &inputs, build, list_files, core};
  bool ready = ghc->is_dynamic && find_installed("lib/libheapcensus.a", core) &&
               list_installed(&inputs, SOURCES, ".hs") &&
               fetch_or_build(entry, &recipe);
  free_words(&inputs);
  return ready;
}

void add_plugin_flags(word_list *line, const ghc_compiler *ghc,
                      cache_entry *entry) {
  if (!prepare_plugin(entry, ghc)) {
    print_warning(
        "GHC %s cannot load the plugin, so fields and cells will have no "
        "names; --no-plugin skips the attempt",
        ghc->version);
    return;
  }
  ADD_WORDS(line, "-fplugin-trustworthy");
  const char *version = strrchr(entry->folder, '/') + 1;
  if (loads_plugins_as_packages(ghc)) {
    /* GHC then loads the program's C files too, as a shared library. */
    ADD_WORDS(line, "-optc-fPIC");
    add_word(line, "-package-db=%s/db", entry->folder);
    ADD_WORDS(line, "-plugin-package-id=" UNIT, "-fplugin=" MODULE);
    add_word(line, "-fplugin-opt=" MODULE ":%s", version);
  } else {
    hcen_buffer rest = {0};
    hcen_buffer_printf(&rest, ";" UNIT ";" MODULE ";[\"%s\"]", version);
    add_library(line, "-fplugin-library=", ghc, entry->folder,
                hcen_buffer_text(&rest));
    hcen_buffer_free(&rest);
  }
}
