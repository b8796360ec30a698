/* Runs a procedure at a Guile thread's next safe point, without waking it.
 * scm_system_async_mark_for_thread would cut the thread's sleep short, and
 * needs a caller that Guile knows. */
#ifndef HCEN_GUILE_INTERRUPT_H
#define HCEN_GUILE_INTERRUPT_H

#include <libguile.h>
#include <pthread.h>
#include <stdbool.h>

/* It must lie in memory that the collector scans. */
typedef struct hcen_guile_interrupt {
  scm_thread *thread;
  SCM cell; /* Our link in the thread's list of pending asyncs. */
  pthread_mutex_t lock;
  unsigned holds;
  bool is_held_back;
} hcen_guile_interrupt;

hcen_guile_interrupt hcen_guile_interrupt_make(SCM thread, SCM procedure);

/* Safe on any thread. It does nothing while other asyncs are pending, or if the
 * procedure's frame might overflow a limit that the program has set. */
void hcen_guile_interrupt_post(hcen_guile_interrupt *interrupt);

/* The same from the thread itself. It takes no lock. */
void hcen_guile_interrupt_self(hcen_guile_interrupt *interrupt);

/* Between these two, the thread has no async of ours pending. They nest. */
void hcen_guile_interrupt_hold(hcen_guile_interrupt *interrupt);
void hcen_guile_interrupt_release(hcen_guile_interrupt *interrupt);
bool hcen_guile_interrupt_is_held(hcen_guile_interrupt *interrupt);

#endif
