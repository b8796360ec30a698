#include <stdio.h>

#include "examples/tiny-vm/vm.h"

static int fail(const char *file, unsigned line, const char *error) {
  if (line)
    (void)fprintf(stderr, "tiny-vm: %s:%u: %s\n", file, line, error);
  else
    (void)fprintf(stderr, "tiny-vm: %s: %s\n", file, error);
  return 1;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    (void)fputs("usage: [HEAPCENSUS=out=FILE] tiny-vm PROGRAM.tvm\n", stderr);
    return 2;
  }
  static vm machine;
  unsigned line;
  const char *error = assemble(&machine, argv[1], &line);
  if (error) return fail(argv[1], line, error);

  start_recording(&machine);
  error = interpret(&machine);
  collect(&machine); /* So that even a short run has a census. */
  stop_recording(&machine);
  free_heap(&machine);
  return error ? fail(argv[1], machine.code[machine.pc].line, error) : 0;
}
