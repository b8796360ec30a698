/* A small Scheme with heapcensus embedded in it: see docs/scheme.md. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/scheme/compiler/compiler.h"
#include "examples/scheme/library/library.h"
#include "examples/scheme/primitives/primitives.h"
#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/interpreter.h"
#include "examples/scheme/runtime/reader.h"
#include "examples/scheme/runtime/stack.h"

enum { DEFAULT_HEAP_MB = 2048, MOST_HEAP_MB = 1 << 24, EXIT_USAGE = 2 };

static const char usage[] =
    "usage: scheme [OPTION...] FILE [ARGUMENT...]\n"
    "  --heap-limit=MB  stop when the heap outgrows this (default 2048)\n"
    "  --gc-stress      collect after every allocation\n"
    "Set HEAPCENSUS, as in HEAPCENSUS=out=run.census, to record a profile.\n";

typedef struct settings {
  size_t heap_mb;
  bool stress;
  char **program; /* The file, its arguments and a NULL. */
} settings;

static _Noreturn void usage_error(const char *problem, const char *word) {
  fprintf(stderr, "scheme: %s%s\n%s", problem, word, usage);
  exit(EXIT_USAGE);
}

static size_t parse_megabytes(const char *text) {
  char *end;
  size_t megabytes = strtoul(text, &end, 10);
  if (*end || megabytes == 0 || megabytes > MOST_HEAP_MB) {
    usage_error("not a number of megabytes: ", text);
  }
  return megabytes;
}

static settings parse_arguments(char **words) {
  static const char limit[] = "--heap-limit=";
  settings parsed = {.heap_mb = DEFAULT_HEAP_MB};
  for (; *words && **words == '-'; words++) {
    if (strcmp(*words, "--gc-stress") == 0) {
      parsed.stress = true;
    } else if (strncmp(*words, limit, strlen(limit)) == 0) {
      parsed.heap_mb = parse_megabytes(*words + strlen(limit));
    } else if (strcmp(*words, "--help") == 0) {
      fputs(usage, stdout);
      exit(EXIT_SUCCESS);
    } else {
      usage_error("unknown option: ", *words);
    }
  }
  if (!*words) usage_error("no file to run", "");
  parsed.program = words;
  return parsed;
}

static void load_library(void) {
  define_special_forms();
  define_primitives();
  /* It has no handle in the heap, which a collection might find dead. */
  port_state port = {.line = 1};
  text_add(&port.text, library_text, strlen(library_text));
  for (value form; (form = read_datum(&port)) != END_OF_FILE;) {
    run(compile(form, LIBRARY, false));
  }
  free(port.text.items);
  export_library();
}

static void define_command_line(char **program) {
  list_builder words = begin_list();
  for (; *program; program++) list_add(&words, make_string(*program));
  define_in_library("%command-line", words.list);
}

int main(int count, char **words) {
  settings chosen = parse_arguments(words + (count > 0));
  setlocale(LC_CTYPE, "C.UTF-8"); /* For the classes of characters. */
  heap_start(chosen.heap_mb << 20);
  stack_start();
  ports_start();
  load_library();
  define_command_line(chosen.program);
  port_state *source = port_of(open_source(*chosen.program));
  if (chosen.stress) heap_begin_stress();
  profiler_start(*chosen.program);
  for (value form; (form = read_datum(source)) != END_OF_FILE;) {
    run(compile(form, PROGRAM, true));
  }
  finish(EXIT_SUCCESS);
}
