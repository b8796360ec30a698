#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "adapters/ghc/attach/linking.h"
#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/ghc/ghc_adapter.h"
#include "tools/heapcensus/ghc/ghc_plugin.h"

/* In order of how little is left for us to add. */
typedef enum ghc_job { JOB_LINKS, JOB_COMPILES, JOB_OTHER } ghc_job;

typedef struct ghc_request {
  /* From our own options. */
  const char *compiler, *cabal_folder;
  bool maps_dependencies, skips_plugin, prints_flags;
  /* From GHC's. */
  ghc_job job;
  bool profiled, has_external_interpreter, has_objects;
  bool is_shared, is_archive, is_package_library;
  bool is_in_cabal_folder, is_setup_script;
  bool ends_in_runtime_options, awaits_output;
} ghc_request;

/* What must last until GHC has ended. */
typedef struct ghc_parts {
  ghc_adapter adapter;
  cache_entry plugin;
} ghc_parts;

static const char *const COMPILING_MODES[] = {
    "-c", "-S", "-C", "-no-link", "-staticlib", "--abi-hash", NULL};
static const char *const OUTPUT_FLAGS[] = {"-o",       "-odir",      "-hidir",
                                           "-stubdir", "-outputdir", NULL};
static const char *const OTHER_MODES[] = {"-?",
                                          "-e",
                                          "-E",
                                          "-M",
                                          "-V",
                                          "-fno-code",
                                          "--help",
                                          "--info",
                                          "--interactive",
                                          "--numeric-version",
                                          "--run",
                                          "--show-iface",
                                          "--show-options",
                                          "--show-packages",
                                          "--supported-extensions",
                                          "--supported-languages",
                                          "--version",
                                          NULL};

static bool is_among(const char *word, const char *const *words) {
  while (*words && strcmp(word, *words) != 0) words++;
  return *words != NULL;
}

static const char *after(const char *word, const char *start) {
  return strncmp(word, start, strlen(start)) == 0 ? word + strlen(start) : NULL;
}

/* Cabal builds the project's own packages in place, and others elsewhere. */
static void read_path(ghc_request *request, const char *word) {
  const char *folder = request->cabal_folder;
  const char *within = folder ? after(word, folder) : NULL;
  const char *name = strrchr(word, '/');
  if (within && after(within, "/build/")) {
    request->is_in_cabal_folder = true;
    request->is_setup_script |=
        strcmp(name, "/setup") == 0 && strstr(within, "/setup/setup") != NULL;
  }
  request->is_package_library |=
      after(name ? name + 1 : word, "libHS") && strstr(word, "-ghc");
}

static void read_argument(ghc_request *request, const char *word) {
  bool is_input = word[0] != '-' && !request->awaits_output;
  const char *suffix = is_input ? strrchr(word, '.') : NULL;
  if (suffix && strcmp(suffix, ".o") == 0) request->has_objects = true;
  request->awaits_output = is_among(word, OUTPUT_FLAGS);
  request->profiled |= strcmp(word, "-prof") == 0;
  request->is_shared |= strcmp(word, "-shared") == 0;
  request->is_archive |= strcmp(word, "-staticlib") == 0;
  request->has_external_interpreter |=
      strcmp(word, "-fexternal-interpreter") == 0;
  read_path(request, word);
  if (is_among(word, OTHER_MODES) || strncmp(word, "--print-", 8) == 0) {
    request->job = JOB_OTHER;
  } else if (request->job == JOB_LINKS && is_among(word, COMPILING_MODES)) {
    request->job = JOB_COMPILES;
  }
}

/* Ends the word that starts at `*text`, without its quotes and backslashes, and
 * steps past it. */
static const char *take_word(char **text) {
  char *word = *text, *end = word, *at = word;
  char quote = 0;
  for (; *at && (quote || !strchr(" \t\r\n", *at)); at++) {
    if (*at == '\\' && at[1]) {
      *end++ = *++at;
    } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
      quote = (char)(quote ? 0 : *at);
    } else {
      *end++ = *at;
    }
  }
  *text = at + (*at != 0);
  *end = '\0';
  return word;
}

