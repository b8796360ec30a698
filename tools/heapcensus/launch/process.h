/* Running other programs. Each call prints why it failed. */
#ifndef HCEN_TOOL_PROCESS_H
#define HCEN_TOOL_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "lib/base/buffer.h"

/* A list of strings that it owns, such as a command line. A zeroed one is
 * empty. After a failed allocation, running it fails. */
typedef struct word_list {
  char **words; /* Ends with NULL. */
  size_t count;
  size_t capacity;
  bool failed;
} word_list;

void add_word(word_list *list, const char *format, ...) HCEN_PRINTF(2, 3);
/* `words` ends with NULL. */
void add_words(word_list *list, const char *const *words);
void free_words(word_list *list);

#define ADD_WORDS(list, ...) \
  add_words(list, (const char *const[]){__VA_ARGS__, NULL})

/* Starts a program from PATH, with its standard output sent to the descriptor
 * `out`. Returns -1 on failure. */
pid_t start_program(const word_list *line, int out);

/* Returns the exit status, or 128 and the number of the fatal signal. */
int wait_for_program(pid_t program);

/* Runs a program to its end, and returns as wait_for_program does, or -1.
 * Meanwhile the signals that would end us go to the program instead. */
int supervise_program(const word_list *line, int out);

/* Looks at a running program, and returns the nanoseconds until its next look.
 */
typedef uint64_t look_fn(void *context, pid_t program);

/* The same, calling `look` from the program's start to its end. */
int watch_program(const word_list *line, int out, look_fn *look, void *context);

/* Appends a program's output, less its last newline. False unless it
 * succeeded. */
bool capture_program(const word_list *line, hcen_buffer *output);

/* Appends a file's bytes. False, with errno set, on failure; prints nothing. */
bool append_file(hcen_buffer *contents, const char *path);

#endif
