/* Cabal is given `heapcensus ghc` as its compiler, and a folder of its own for
 * what it builds with that. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/ghc/executable.h"
#include "tools/heapcensus/ghc/ghc_cache.h"

static const char *const BUILDING[] = {"bench",    "build", "exec",
                                       "list-bin", "run",   "test"};
static const char *const TOOLS[] = {"ghc-pkg", "haddock", "hpc", "hsc2hs",
                                    "runghc"};

typedef struct cabal_request {
  bool maps_dependencies, skips_plugin;
  word_list words; /* The user's, less those that we replace. */
  size_t verb;     /* Its place in `words`, from 1; or zero. */
  char compiler[PATH_MAX], folder[PATH_MAX];
} cabal_request;

static const char *plain_verb(const char *word) {
  if (strncmp(word, "v2-", 3) == 0) return word + 3;
  return strncmp(word, "new-", 4) == 0 ? word + 4 : word;
}

static bool builds(const char *word) {
  for (size_t i = 0; i < HCEN_COUNT_OF(BUILDING); i++) {
    if (strcmp(plain_verb(word), BUILDING[i]) == 0) return true;
  }
  return false;
}

/* Takes "NAME VALUE", "NAME=VALUE" or, for a letter, "NAMEVALUE". */
static bool take_option(char *const **words, const char *name,
                        char value[PATH_MAX]) {
  size_t length = strlen(name);
  const char *word = **words;
  if (strncmp(word, name, length) != 0) return false;
  const char *given = word + length;
  if (!*given && (*words)[1]) {
    given = *++*words;
  } else if (length > 2 && *given++ != '=') {
    return false;
  }
  snprintf(value, PATH_MAX, "%s", given);
  return true;
}

static void read_request(cabal_request *request, char *const *words) {
  for (; *words && strcmp(*words, "--") != 0; words++) {
    if (strcmp(*words, "--map-dependencies") == 0) {
      request->maps_dependencies = true;
    } else if (strcmp(*words, "--no-plugin") == 0) {
      request->skips_plugin = true;
    } else if (!request->verb ||
               !(take_option(&words, "-w", request->compiler) ||
                 take_option(&words, "--with-compiler", request->compiler) ||
                 take_option(&words, "--with-ghc", request->compiler) ||
                 take_option(&words, "--builddir", request->folder))) {
      add_word(&request->words, "%s", *words);
      if (!request->verb && builds(*words))
        request->verb = request->words.count;
    }
  }
  add_words(&request->words, (const char *const *)words);
}

/* As Cabal does: the nearest folder above that has a project file, or this. */
static bool find_project(char root[PATH_MAX]) {
  char folder[PATH_MAX], file[PATH_MAX];
  if (!getcwd(root, PATH_MAX)) return false;
  snprintf(folder, sizeof folder, "%s", root);
  for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
    if (format_path(file, folder, "cabal.project") && access(file, R_OK) == 0) {
      snprintf(root, PATH_MAX, "%s", folder);
      break;
    }
  }
  return true;
}

static void read_compiler(const char *root, const char *name,
                          char compiler[PATH_MAX]) {
  static const char field[] = "\nwith-compiler:";
  char path[PATH_MAX];
  hcen_buffer text = {0};
  hcen_buffer_append_text(&text, "\n");
  if (!*compiler && format_path(path, root, name) && append_file(&text, path)) {
    const char *value = strstr(hcen_buffer_text(&text), field);
    if (value) {
      value += strlen(field);
      value += strspn(value, " \t\r\n");
      snprintf(compiler, PATH_MAX, "%.*s", (int)strcspn(value, " \t\r\n"),
               value);
    }
  }
  hcen_buffer_free(&text);
}

static bool make_folders(char *path) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
  if (mkdir(path, 0777) == 0 || errno == EEXIST) return true;
  fail("cannot make %s: %s", path, strerror(errno));
  return false;
}

static bool complete_request(cabal_request *request) {
  char root[PATH_MAX], path[PATH_MAX];
  if (!find_project(root)) {
    fail("cannot find the current folder: %s", strerror(errno));
    return false;
  }
  read_compiler(root, "cabal.project.local", request->compiler);
  read_compiler(root, "cabal.project", request->compiler);
  const char *compiler = *request->compiler ? request->compiler : "ghc";
  if (!find_on_path(compiler, path)) {
    fail("cannot find the compiler %s", compiler);
    return false;
  }
  char here[PATH_MAX] = "";
  if (*path != '/' && !getcwd(here, sizeof here)) return false;
  if (!format_path(request->compiler, here, path + (*path == '/')))
    return false;
  const char *folder =
      *request->folder ? request->folder : "dist-newstyle/heapcensus";
  return format_path(path, *folder == '/' ? "" : root,
                     folder + (*folder == '/')) &&
         make_folders(path) && realpath(path, request->folder);
}

