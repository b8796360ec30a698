/* tiny-vm: a stack machine with numbers, pairs and buffers. */
#ifndef TINY_VM_H
#define TINY_VM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/monitor.h"

enum { MOST_INSTRUCTIONS = 4096, MOST_NAMES = 256, STACK_SIZE = 256 };
enum { LONGEST_NAME = 63 };

typedef enum opcode {
  OP_PUSH,
  OP_LOAD,
  OP_STORE,
  OP_DROP,
  OP_ADD,
  OP_LESS,
  OP_JUMP_IF,
  OP_PAIR,
  OP_HEAD,
  OP_TAIL,
  OP_BUFFER,
  OP_PRINT,
  OP_COLLECT
} opcode;

typedef struct instruction {
  opcode opcode;
  int64_t operand; /* A number, a variable or the place to jump to. */
  unsigned line;
} instruction;

typedef struct value {
  struct object *object; /* NULL in a number. */
  int64_t number;
} value;

typedef struct object {
  struct object *older;     /* All objects, for the sweep. */
  struct object *unscanned; /* The marker's work list. */
  size_t bytes;
  uint32_t site; /* The instruction that made it. */
  bool is_marked;
  value fields[]; /* Two in a pair. A buffer has raw bytes here. */
} object;

typedef struct vm {
  const char *file;
  instruction code[MOST_INSTRUCTIONS];
  uint32_t code_length;
  uint32_t pc;
  char names[MOST_NAMES][LONGEST_NAME + 1]; /* Of variables and labels. */
  size_t name_count;

  value variables[MOST_NAMES];
  value stack[STACK_SIZE];
  size_t stack_depth;

  object *newest;
  size_t heap_bytes;
  size_t live_bytes; /* After the last collection. */
  uint64_t allocated_bytes;

  hcen_monitor *monitor; /* NULL unless HEAPCENSUS is set. */
  uint64_t head_edge, tail_edge;
} vm;

/* assemble.c. Returns NULL, or what is wrong with the line `*line`. */
const char *assemble(vm *machine, const char *file, unsigned *line);
const char *opcode_name(opcode code);

/* interpret.c. Returns NULL, or what went wrong in the instruction at `pc`. */
const char *interpret(vm *machine);

/* collector.c. Allocating may collect, and gives NULL if memory runs out. */
object *allocate(vm *machine, size_t payload_bytes);
bool is_pair(const vm *machine, const object *candidate);
void mark_and_sweep(vm *machine);
void collect(vm *machine); /* The same, and tells the monitor. */
void free_heap(vm *machine);

/* census.c */
void start_recording(vm *machine);
void reach_safe_point(vm *machine);
void tell_of_collection(vm *machine);
void stop_recording(vm *machine);

#endif