/* GHC reports a file that cannot be read. */
static void read_response_file(ghc_request *request, const char *path) {
  hcen_buffer contents = {0};
  if (append_file(&contents, path)) {
    hcen_buffer_append(&contents, "", 1);
    char *rest = contents.failed ? NULL : (char *)contents.bytes;
    while (rest && *rest) read_argument(request, take_word(&rest));
  }
  hcen_buffer_free(&contents);
}

/* Ours come first. Returns the rest. */
static char *const *read_own_options(ghc_request *request, char *const *words) {
  for (; *words; words++) {
    if (after(*words, "--compiler=")) {
      request->compiler = strchr(*words, '=') + 1;
    } else if (strcmp(*words, "--compiler") == 0 && words[1]) {
      request->compiler = *++words;
    } else if (after(*words, "--cabal-folder=")) {
      request->cabal_folder = strchr(*words, '=') + 1;
    } else if (strcmp(*words, "--map-dependencies") == 0) {
      request->maps_dependencies = true;
    } else if (strcmp(*words, "--no-plugin") == 0) {
      request->skips_plugin = true;
    } else if (strcmp(*words, "--print-flags") == 0) {
      request->prints_flags = true;
    } else {
      break;
    }
  }
  return words;
}

static void read_arguments(ghc_request *request, char *const *words) {
  bool for_runtime = false;
  for (; *words; words++) {
    if (strcmp(*words, "+RTS") == 0) for_runtime = true;
    if (strcmp(*words, "-RTS") == 0) for_runtime = false;
    if (for_runtime) continue;
    if ((*words)[0] == '@') read_response_file(request, *words + 1);
    read_argument(request, *words);
  }
  request->ends_in_runtime_options = for_runtime;
  /* The program that uses a package gets the adapter. */
  if (request->job == JOB_LINKS && request->is_shared &&
      request->is_package_library) {
    request->job = JOB_COMPILES;
  }
}

static void add_provenance_flags(word_list *line, const ghc_compiler *ghc) {
  if (ghc->series < 902) return;
  ADD_WORDS(line, "-finfo-table-map", "-fdistinct-constructor-tables");
}

/* As options for the linker, GHC does not load the files for a splice. */
static void add_link_flags(word_list *line, const ghc_compiler *ghc,
                           const ghc_adapter *adapter, bool is_shared) {
  /* Only this runtime of an older GHC hears of traceMarkerIO. */
  if (ghc->series < 904 && !is_shared) ADD_WORDS(line, "-eventlog");
  if (!is_shared) {
    ADD_WORDS(line, "-optl" HCEN_GHC_LINK_OPTION);
  } else {
    /* With -u, its host would need what a shared runtime hides. */
    add_word(line, "-optl-Wl,%s", strstr(HCEN_GHC_LINK_OPTION, "--wrap"));
    add_word(line, "-optl%s/" LIBRARY_ENTRIES_OBJECT, adapter->entry.folder);
  }
  for (size_t i = 0; i < adapter->files.count; i++) {
    add_word(line, "-optl%s", adapter->files.words[i]);
  }
}

/* An older GHC loads given objects with a plugin, which fails unless they were
 * compiled for a shared library. */
static bool wants_plugin(const ghc_request *request, const ghc_compiler *ghc) {
  return !request->skips_plugin &&
         !(loads_plugins_as_packages(ghc) &&
           (request->profiled || request->has_external_interpreter ||
            (request->has_objects && request->job == JOB_LINKS)));
}

/* Most go `before` the user's arguments, so that those can undo ours. The
 * plugin's package must come `behind` any -clear-package-db. */
