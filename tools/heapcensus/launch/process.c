#include "tools/heapcensus/launch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/memory.h"
#include "tools/heapcensus/cli/messages.h"

void add_word(word_list *list, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *word;
  if (HCEN_RESERVE(NULL, list->words, list->capacity, list->count + 2) &&
      vasprintf(&word, format, arguments) >= 0) {
    list->words[list->count++] = word;
  } else {
    list->failed = true;
  }
  va_end(arguments);
}

void add_words(word_list *list, const char *const *words) {
  for (; words && *words; words++) add_word(list, "%s", *words);
}

void free_words(word_list *list) {
  for (size_t i = 0; i < list->count; i++) free(list->words[i]);
  free((void *)list->words);
  *list = (word_list){0};
}

static pid_t spawn(const word_list *line, int out, const sigset_t *mask) {
  if (line->failed) {
    fail_memory();
    return -1;
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (mask) {
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (out != STDOUT_FILENO) {
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
  }
  pid_t program;
  int failure = posix_spawnp(&program, line->words[0], &actions, &attributes,
                             line->words, environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  if (!failure) return program;
  bool searched = failure == ENOENT && !strchr(line->words[0], '/');
  fail("cannot run %s: %s", line->words[0],
       searched ? "it is not on PATH" : strerror(failure));
  return -1;
}

pid_t start_program(const word_list *line, int out) {
  return spawn(line, out, NULL);
}

static int shell_status(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int wait_for_program(pid_t program) {
  int status;
  while (waitpid(program, &status, 0) < 0) {
    if (errno != EINTR) return STATUS_ERROR;
  }
  return shell_status(status);
}

static int forward_signals_until_exit(pid_t program, const sigset_t *signals,
                                      look_fn *look, void *context) {
  enum { NS_PER_SECOND = 1000000000 };
  for (;;) {
    uint64_t wait_ns = look ? look(context, program) : 0;
    struct timespec wait = {(time_t)(wait_ns / NS_PER_SECOND),
                            (long)(wait_ns % NS_PER_SECOND)};
    siginfo_t details;
    int number = sigtimedwait(signals, &details, look ? &wait : NULL);
    int status;
    pid_t ended = waitpid(program, &status, WNOHANG);
    if (ended != 0) return ended < 0 ? STATUS_ERROR : shell_status(status);
    /* The terminal sends Ctrl-C to the program itself. */
    if (number > 0 && number != SIGCHLD && details.si_code != SI_KERNEL) {
      kill(program, number);
    }
  }
}

int supervise_program(const word_list *line, int out) {
  return watch_program(line, out, NULL, NULL);
}

int watch_program(const word_list *line, int out, look_fn *look,
                  void *context) {
  static const int taken[] = {SIGCHLD, SIGHUP,  SIGINT, SIGQUIT,
                              SIGTERM, SIGUSR1, SIGUSR2};
  sigset_t signals, before;
  sigemptyset(&signals);
  for (size_t i = 0; i < HCEN_COUNT_OF(taken); i++) {
    sigaddset(&signals, taken[i]);
  }
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &before);
  pid_t program = spawn(line, out, &before);
  int status = program < 0 ? -1
                           : forward_signals_until_exit(program, &signals, look,
                                                        context);
  /* A signal that ended the program may still be waiting for us. */
  while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0) continue;
  sigprocmask(SIG_SETMASK, &before, NULL);
  return status;
}

static bool append_descriptor(hcen_buffer *contents, int descriptor) {
  char chunk[1 << 14];
  ssize_t length;
  while ((length = read(descriptor, chunk, sizeof chunk)) > 0) {
    hcen_buffer_append(contents, chunk, (size_t)length);
  }
  return length == 0 && !contents->failed;
}

bool append_file(hcen_buffer *contents, const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  bool whole = append_descriptor(contents, descriptor);
  close(descriptor);
  return whole;
}

bool capture_program(const word_list *line, hcen_buffer *output) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    fail("cannot make a pipe: %s", strerror(errno));
    return false;
  }
  pid_t program = start_program(line, ends[1]);
  close(ends[1]);
  bool whole = append_descriptor(output, ends[0]);
  close(ends[0]);
  if (program < 0) return false;
  if (wait_for_program(program) != 0 || !whole) {
    fail("%s failed", line->words[0]);
    return false;
  }
  if (output->length && output->bytes[output->length - 1] == '\n') {
    hcen_buffer_truncate(output, output->length - 1);
  }
  return true;
}
