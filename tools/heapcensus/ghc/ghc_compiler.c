#include "tools/heapcensus/ghc/ghc_compiler.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/hash.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/ghc/executable.h"

static bool ask_ghc(const char *program, const char *question,
                    hcen_buffer *answer) {
  word_list line = {0};
  ADD_WORDS(&line, program, question);
  bool answered = capture_program(&line, answer);
  free_words(&line);
  return answered;
}

static bool read_version(ghc_compiler *ghc, const char *text) {
  unsigned major, minor;
  snprintf(ghc->version, sizeof ghc->version, "%s", text);
  if (sscanf(ghc->version, "%3u.%2u", &major, &minor) != 2) {
    fail("%s gives \"%s\" as its version; is it GHC?", ghc->program,
         ghc->version);
    return false;
  }
  ghc->series = (int)(100 * major + minor);
  return true;
}

bool identify_ghc(ghc_compiler *ghc, const char *program) {
  *ghc = (ghc_compiler){.program = program};
  hcen_buffer answer = {0};
  bool known = ask_ghc(program, "--numeric-version", &answer) &&
               read_version(ghc, hcen_buffer_text(&answer)) &&
               ask_ghc(program, "--info", &answer);
  const char *settings = hcen_buffer_text(&answer);
  ghc->is_dynamic = strstr(settings, "(\"GHC Dynamic\",\"YES\")") != NULL;
  ghc->settings_hash = hcen_hash(settings, strlen(settings), 0);
  hcen_buffer_free(&answer);
  return known;
}

pid_t start_ghc(const ghc_compiler *ghc, word_list *arguments) {
  word_list line = {0};
  ADD_WORDS(&line, ghc->program, "-v0", "-package-env=-", "-clear-package-db",
            "-global-package-db");
  if (arguments->count) add_words(&line, (const char *const *)arguments->words);
  line.failed |= arguments->failed;
  pid_t job = start_program(&line, STDERR_FILENO);
  free_words(&line);
  free_words(arguments);
  return job;
}

bool succeeds(pid_t job) { return job >= 0 && wait_for_program(job) == 0; }

/* Beside "ghc-9.6" lies "ghc-pkg-9.6". */
static bool find_beside(const char *compiler, const char *tool,
                        char path[PATH_MAX]) {
  const char *slash = strrchr(compiler, '/');
  if (!slash) return false;
  const char *suffix = strncmp(slash, "/ghc-", 5) == 0 ? slash + 4 : "";
  return snprintf(path, PATH_MAX, "%.*s/%s%s", (int)(slash - compiler),
                  compiler, tool, suffix) < PATH_MAX &&
         access(path, X_OK) == 0;
}

bool find_beside_ghc(const char *program, const char *tool,
                     char path[PATH_MAX]) {
  char compiler[PATH_MAX], resolved[PATH_MAX];
  return find_on_path(program, compiler) &&
         (find_beside(compiler, tool, path) ||
          (realpath(compiler, resolved) && find_beside(resolved, tool, path)));
}

bool format_path(char path[PATH_MAX], const char *folder, const char *name) {
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

bool write_text(const char *folder, const char *name, hcen_buffer *text) {
  char path[PATH_MAX];
  FILE *file = format_path(path, folder, name) ? fopen(path, "we") : NULL;
  bool written = file && fputs(hcen_buffer_text(text), file) >= 0;
  if (file && fclose(file) != 0) written = false;
  if (written && !text->failed) return true;
  fail("cannot write %s: %s", path, strerror(errno));
  return false;
}
