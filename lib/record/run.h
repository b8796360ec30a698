/* The run that a process belongs to. */
#ifndef HCEN_RECORD_RUN_H
#define HCEN_RECORD_RUN_H

#include <stdbool.h>

enum { HCEN_RUN_ID_SIZE = 64 };

typedef struct hcen_run {
  char id[HCEN_RUN_ID_SIZE];
  /* By `run=`. Otherwise it is this process's own, and outlasts exec. */
  bool is_given;
} hcen_run;

/* `given` may be empty. */
hcen_run hcen_this_run(const char *given);

/* Tells `heapcensus run`, if that started us, that a recording has failed. */
void hcen_tell_of_failure(void);

/* NULL if it is unset, or if the process is setuid. */
const char *hcen_trusted_variable(const char *name);

#endif
