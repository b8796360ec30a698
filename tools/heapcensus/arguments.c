/* Parses a command's arguments by its table of flags. */
#include <stdlib.h>
#include <string.h>

#include "lib/text/units.h"
#include "tools/heapcensus/command.h"
#include "tools/heapcensus/help.h"
#include "tools/heapcensus/messages.h"

enum { LONGEST_FLAG = 64 };

static const given_flag *last_use(const invocation *call, const char *name) {
  for (size_t i = call->flag_count; i > 0; i--) {
    const given_flag *given = &call->flags[i - 1];
    if (strcmp(given->flag->name, name) == 0) return given;
  }
  return NULL;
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

/* Matches --name, --name=VALUE, -x and -xVALUE. */
static bool match_flag(const flag *candidate, const char *word,
                       given_flag *given) {
  size_t length = strlen(candidate->name);
  const char *rest = word + 2;
  if (word[1] == '-') {
    if (strncmp(rest, candidate->name, length) != 0) return false;
    rest += length;
    if (*rest && *rest != '=') return false;
  } else if (word[1] != candidate->letter) {
    return false;
  }
  *given = (given_flag){candidate, *rest ? rest + (*rest == '=') : NULL, 0};
  return true;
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

/* Takes one word, or two if the value is apart. */
static int take_flag(invocation *call, char *const **words) {
  const char *word = *(*words)++;
  given_flag *given = &call->flags[call->flag_count];
  const flag *each = call->command->flags;
  while (each && each->name && !match_flag(each, word, given)) each++;
  if (!each || !each->name) return refuse_flag(call->command, word);
  const char *next = **words;
  if (each->kind != FLAG_SWITCH && !given->text && next &&
      strncmp(next, "--", 2) != 0) {
    given->text = *(*words)++;
  }
  call->flag_count++;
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

static int parse_and_run(invocation *call, char *const *words) {
  operand_style style = call->command->operand_style;
  bool takes_flags = style != OPERANDS_ONLY ||
                     (words[0] && !words[1] && asks_for_help(words[0]));
  while (*words) {
    const char *word = *words;
    if (!takes_flags || word[0] != '-' || !word[1]) {
      call->operands[call->operand_count++] = *words++;
      if (style == OPERANDS_LAST) takes_flags = false;
    } else if (strcmp(word, "--") == 0) {
      takes_flags = false;
      words++;
    } else if (asks_for_help(word)) {
      print_command_help(call->command);
      return STATUS_DONE;
    } else if (take_flag(call, &words) != STATUS_DONE) {
      return STATUS_ERROR;
    }
  }
  if (check_operands(call) != STATUS_DONE) return STATUS_ERROR;
  return call->command->run(call);
}

int invoke(const command *chosen, char *const *words) {
  size_t count = 0;
  while (words[count]) count++;
  invocation call = {.command = chosen,
                     .operands = calloc(count + 1, sizeof *call.operands),
                     .flags = calloc(count + 1, sizeof *call.flags)};
  int status =
      call.operands && call.flags ? parse_and_run(&call, words) : fail_memory();
  free(call.operands);
  free(call.flags);
  return status;
}