static void append_quoted(hcen_buffer *script, const char *before,
                          const char *text) {
  hcen_buffer_printf(script, " '%s", before);
  for (; *text; text++) {
    hcen_buffer_printf(script, *text == '\'' ? "'\\'%c" : "%c", *text);
  }
  hcen_buffer_append_text(script, "'");
}

static bool has_text(const char *path, hcen_buffer *text) {
  hcen_buffer present = {0};
  bool has_it = append_file(&present, path) &&
                strcmp(hcen_buffer_text(&present), hcen_buffer_text(text)) == 0;
  hcen_buffer_free(&present);
  return has_it;
}

/* Cabal looks for GHC's tools beside it, and configures again if it changes. */
static bool write_compiler(const cabal_request *request,
                           char script[PATH_MAX]) {
  char bin[PATH_MAX], self[PATH_MAX], tool[PATH_MAX], link[PATH_MAX];
  if (!format_path(bin, request->folder, "bin") || !make_folders(bin) ||
      !format_path(script, bin, "ghc") || !realpath("/proc/self/exe", self)) {
    return false;
  }
  hcen_buffer text = {0};
  hcen_buffer_append_text(&text, "#!/bin/sh\nexec");
  append_quoted(&text, "", self);
  hcen_buffer_append_text(&text, " ghc");
  append_quoted(&text, "--compiler=", request->compiler);
  append_quoted(&text, "--cabal-folder=", request->folder);
  hcen_buffer_printf(&text, "%s%s \"$@\"\n",
                     request->maps_dependencies ? " --map-dependencies" : "",
                     request->skips_plugin ? " --no-plugin" : "");
  bool is_current = has_text(script, &text);
  for (size_t i = 0; !is_current && i < HCEN_COUNT_OF(TOOLS); i++) {
    if (!format_path(link, bin, TOOLS[i])) continue;
    unlink(link);
    if (find_beside_ghc(request->compiler, TOOLS[i], tool) &&
        symlink(tool, link) != 0) {
      print_warning("cannot make %s: %s", link, strerror(errno));
    }
  }
  bool written =
      is_current || (write_text(bin, "ghc", &text) && chmod(script, 0755) == 0);
  hcen_buffer_free(&text);
  return written;
}

/* The store cannot tell a package that was built with the map from one that was
 * not, so those get a store of their own. */
static bool add_our_words(word_list *line, const cabal_request *request) {
  char script[PATH_MAX], cache[PATH_MAX];
  if (!write_compiler(request, script)) return false;
  if (request->maps_dependencies) {
    add_word(line, "--store-dir=%s/cabal-store",
             make_cache(cache) ? cache : request->folder);
  }
  for (size_t i = 0; i < request->verb; i++) {
    add_word(line, "%s", request->words.words[i]);
  }
  add_word(line, "--with-compiler=%s", script);
  add_word(line, "--builddir=%s", request->folder);
  add_words(line, (const char *const *)request->words.words + request->verb);
  return true;
}

static int run_cabal(const invocation *call) {
  cabal_request request = {0};
  read_request(&request, call->operands);
  word_list line = {0};
  ADD_WORDS(&line, "cabal");
  int status = -1;
  if (request.words.failed) {
    fail_memory();
  } else if (!request.verb) {
    fail_usage(call->command,
               "it needs one of build, run, test, bench, exec and list-bin");
  } else if (complete_request(&request) && add_our_words(&line, &request)) {
    status = supervise_program(&line, STDOUT_FILENO);
  }
  free_words(&request.words);
  free_words(&line);
  return status < 0 ? STATUS_ERROR : status;
}

static const flag flags[] = {
    {"map-dependencies", FLAG_SWITCH, NULL,
     "also build dependencies with source lines, in a store of their own", 0},
    {"no-plugin", FLAG_SWITCH, NULL, "do without the names of fields and cells",
     0},
    {0}};

const command cabal_command = {
    .name = "cabal",
    .summary = "build, run or test a Cabal project with the adapter linked in",
    .operands = "ARGS...",
    .description =
        "Runs cabal with ARGS, and exits as it does. The project's own\n"
        "packages are built as by `heapcensus ghc`, with no change to the\n"
        "project, in dist-newstyle/heapcensus. The programs record only when\n"
        "HEAPCENSUS is set. Options come before ARGS.\n",
    .flags = flags,
    .examples =
        "heapcensus cabal build all\n"
        "heapcensus run -- heapcensus cabal run server\n"
        "heapcensus run -- heapcensus cabal test all\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operand_style = OPERANDS_ONLY,
    .run = run_cabal,
};
