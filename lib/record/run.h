/* The run that a process belongs to. */
#ifndef HCEN_RECORD_RUN_H
#define HCEN_RECORD_RUN_H

#include <stdbool.h>

typedef struct hcen_run {
  char id[65];
  /* By HEAPCENSUS_RUN. Otherwise it is this process's own, and outlasts exec. */
  bool is_given;
} hcen_run;

hcen_run hcen_this_run(void);

/* Tells `heapcensus run`, if that started us, that a recording has failed. */
void hcen_tell_of_failure(void);

/* NULL if it is unset, or if the process is setuid. */
const char *hcen_trusted_variable(const char *name);

#endif
