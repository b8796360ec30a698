#include <string.h>
#include <unistd.h>

#include "adapters/ghc/attach/linking.h"
#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/ghc/ghc_adapter.h"

/* In order of how little is left for us to add. */
typedef enum ghc_job { JOB_LINKS, JOB_COMPILES, JOB_OTHER } ghc_job;

typedef struct ghc_request {
  ghc_job job;
  bool profiled;
} ghc_request;

static const char *const COMPILING_MODES[] = {
    "-c", "-S", "-C", "-no-link", "-shared", "-staticlib", "--abi-hash", NULL};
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

static void read_argument(ghc_request *request, const char *word) {
  if (strcmp(word, "-prof") == 0) request->profiled = true;
  if (is_among(word, OTHER_MODES) || strncmp(word, "--print-", 8) == 0) {
    request->job = JOB_OTHER;
  } else if (request->job == JOB_LINKS && is_among(word, COMPILING_MODES)) {
    request->job = JOB_COMPILES;
  }
}

/* GHC reports a file that cannot be read. */
static void read_response_file(ghc_request *request, const char *path) {
  static const char separators[] = " \t\r\n\"'";
  hcen_buffer contents = {0};
  if (append_file(&contents, path)) {
    hcen_buffer_append(&contents, "", 1);
    char *rest = contents.failed ? NULL : (char *)contents.bytes;
    while (rest) read_argument(request, strsep(&rest, separators));
  }
  hcen_buffer_free(&contents);
}

static ghc_request read_request(char *const *words) {
  ghc_request request = {.job = JOB_LINKS};
  bool for_runtime = false;
  for (; *words; words++) {
    if (strcmp(*words, "+RTS") == 0) for_runtime = true;
    if (strcmp(*words, "-RTS") == 0) for_runtime = false;
    if (for_runtime) continue;
    if ((*words)[0] == '@') read_response_file(&request, *words + 1);
    read_argument(&request, *words);
  }
  return request;
}

static void add_provenance_flags(word_list *line, const ghc_compiler *ghc) {
  if (ghc->series < 902) return;
  ADD_WORDS(line, "-finfo-table-map", "-fdistinct-constructor-tables");
}

/* As options for the linker, GHC does not load the files for a splice. */
static void add_link_flags(word_list *line, const ghc_compiler *ghc,
                           const ghc_adapter *adapter) {
  /* Only this runtime of an older GHC hears of traceMarkerIO. */
  if (ghc->series < 904) ADD_WORDS(line, "-eventlog");
  ADD_WORDS(line, "-optl" HCEN_GHC_LINK_OPTION);
  for (size_t i = 0; i < adapter->files.count; i++) {
    add_word(line, "-optl%s", adapter->files.words[i]);
  }
}

static bool add_our_flags(word_list *line, ghc_adapter *adapter,
                          ghc_request request) {
  if (request.job == JOB_OTHER) return true;
  ghc_compiler ghc;
  if (!identify_ghc(&ghc, "ghc")) return false;
  add_provenance_flags(line, &ghc);
  if (request.job == JOB_COMPILES) return true;
  if (!prepare_adapter(adapter, &ghc,
                       request.profiled ? ADAPTER_PROFILED : ADAPTER_PLAIN)) {
    return false;
  }
  add_link_flags(line, &ghc, adapter);
  return true;
}

/* The user's arguments come last, so that they can undo ours. */
static int run_ghc(const invocation *call) {
  word_list line = {0};
  ghc_adapter adapter = {0};
  int status = -1;
  ADD_WORDS(&line, "ghc");
  if (add_our_flags(&line, &adapter, read_request(call->operands))) {
    add_words(&line, (const char *const *)call->operands);
    status = supervise_program(&line, STDOUT_FILENO);
  }
  release_adapter(&adapter);
  free_words(&line);
  return status < 0 ? STATUS_ERROR : status;
}

const command ghc_command = {
    .name = "ghc",
    .summary = "build a Haskell program with the adapter linked in",
    .operands = "ARGS...",
    .description =
        "Runs the ghc on PATH with ARGS, and exits as it does. The program is\n"
        "linked with the adapter and, from GHC 9.2, compiled with a map of\n"
        "source locations. It records only when HEAPCENSUS is set.\n",
    .examples =
        "heapcensus ghc -O Main.hs\n"
        "heapcensus ghc -O -threaded -rtsopts Main.hs -o server\n"
        "heapcensus ghc -O -prof -fprof-auto Main.hs\n",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .operand_style = OPERANDS_ONLY,
    .run = run_ghc,
};
