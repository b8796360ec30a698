#include <inttypes.h>
#include <stdio.h>

#include "examples/tiny-vm/vm.h"

enum { LARGEST_BUFFER = 1 << 30 };

/* How many values each instruction takes from the stack, and leaves there. */
static const struct effect {
  unsigned takes, leaves;
} effects[] = {[OP_PUSH] = {0, 1},    [OP_LOAD] = {0, 1},   [OP_STORE] = {1, 0},
               [OP_DROP] = {1, 0},    [OP_ADD] = {2, 1},    [OP_LESS] = {2, 1},
               [OP_JUMP_IF] = {1, 0}, [OP_PAIR] = {2, 1},   [OP_HEAD] = {1, 1},
               [OP_TAIL] = {1, 1},    [OP_BUFFER] = {1, 1}, [OP_PRINT] = {1, 0},
               [OP_COLLECT] = {0, 0}};

static value number(int64_t amount) { return (value){NULL, amount}; }

/* The operands stay on the stack meanwhile, where a collection finds them. */
static const char *make_pair(vm *machine, value *operands) {
  object *pair = allocate(machine, 2 * sizeof(value));
  if (!pair) return "out of memory";
  pair->fields[0] = operands[0];
  pair->fields[1] = operands[1];
  operands[0] = (value){pair, 0};
  return NULL;
}

static const char *make_buffer(vm *machine, value *size) {
  if (size->number < 0 || size->number > LARGEST_BUFFER)
    return "a buffer cannot have that size";
  *size = (value){allocate(machine, (size_t)size->number), 0};
  return size->object ? NULL : "out of memory";
}

static const char *take_field(const vm *machine, value *pair, size_t field) {
  if (!is_pair(machine, pair->object)) return "not a pair";
  *pair = pair->object->fields[field];
  return NULL;
}

/* Replaces the operands, which begin at `top`, with the result. */
static const char *execute(vm *machine, value *top, uint32_t *next_pc) {
  const instruction *current = &machine->code[machine->pc];
  switch (current->opcode) {
    case OP_PUSH:
      *top = number(current->operand);
      break;
    case OP_LOAD:
      *top = machine->variables[current->operand];
      break;
    case OP_STORE:
      machine->variables[current->operand] = *top;
      break;
    case OP_DROP:
      break;
    case OP_ADD: /* It wraps around. */
      *top =
          number((int64_t)((uint64_t)top[0].number + (uint64_t)top[1].number));
      break;
    case OP_LESS:
      *top = number(top[0].number < top[1].number);
      break;
    case OP_JUMP_IF:
      if (top->object || top->number) *next_pc = (uint32_t)current->operand;
      break;
    case OP_PAIR:
      return make_pair(machine, top);
    case OP_HEAD:
      return take_field(machine, top, 0);
    case OP_TAIL:
      return take_field(machine, top, 1);
    case OP_BUFFER:
      return make_buffer(machine, top);
    case OP_PRINT:
      printf("%" PRId64 "\n", top->number);
      break;
    case OP_COLLECT:
      collect(machine);
      break;
  }
  return NULL;
}

const char *interpret(vm *machine) {
  while (machine->pc < machine->code_length) {
    struct effect effect = effects[machine->code[machine->pc].opcode];
    if (machine->stack_depth < effect.takes) return "the stack is empty";
    size_t base = machine->stack_depth - effect.takes;
    if (base + effect.leaves > STACK_SIZE) return "the stack is full";

    uint32_t next_pc = machine->pc + 1;
    const char *error = execute(machine, &machine->stack[base], &next_pc);
    if (error) return error;
    machine->stack_depth = base + effect.leaves;
    machine->pc = next_pc;
  }
  return NULL;
}
