/* Whether each limit holds in each process, and how that is shown. */
#ifndef HCEN_TOOL_OUTCOMES_H
#define HCEN_TOOL_OUTCOMES_H

#include "tools/heapcensus/check/readings.h"

/* From the best to the worst. */
typedef enum answer {
  ANSWER_PASSED,
  ANSWER_DAMAGED, /* It holds in what could be read. */
  ANSWER_UNKNOWN,
  ANSWER_FAILED
} answer;

typedef struct outcome {
  const limit *asked;
  const process_readings *process;
  const reading *taken;
  const process_readings *baseline; /* NULL if the limit uses none. */
  uint64_t baseline_bytes;
  uint64_t allowed_bytes;
  answer answer;
  hcen_buffer reason; /* Why it is neither passed nor failed. */
} outcome;

typedef struct process_list {
  process_readings *items;
  size_t count;
} process_list;

typedef struct checklist {
  outcome *outcomes; /* By process, and then by limit. */
  size_t count;
  size_t process_count;
  unsigned frame_flags;
  answer answer; /* The worst. */
} checklist;

/* False if memory ran out. Free the checklist either way. */
bool judge(const limit_list *limits, const process_list *processes,
           const process_list *baselines, checklist *checks);
void free_checklist(checklist *checks);

/* Whether the baseline has a suspect of this one's name. */
bool is_known_suspect(const outcome *judged, const hcen_suspect *suspect);

/* Each returns STATUS_DONE unless it could not print. */
int print_checks_text(const checklist *checks);
int print_checks_json(const checklist *checks);

#endif
