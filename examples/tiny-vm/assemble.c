/* Turns words into bytecode. leak.tvm describes the language. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/tiny-vm/vm.h"

enum { LONGEST_LINE = 1024 };

static const char SPACES[] = " \t\r\n";

static const char *const opcode_names[] = {
    [OP_PUSH] = "push",       [OP_LOAD] = "load",     [OP_STORE] = "store",
    [OP_DROP] = "drop",       [OP_ADD] = "add",       [OP_LESS] = "less",
    [OP_JUMP_IF] = "jump-if", [OP_PAIR] = "pair",     [OP_HEAD] = "head",
    [OP_TAIL] = "tail",       [OP_BUFFER] = "buffer", [OP_PRINT] = "print",
    [OP_COLLECT] = "collect"};

/* One for each name, as variables and labels are numbered together. */
typedef struct label {
  bool is_defined;
  uint32_t place;
} label;

const char *opcode_name(opcode code) { return opcode_names[code]; }

static const char *number_name(vm *machine, const char *text, int64_t *index) {
  if (!text) return "a name is missing";
  if (strlen(text) > LONGEST_NAME) return "a name is too long";
  for (*index = 0; (size_t)*index < machine->name_count; ++*index)
    if (strcmp(machine->names[*index], text) == 0) return NULL;
  if (machine->name_count == MOST_NAMES) return "too many names";
  memcpy(machine->names[machine->name_count++], text, strlen(text) + 1);
  return NULL;
}

static const char *parse_number(const char *text, int64_t *number) {
  if (!text) return "a number is missing";
  char *end;
  errno = 0;
  *number = strtoll(text, &end, 10);
  return *end || errno ? "not a number" : NULL;
}

static const char *add_label(vm *machine, label *labels, char *word) {
  word[strlen(word) - 1] = '\0';
  int64_t index;
  const char *error = number_name(machine, word, &index);
  if (error) return error;
  if (labels[index].is_defined) return "a label is defined twice";
  labels[index].is_defined = true;
  labels[index].place = machine->code_length;
  return NULL;
}

static const char *add_instruction(vm *machine, const char *word, char **rest,
                                   unsigned line) {
  if (machine->code_length == MOST_INSTRUCTIONS) return "too many instructions";
  opcode code = OP_PUSH;
  while (strcmp(word, opcode_names[code]) != 0)
    if (code++ == OP_COLLECT) return "unknown instruction";

  instruction *added = &machine->code[machine->code_length++];
  *added = (instruction){.opcode = code, .line = line};
  if (code == OP_PUSH)
    return parse_number(strtok_r(NULL, SPACES, rest), &added->operand);
  if (code == OP_LOAD || code == OP_STORE || code == OP_JUMP_IF)
    return number_name(machine, strtok_r(NULL, SPACES, rest), &added->operand);
  return NULL;
}

static const char *add_line(vm *machine, label *labels, char *text,
                            unsigned line) {
  if (strlen(text) > LONGEST_LINE) return "the line is too long";
  text[strcspn(text, "#")] = '\0';
  const char *error = NULL;
  char *rest;
  for (char *word = strtok_r(text, SPACES, &rest); word && !error;
       word = strtok_r(NULL, SPACES, &rest))
    error = word[strlen(word) - 1] == ':'
                ? add_label(machine, labels, word)
                : add_instruction(machine, word, &rest, line);
  return error;
}

static const char *resolve_jumps(vm *machine, const label *labels,
                                 unsigned *line) {
  for (uint32_t i = 0; i < machine->code_length; i++) {
    instruction *jump = &machine->code[i];
    if (jump->opcode != OP_JUMP_IF) continue;
    *line = jump->line;
    if (!labels[jump->operand].is_defined) return "no such label";
    jump->operand = labels[jump->operand].place;
  }
  return NULL;
}

const char *assemble(vm *machine, const char *file, unsigned *line) {
  *line = 0;
  FILE *source = fopen(file, "r");
  if (!source) return strerror(errno);
  machine->file = file;

  label labels[MOST_NAMES] = {0};
  char text[LONGEST_LINE + 2];
  const char *error = NULL;
  while (!error && fgets(text, sizeof text, source))
    error = add_line(machine, labels, text, ++*line);
  if (ferror(source)) error = strerror(errno);
  (void)fclose(source);
  return error ? error : resolve_jumps(machine, labels, line);
}
