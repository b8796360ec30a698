/* The process's one recording, which HEAPCENSUS asks for.
 *
 * The adapter runs no Scheme code while it records. That would allocate in the
 * heap being counted, use up the program's stack limit, meet its exception
 * handlers and wait for Guile's module lock. */
#ifndef HCEN_GUILE_RECORDING_H
#define HCEN_GUILE_RECORDING_H

#include <libguile.h>
#include <sys/types.h>

#include "heapcensus/monitor.h"

typedef struct hcen_guile_recording {
  hcen_monitor *monitor;      /* NULL if recording is off. */
  hcen_recorder *recorder;    /* The monitor's. */
  _Atomic bool is_on;         /* From its start until its end. */
  _Atomic bool awaits_script; /* Guile is starting, and has yet to load it. */
  _Atomic pid_t process;      /* Zero in a child that has no profile yet. */
} hcen_guile_recording;

/* Guile is one runtime to a process, so its adapter is too. */
extern hcen_guile_recording hcen_guile;

/* These bracket each use of the adapter's state or the monitor. In between,
 * other threads wait and no async runs, since one might throw. */
void hcen_guile_enter(void);
void hcen_guile_leave(void);

/* Whether the calling thread is between those two. */
bool hcen_guile_is_inside(void);

/* The lock alone, for a thread that Guile does not know. */
void hcen_guile_lock(void);
bool hcen_guile_try_lock(void);
void hcen_guile_unlock(void);

/* The monitor, for a call that gives a child of fork its own profile. */
hcen_monitor *hcen_guile_use_monitor(void);

/* How many times more rarely than usual to sample what was not asked for, so
 * that a small budget holds. */
uint64_t hcen_guile_thrift(void);

/* Whether names and text that may be the users' data must be left out. */
bool hcen_guile_hides_data(void);

enum { HCEN_GUILE_TEXT = 256 };

/* Copies a string or a symbol as UTF-8, as far as it fits, and allocates
 * nothing. For anything else it gives no text and returns false. */
bool hcen_guile_text(SCM object, char *out, size_t size);

#endif
