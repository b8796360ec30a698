/* Parses a command's arguments by its table of flags. */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text/units.h"
#include "tools/heapcensus/cli/command.h"
#include "tools/heapcensus/cli/help.h"
#include "tools/heapcensus/cli/messages.h"

enum { LONGEST_FLAG = 64, MOST_FLAGS = 64 };

/* What getopt_long returns: for a flag with no letter, FIRST_LONG_FLAG and its
 * place in the command's table. */
enum { AN_OPERAND = 1, FIRST_LONG_FLAG = 256 };

static const given_flag *last_use(const invocation *call, const char *name) {
  for (size_t i = call->flag_count; i > 0; i--) {
    const given_flag *given = &call->flags[i - 1];
    if (strcmp(given->flag->name, name) == 0) return given;
  }
  return NULL;
}

bool has_flag(const command *chosen, const char *name) {
  for (const flag *each = chosen->flags; each && each->name; each++) {
    if (strcmp(each->name, name) == 0) return true;
  }
  return false;
}

bool flag_given(const invocation *call, const char *name) {
  return last_use(call, name) != NULL;
}

const char *flag_text(const invocation *call, const char *name) {
  const given_flag *given = last_use(call, name);
  return given ? given->text : NULL;
}

uint64_t flag_number(const invocation *call, const char *name,
                     uint64_t otherwise) {
  const given_flag *given = last_use(call, name);
  return given ? given->number : otherwise;
}

static bool find_choice(const char *choices, const char *word,
                        uint64_t *place) {
  for (*place = 0; *choices; ++*place) {
    size_t length = strcspn(choices, "|");
    if (strncmp(choices, word, length) == 0 && !word[length]) return true;
    choices += length + (choices[length] == '|');
  }
  return false;
}

static int check_value(const command *chosen, given_flag *given) {
  const flag *wanted = given->flag;
  if (wanted->kind == FLAG_SWITCH) {
    return given->text ? fail_usage(chosen, "--%s takes no value", wanted->name)
                       : STATUS_DONE;
  }
  if (!given->text || !*given->text) {
    return fail_usage(chosen, "--%s needs a value: %s", wanted->name,
                      wanted->value);
  }
  if (wanted->kind == FLAG_COUNT &&
      !hcen_parse_count(given->text, &given->number)) {
    return fail_usage(chosen, "--%s takes a whole number, not '%s'",
                      wanted->name, given->text);
  }
  if (wanted->kind == FLAG_CHOICE &&
      !find_choice(wanted->value, given->text, &given->number)) {
    return fail_usage(chosen, "--%s takes %s, not '%s'", wanted->name,
                      wanted->value, given->text);
  }
  return STATUS_DONE;
}

static int refuse_flag(const command *chosen, const char *word) {
  char name[LONGEST_FLAG] = "";
  const char *start = word + strspn(word, "-");
  size_t length = strcspn(start, "=");
  memcpy(name, start, length < sizeof name ? length : sizeof name - 1);
  guess meant = {.typed = name};
  offer_word(&meant, "help");
  for (const flag *each = chosen->flags; each && each->name; each++) {
    offer_word(&meant, each->name);
  }
  if (!meant.best) return fail_usage(chosen, "unknown option %s", word);
  return fail_usage(chosen, "unknown option %s; did you mean --%s?", word,
                    meant.best);
}

/* A command's flags as getopt_long wants them. */
typedef struct option_tables {
  struct option names[MOST_FLAGS + 2];
  char letters[2 * MOST_FLAGS + sizeof "-:h"];
} option_tables;

static void fill_tables(option_tables *tables, const command *chosen) {
  *tables = (option_tables){.names = {{"help", no_argument, NULL, 'h'}}};
  char *letters = stpcpy(
      tables->letters, chosen->operand_style == OPERANDS_LAST ? "+:h" : "-:h");
  for (int i = 0; chosen->flags && chosen->flags[i].name && i < MOST_FLAGS;
       i++) {
    const flag *each = &chosen->flags[i];
    bool has_value = each->kind != FLAG_SWITCH;
    tables->names[i + 1] = (struct option){
        each->name, has_value ? required_argument : no_argument, NULL,
        each->letter ? each->letter : FIRST_LONG_FLAG + i};
    if (each->letter) *letters++ = each->letter;
    if (each->letter && has_value) *letters++ = ':';
  }
}

static const flag *flag_of_code(const command *chosen, int code) {
  if (code >= FIRST_LONG_FLAG) return &chosen->flags[code - FIRST_LONG_FLAG];
  for (const flag *each = chosen->flags; code && each && each->name; each++) {
    if (each->letter == code) return each;
  }
  return NULL;
}

/* A script that abbreviated a flag would break when another is added. */
static bool is_abbreviated(const flag *found, const char *word) {
  return word[1] == '-' && strcspn(word + 2, "=") < strlen(found->name);
}

/* `code` is what getopt_long made of `word`. */
static int take_flag(invocation *call, int code, const char *word) {
  bool is_faulty = code == '?' || code == ':';
  const flag *found = flag_of_code(call->command, is_faulty ? optopt : code);
  if (!found || is_abbreviated(found, word)) {
    return refuse_flag(call->command, word);
  }
  const char *text = is_faulty ? strchr(word, '=') : optarg;
  bool is_next_flag = text && strncmp(text, "--", 2) == 0 && word[1] == '-' &&
                      !strchr(word, '=');
  given_flag *given = &call->flags[call->flag_count++];
  *given = (given_flag){found, is_next_flag ? NULL : text, 0};
  return check_value(call->command, given);
}

static int check_operands(const invocation *call) {
  const command *chosen = call->command;
  if (call->operand_count < chosen->least_operands) {
    return fail_usage(chosen, "%s needs %s", chosen->name, chosen->operands);
  }
  if (call->operand_count > chosen->most_operands) {
    return fail_usage(chosen, "%s takes only %s; '%s' is one too many",
                      chosen->name, chosen->operands,
                      call->operands[chosen->most_operands]);
  }
  return STATUS_DONE;
}

static bool asks_for_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* `words` begins with the command's name. */
static int parse_and_run(invocation *call, int count, char *const *words) {
  bool takes_flags = call->command->operand_style != OPERANDS_ONLY ||
                     (count == 2 && asks_for_help(words[1]));
  option_tables tables;
  fill_tables(&tables, call->command);
  int next = 1;
  optind = 0;
  while (takes_flags) {
    const char *word = words[next];
    int code = getopt_long(count, words, tables.letters, tables.names, NULL);
    next = optind;
    if (code == -1 || !word) break;
    if (code == 'h') {
      print_command_help(call->command);
      return STATUS_DONE;
    }
    if (code == AN_OPERAND) {
      call->operands[call->operand_count++] = optarg;
    } else if (take_flag(call, code, word) != STATUS_DONE) {
      return STATUS_ERROR;
    }
  }
  while (next < count) call->operands[call->operand_count++] = words[next++];
  if (check_operands(call) != STATUS_DONE) return STATUS_ERROR;
  return call->command->run(call);
}

int invoke(const command *chosen, char *const *words) {
  size_t count = 0;
  while (words[count]) count++;
  invocation call = {.command = chosen,
                     .operands = calloc(count + 1, sizeof *call.operands),
                     .flags = calloc(count + 1, sizeof *call.flags)};
  int status = call.operands && call.flags
                   ? parse_and_run(&call, (int)count, words)
                   : fail_memory();
  free(call.operands);
  free(call.flags);
  return status;
}