static bool add_our_flags(word_list *before, word_list *behind,
                          ghc_parts *parts, const ghc_request *request) {
  bool is_dependency = request->cabal_folder && (!request->is_in_cabal_folder ||
                                                 request->is_setup_script);
  if (request->job == JOB_OTHER ||
      (is_dependency && !request->maps_dependencies)) {
    return true;
  }
  ghc_compiler ghc;
  if (!identify_ghc(&ghc, request->compiler)) return false;
  add_provenance_flags(before, &ghc);
  if (is_dependency) return true;
  if (wants_plugin(request, &ghc)) {
    /* The plugin reads its lines from the notes that a map also needs. */
    if (ghc.series < 902) ADD_WORDS(before, "-g1");
    add_plugin_flags(behind, &ghc, &parts->plugin);
  }
  if (request->is_archive && !request->is_package_library) {
    print_warning(
        "an archive cannot hold the adapter; link the program that uses it "
        "with `heapcensus ghc`");
  }
  if (request->job == JOB_COMPILES) return true;
  if (!prepare_adapter(&parts->adapter, &ghc,
                       request->profiled ? ADAPTER_PROFILED : ADAPTER_PLAIN)) {
    return false;
  }
  add_link_flags(before, &ghc, &parts->adapter, request->is_shared);
  return true;
}

/* In the quotes that Cabal and Stack take in --ghc-options. */
static int print_flags(const word_list *line, const ghc_parts *parts) {
  if (line->failed) return fail_memory();
  if (parts->adapter.entry.is_temporary || parts->plugin.is_temporary) {
    return fail("--print-flags needs a cache; set XDG_CACHE_HOME");
  }
  for (size_t i = 1; i < line->count; i++) {
    putchar('"');
    for (const char *at = line->words[i]; *at; at++) {
      printf(*at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    fputs(i + 1 < line->count ? "\" " : "\"\n", stdout);
  }
  return STATUS_DONE;
}

static int run_ghc(const invocation *call) {
  ghc_request request = {.compiler = "ghc", .job = JOB_LINKS};
  char *const *arguments = read_own_options(&request, call->operands);
  read_arguments(&request, arguments);
  word_list line = {0}, behind = {0};
  ghc_parts parts = {0};
  int status = -1;
  ADD_WORDS(&line, request.compiler);
  if (add_our_flags(&line, &behind, &parts, &request)) {
    add_words(&line, (const char *const *)arguments);
    if (behind.count && request.ends_in_runtime_options) {
      ADD_WORDS(&line, "-RTS");
    }
    if (behind.count) add_words(&line, (const char *const *)behind.words);
    line.failed |= behind.failed;
    status = request.prints_flags ? print_flags(&line, &parts)
                                  : supervise_program(&line, STDOUT_FILENO);
  }
  release_adapter(&parts.adapter);
  release_entry(&parts.plugin);
  free_words(&line);
  free_words(&behind);
  return status < 0 ? STATUS_ERROR : status;
}

static const flag flags[] = {
    {"compiler", FLAG_TEXT, "GHC", "run this compiler", 0},
    {"no-plugin", FLAG_SWITCH, NULL, "do without the names of fields and cells",
     0},
    {"print-flags", FLAG_SWITCH, NULL,
     "only print the flags, for another tool to pass to GHC", 0},
    {0}};

const command ghc_command = {
    .name = "ghc",
    .summary = "build a Haskell program with the adapter linked in",
    .operands = "ARGS...",
    .description =
        "Runs the ghc on PATH with ARGS, and exits as it does. The program\n"
        "is linked with the adapter, and compiled with a plugin that names\n"
        "fields and cells and, from GHC 9.2, with a map of source locations.\n"
        "It records only when HEAPCENSUS is set. Options come before ARGS.\n",
    .flags = flags,
    .examples =
        "heapcensus ghc -O Main.hs\n"
        "heapcensus ghc -O -threaded -rtsopts Main.hs -o server\n"
        "heapcensus ghc -O -prof -fprof-auto Main.hs\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operand_style = OPERANDS_ONLY,
    .run = run_ghc,
};
