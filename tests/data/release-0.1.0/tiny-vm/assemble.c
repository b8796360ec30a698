/* Turns words into bytecode. leak.tvm describes the language. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/tiny-vm/vm.h"

enum { LONGEST_LINE = 1024, LONGEST_NAME = 63 };

static const char SPACES[] = " \t\r\n";

static const char *const opcode_names[] = {
    [OP_PUSH] = "push",       [OP_LOAD] = "load",     [OP_STORE] = "store",
    [OP_DROP] = "drop",       [OP_ADD] = "add",       [OP_LESS] = "less",
    [OP_JUMP_IF] = "jump-if", [OP_PAIR] = "pair",     [OP_HEAD] = "head",
    [OP_TAIL] = "tail",       [OP_BUFFER] = "buffer", [OP_PRINT] = "print",
    [OP_COLLECT] = "collect"};

/* Variables and labels are numbered together. */
typedef struct names {
  struct {
    char text[LONGEST_NAME + 1];
    bool is_label;
    uint32_t place;
  } all[MOST_NAMES];
  int64_t count;
} names;

const char *opcode_name(opcode code) { return opcode_names[code]; }

static const char *number_name(names *known, const char *text, int64_t *index) {
  if (!text) return "a name is missing";
  if (strlen(text) > LONGEST_NAME) return "a name is too long";
  for (*index = 0; *index < known->count; ++*index)
    if (strcmp(known->all[*index].text, text) == 0) return NULL;
  if (known->count == MOST_NAMES) return "too many names";
  memcpy(known->all[known->count++].text, text, strlen(text) + 1);
  return NULL;
}

static const char *parse_number(const char *text, int64_t *number) {
  if (!text) return "a number is missing";
  char *end;
  errno = 0;
  *number = strtoll(text, &end, 10);
  return *end || errno ? "not a number" : NULL;
}

static const char *add_label(const vm *machine, names *known, char *word) {
  word[strlen(word) - 1] = '\0';
  int64_t index;
  const char *error = number_name(known, word, &index);
  if (error) return error;
  if (known->all[index].is_label) return "a label is defined twice";
  known->all[index].is_label = true;
  known->all[index].place = machine->code_length;
  return NULL;
}

static const char *add_instruction(vm *machine, names *known, const char *word,
                                   char **rest, unsigned line) {
  if (machine->code_length == MOST_INSTRUCTIONS) return "too many instructions";
  opcode code = OP_PUSH;
  while (strcmp(word, opcode_names[code]) != 0)
    if (code++ == OP_COLLECT) return "unknown instruction";

  instruction *added = &machine->code[machine->code_length++];
  *added = (instruction){.opcode = code, .line = line};
  if (code == OP_PUSH)
    return parse_number(strtok_r(NULL, SPACES, rest), &added->operand);
  if (code == OP_LOAD || code == OP_STORE || code == OP_JUMP_IF)
    return number_name(known, strtok_r(NULL, SPACES, rest), &added->operand);
  return NULL;
}

static const char *add_line(vm *machine, names *known, char *text,
                            unsigned line) {
  if (strlen(text) > LONGEST_LINE) return "the line is too long";
  text[strcspn(text, "#")] = '\0';
  const char *error = NULL;
  char *rest;
  for (char *word = strtok_r(text, SPACES, &rest); word && !error;
       word = strtok_r(NULL, SPACES, &rest))
    error = word[strlen(word) - 1] == ':'
                ? add_label(machine, known, word)
                : add_instruction(machine, known, word, &rest, line);
  return error;
}

static const char *resolve_jumps(vm *machine, const names *known,
                                 unsigned *line) {
  for (uint32_t i = 0; i < machine->code_length; i++) {
    instruction *jump = &machine->code[i];
    if (jump->opcode != OP_JUMP_IF) continue;
    *line = jump->line;
    if (!known->all[jump->operand].is_label) return "no such label";
    jump->operand = known->all[jump->operand].place;
  }
  return NULL;
}

const char *assemble(vm *machine, const char *file, unsigned *line) {
  *line = 0;
  FILE *source = fopen(file, "r");
  if (!source) return strerror(errno);
  machine->file = file;

  names known = {0};
  char text[LONGEST_LINE + 2];
  const char *error = NULL;
  while (!error && fgets(text, sizeof text, source))
    error = add_line(machine, &known, text, ++*line);
  if (ferror(source)) error = strerror(errno);
  (void)fclose(source);
  return error ? error : resolve_jumps(machine, &known, line);
}
