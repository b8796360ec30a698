/* The process's one recording, which HEAPCENSUS asks for. */
#ifndef HCEN_GUILE_RECORDING_H
#define HCEN_GUILE_RECORDING_H

#include <libguile.h>

#include "heapcensus/record.h"

typedef struct hcen_guile_recording {
  hcen_options options;    /* Zeroed if recording is off. */
  hcen_recorder *recorder; /* NULL if recording is off. */
  SCM locate;              /* The module's procedure that finds source. */
} hcen_guile_recording;

/* Guile is one runtime to a process, so its adapter is too. */
extern hcen_guile_recording hcen_guile;

/* These bracket each use of the recorder. In between, other threads wait and
 * no async runs, since one might throw or ask for a sample. */
void hcen_guile_enter(void);
void hcen_guile_leave(void);

/* A string or symbol in UTF-8, for the caller to free; otherwise NULL. */
char *hcen_guile_text(SCM object);

/* Where compiled code came from. The strings are NULL if unknown. */
typedef struct hcen_guile_source {
  char *name;
  char *environment;
  char *expression;
  char *file;
  uint64_t line;
  uint64_t column;
} hcen_guile_source;

/* Returns false if `address` is not in any procedure. Frees what `source`
 * held before. Call it between enter and leave. */
bool hcen_guile_locate(uint64_t address, hcen_guile_source *source);
void hcen_guile_source_free(hcen_guile_source *source);

#endif
