#include "adapters/scheme/guile/script.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "adapters/scheme/guile/recording.h"

static char *const *command_line;

/* The C library gives each constructor the arguments of `main`. */
__attribute__((constructor)) static void keep_command_line(int count,
                                                           char **words) {
  if (count > 0) command_line = words;
}

static bool matches(const char *word, const char *pattern) {
  return fnmatch(pattern, word, FNM_EXTMATCH) == 0;
}

static const char *script_among(char *const *words) {
  for (; *words && !matches(*words, "-[c-]"); words++) {
    if (matches(*words, "@(-s|\\\\)")) return words[1];
    if (**words != '-') return *words;
    if (words[1] && matches(*words, "@(-[LCxle]|--language)")) words++;
  }
  return NULL;
}

/* Guile has no arguments while it starts. Later the script stands first. */
bool hcen_guile_find_script(char path[PATH_MAX]) {
  SCM arguments = scm_program_arguments();
  if (scm_is_pair(arguments))
    return hcen_guile_text(SCM_CAR(arguments), path, PATH_MAX) &&
           strcmp(path, program_invocation_name) != 0;
  const char *script =
      command_line && matches(program_invocation_short_name, "guile?([-0-9]*)")
          ? script_among(command_line + 1)
          : NULL;
  return script && snprintf(path, PATH_MAX, "%s", script) < PATH_MAX;
}
