#include "tools/heapcensus/commands/leaks.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/findings/findings_output.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/cli/selection.h"
#include "tools/heapcensus/io/profiles.h"

static int ignore(hcen_request *request, const char *name) {
  const char **names = (const char **)reallocarray(
      (void *)request->ignored, request->ignored_count + 1, sizeof *names);
  if (!names) return fail_memory();
  request->ignored = names;
  names[request->ignored_count] = strdup(name);
  return names[request->ignored_count++] ? STATUS_DONE : fail_memory();
}

static char *trimmed(char *line) {
  size_t length = strlen(line);
  while (length > 0 && isspace((unsigned char)line[length - 1])) length--;
  line[length] = '\0';
  return line + strspn(line, " \t");
}

static int ignore_lines(hcen_request *request, const char *path) {
  FILE *file = fopen(path, "re");
  if (!file) return fail("--ignore-file %s: %s", path, strerror(errno));
  char *line = NULL;
  size_t capacity = 0;
  int status = STATUS_DONE;
  while (status == STATUS_DONE && getline(&line, &capacity, file) >= 0) {
    const char *name = trimmed(line);
    if (*name && *name != '#') status = ignore(request, name);
  }
  if (ferror(file))
    status = fail("--ignore-file %s: %s", path, strerror(errno));
  free(line);
  fclose(file);
  return status;
}

int read_request(const invocation *call, hcen_profile *profile,
                 hcen_request *request) {
  *request = (hcen_request){.source_folder = flag_text(call, "source")};
  int status = read_selection(call, profile, &request->window);
  for (size_t i = 0; status == STATUS_DONE && i < call->flag_count; i++) {
    const given_flag *given = &call->flags[i];
    if (strcmp(given->flag->name, "ignore") == 0) {
      status = ignore(request, given->text);
    } else if (strcmp(given->flag->name, "ignore-file") == 0) {
      status = ignore_lines(request, given->text);
    }
  }
  return status;
}

void free_request(hcen_request *request) {
  for (size_t i = 0; i < request->ignored_count; i++) {
    free((void *)request->ignored[i]);
  }
  free((void *)request->ignored);
}

static int print_findings(const invocation *call,
                          const hcen_findings *findings) {
  if (!flag_given(call, "json")) {
    return hcen_findings_print(stdout, findings) ? STATUS_DONE : fail_memory();
  }
  hcen_json json = {.file = stdout};
  hcen_findings_write_json(&json, NULL, findings);
  hcen_json_end_line(&json);
  return hcen_json_finish(&json) ? STATUS_DONE : fail_memory();
}

static int find_leaks(const invocation *call, hcen_profile *profile) {
  hcen_request request;
  hcen_findings *findings = NULL;
  hcen_error error;
  int status = read_request(call, profile, &request);
  if (status == STATUS_DONE) {
    status = hcen_find(profile, &request, &findings, &error) == HCEN_OK
                 ? print_findings(call, findings)
                 : fail_with(&error);
  }
  hcen_findings_free(findings);
  free_request(&request);
  return status;
}

static int run_leaks(const invocation *call) {
  return with_profile(call, find_leaks);
}

static const flag flags[] = {
    {"from", FLAG_TEXT, "WHEN", "start at this time or marker", 0},
    {"to", FLAG_TEXT, "WHEN", "end at this time or marker", 0},
    IGNORE_FLAGS,
    SOURCE_FLAG,
    JSON_FLAG,
    PROFILE_FLAGS,
    {0},
};

const command leaks_command = {
    .name = "leaks",
    .summary = "say what grows, and who holds it",
    .operands = "FILE",
    .description =
        "Says what keeps growing, how fast, who holds it and which line puts\n"
        "it there; then what else makes the process large. Warm-up, steps,\n"
        "sawteeth and the drop at the end of a run are not leaks. Holders are\n"
        "known if the run had holders=on.\n"
        "The exit status does not depend on the verdict: for that, use\n"
        "`heapcensus check`.",
    .examples =
        "heapcensus leaks run.census\n"
        "heapcensus leaks --source ~/server server.eventlog\n"
        "heapcensus leaks --json run.census | jq '.suspects[0].sites'\n",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .operand_style = OPERANDS_MIXED,
    .run = run_leaks,
};
