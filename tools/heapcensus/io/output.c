#include "tools/heapcensus/io/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/record/naming.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/file_kinds.h"
#include "tools/heapcensus/io/run_files.h"

static const char *volatile unfinished_file;

static void remove_unfinished_file(int signal_number) {
  if (unfinished_file) unlink(unfinished_file);
  raise(signal_number);
}

static void clean_up_on_signals(void) {
  static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
  struct sigaction action = {.sa_handler = remove_unfinished_file,
                             .sa_flags = (int)SA_RESETHAND};
  for (size_t i = 0; i < HCEN_COUNT_OF(fatal); i++) {
    struct sigaction old;
    if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) {
      sigaction(fatal[i], &action, NULL);
    }
  }
}

static bool stat_operand(const char *path, int stream, struct stat *facts) {
  return (strcmp(path, "-") == 0 ? fstat(stream, facts) : stat(path, facts)) ==
         0;
}

static bool is_same_file(const char *input, const struct stat *file) {
  struct stat facts;
  return stat_operand(input, STDIN_FILENO, &facts) &&
         facts.st_dev == file->st_dev && facts.st_ino == file->st_ino;
}

static bool is_an_input(const invocation *call, const struct stat *file) {
  for (size_t i = 0; i < call->operand_count; i++) {
    if (is_same_file(call->operands[i], file)) return true;
  }
  for (size_t i = 0; i < call->flag_count; i++) {
    const given_flag *given = &call->flags[i];
    if (strcmp(given->flag->name, "exe") == 0 &&
        is_same_file(given->text, file)) {
      return true;
    }
  }
  return false;
}

static mode_t mode_of_new_files(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

char *temporary_name(const char *destination) {
  const char *slash = strrchr(destination, '/');
  int folder_length = slash ? (int)(slash - destination) + 1 : 0;
  char *name;
  return asprintf(&name, "%.*s.heapcensus-XXXXXX", folder_length, destination) <
                 0
             ? NULL
             : name;
}

/* `old` is the file that is there already, if any. Sets errno on failure. */
static FILE *open_temporary(output *out, const char *path,
                            const struct stat *old) {
  if (old && access(path, W_OK) != 0) return NULL;
  out->destination = old ? realpath(path, NULL) : strdup(path);
  if (!out->destination) return NULL;
  out->temporary = temporary_name(out->destination);
  if (!out->temporary) return NULL;
  clean_up_on_signals();
  int descriptor = mkstemp(out->temporary);
  if (descriptor < 0) return NULL;
  unfinished_file = out->temporary;
  /* Some file systems have no modes, which is no reason to give up. */
  (void)fchmod(descriptor, old ? old->st_mode & 0777 : mode_of_new_files());
  FILE *file = fdopen(descriptor, "wb");
  if (!file) close(descriptor);
  return file;
}

static void release(output *out) {
  if (unfinished_file) unlink(unfinished_file);
  unfinished_file = NULL;
  free(out->temporary);
  free(out->destination);
  *out = (output){0};
}

bool open_output(output *out, const invocation *call, const char *path,
                 const char *kind) {
  if (!path || strcmp(path, "/dev/stdout") == 0) path = "-";
  bool standard = strcmp(path, "-") == 0;
  *out = (output){.name = standard ? "standard output" : path};
  struct stat old;
  bool exists = stat_operand(path, STDOUT_FILENO, &old);
  if (exists && S_ISREG(old.st_mode) && is_an_input(call, &old)) {
    fail("%s: this is also the input; write to another file", out->name);
    return false;
  }
  if (!standard && exists && S_ISREG(old.st_mode) && old.st_size > 0 &&
      !is_file_of_kind(path, kind)) {
    fail(
        "%s: holds something other than %s output; remove it, or choose "
        "another name",
        path, kind);
    return false;
  }
  if (!standard && exists && S_ISREG(old.st_mode) && is_being_recorded(path)) {
    fail("%s: a recorder is writing it; choose another name", path);
    return false;
  }
  /* A file-size limit must be a failed write, not a sudden death. */
  signal(SIGXFSZ, SIG_IGN);
  if (standard) {
    out->file = stdout;
  } else if (exists && !S_ISREG(old.st_mode)) {
    out->file = fopen(path, "wb");
  } else {
    out->file = open_temporary(out, path, exists ? &old : NULL);
    out->keeps_earlier =
        exists && old.st_size > 0 && strcmp(kind, "census") == 0;
  }
  if (out->file) return true;
  fail("%s: cannot write: %s", path, strerror(errno));
  release(out);
  return false;
}

int close_output(output *out, int status) {
  if (out->file == stdout) return status; /* main checks it. */
  bool written = fflush(out->file) == 0 && !ferror(out->file);
  int cause = errno;
  if (fclose(out->file) != 0 && written) {
    written = false;
    cause = errno;
  }
  if (status == STATUS_DONE && written && out->keeps_earlier &&
      hcen_move_aside(out->destination, NULL) != HCEN_OK) {
    written = false;
    cause = errno;
  }
  if (status == STATUS_DONE && written && out->temporary) {
    written = rename(out->temporary, out->destination) == 0;
    cause = errno;
    if (written) unfinished_file = NULL;
  }
  if (status == STATUS_DONE && !written) {
    status = fail("%s: cannot write: %s", out->name, strerror(cause));
  }
  release(out);
  return status;
}

hcen_json begin_json(void) {
  hcen_json json = {.file = stdout};
  hcen_json_begin_object(&json, NULL);
  return json;
}

int finish_json(hcen_json *json) {
  hcen_json_end_object(json);
  hcen_json_end_line(json);
  return hcen_json_finish(json) ? STATUS_DONE : fail_memory();
}

int finish_table(hcen_table *table) {
  return hcen_table_finish(table, stdout) ? STATUS_DONE : fail_memory();
}
