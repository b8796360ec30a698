#include "tools/heapcensus/ghc/ghc_preload.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "adapters/ghc/attach/linking.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/ghc/executable.h"

/* From a name such as "libHSrts-1.0.2_thr_debug-ghc9.6.6.so". */
typedef struct runtime_library {
  char version[32];
  char ways[64]; /* Such as "_thr_debug". */
} runtime_library;

static bool parse_runtime_name(const char *name, runtime_library *runtime) {
  const char *version = strstr(name, "-ghc");
  const char *end = version ? strstr(version, ".so") : NULL;
  if (!end) return false;
  const char *ways = memchr(name, '_', (size_t)(version - name));
  snprintf(runtime->ways, sizeof runtime->ways, "%.*s",
           ways ? (int)(version - ways) : 0, ways ? ways : "");
  version += strlen("-ghc");
  snprintf(runtime->version, sizeof runtime->version, "%.*s",
           (int)(end - version), version);
  return true;
}

static bool needs_preload(const char *program, runtime_library *runtime) {
  executable file;
  if (!open_executable(&file, program)) return false;
  const char *library = find_needed_library(&file, "libHSrts");
  bool needs = library && parse_runtime_name(library, runtime) &&
               !find_needed_library(&file, "libHSheapcensus-") &&
               !contains_text(&file, HCEN_GHC_ADAPTER_MARK);
  close_executable(&file);
  return needs;
}

/* These ways leave the layout of the heap alone. */
static bool is_walkable(runtime_library runtime) {
  for (char *rest = runtime.ways, *way; (way = strsep(&rest, "_"));) {
    if (*way && strcmp(way, "thr") != 0 && strcmp(way, "debug") != 0 &&
        strcmp(way, "l") != 0) {
      return false;
    }
  }
  return true;
}

/* `name` is storage for the compiler's name. */
static bool find_matching_ghc(ghc_compiler *ghc, char *name, size_t capacity,
                              const char *program, const char *version) {
  char path[PATH_MAX];
  snprintf(name, capacity, "ghc-%s", version);
  if (!find_on_path(name, path)) snprintf(name, capacity, "ghc");
  bool present = find_on_path(name, path);
  if (present && !identify_ghc(ghc, name)) return false;
  if (present && strcmp(ghc->version, version) == 0) return true;
  fail("%s has the runtime of GHC %s, but PATH has %s%s; put ghc-%s on PATH",
       program, version, present ? "GHC " : "no GHC",
       present ? ghc->version : "", version);
  return false;
}

/* LD_PRELOAD cannot spell a path that has a space or a colon. */
static bool set_preload_variable(ghc_preload *preload) {
  const char *library = preload->adapter.files.words[0];
  preload->library = open(library, O_RDONLY | O_CLOEXEC);
  const char *others = getenv("LD_PRELOAD");
  hcen_buffer list = {0};
  if (strpbrk(library, " :")) {
    hcen_buffer_printf(&list, "/proc/%d/fd/%d", getpid(), preload->library);
  } else {
    hcen_buffer_append_text(&list, library);
  }
  if (others) hcen_buffer_printf(&list, ":%s", others);
  bool is_set = preload->library >= 0 && !list.failed &&
                setenv("LD_PRELOAD", hcen_buffer_text(&list), 1) == 0;
  if (!is_set) fail("cannot preload %s: %s", library, strerror(errno));
  hcen_buffer_free(&list);
  return is_set;
}

bool begin_preload(ghc_preload *preload, const char *program) {
  *preload = (ghc_preload){.library = -1};
  runtime_library runtime;
  if (!needs_preload(program, &runtime)) return true;
  if (!is_walkable(runtime)) {
    fail(
        "%s has a runtime of the way %s, which cannot be preloaded into; "
        "build it with `heapcensus ghc`",
        program, runtime.ways + 1);
    return false;
  }
  ghc_compiler ghc;
  char name[64];
  return find_matching_ghc(&ghc, name, sizeof name, program, runtime.version) &&
         prepare_adapter(&preload->adapter, &ghc, ADAPTER_PRELOADED) &&
         set_preload_variable(preload);
}

void end_preload(ghc_preload *preload) {
  if (preload->library >= 0) close(preload->library);
  release_adapter(&preload->adapter);
}
