/* Runs a procedure at a Guile thread's next safe point, without waking it.
 * scm_system_async_mark_for_thread would cut the thread's sleep short, and
 * needs a caller that Guile knows. */
#ifndef HCEN_GUILE_INTERRUPT_H
#define HCEN_GUILE_INTERRUPT_H

#include <libguile.h>

typedef struct hcen_guile_interrupt {
  scm_thread *thread;
  SCM handle; /* Keeps `thread` allocated. */
  SCM cell;   /* Our link in the thread's list of pending asyncs. */
} hcen_guile_interrupt;

/* For the calling thread. */
hcen_guile_interrupt hcen_guile_interrupt_make(SCM procedure);
void hcen_guile_interrupt_free(const hcen_guile_interrupt *interrupt);

/* Safe on any thread. It does nothing while other asyncs are pending. */
void hcen_guile_interrupt_post(const hcen_guile_interrupt *interrupt);

/* Guile skips a sleep that begins while an async is pending. The procedure,
 * which must be a primitive, calls this first to make that good. */
void hcen_guile_interrupt_finish_sleep(const hcen_guile_interrupt *interrupt);

#endif
