#include "adapters/scheme/guile/threads/threads.h"

#include <gc/gc.h>
#include <unistd.h>

#include "adapters/scheme/guile/memory.h"
#include "adapters/scheme/guile/recording.h"
#include "adapters/scheme/guile/threads/starts.h"

static SCM tick_procedure;
static hcen_guile_thread_fn greet_thread, forget_thread;

/* Guile's threads read the list under the adapter's lock, and others under this
 * one. A change takes both. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static hcen_guile_thread *threads;
static size_t joined_since_sweep;

_Thread_local hcen_guile_thread *hcen_guile_joined_thread;

void hcen_guile_threads_start(SCM tick, hcen_guile_thread_fn greet,
                              hcen_guile_thread_fn forget) {
  tick_procedure = scm_gc_protect_object(tick);
  greet_thread = greet;
  forget_thread = forget;
}

hcen_guile_thread *hcen_guile_threads(void) { return threads; }

static void forget_ended_threads(void) {
  joined_since_sweep = 0;
  for (hcen_guile_thread **link = &threads; *link;) {
    hcen_guile_thread *thread = *link;
    if (!thread->interrupt.thread->exited) {
      link = &thread->next;
      continue;
    }
    forget_thread(thread);
    pthread_mutex_lock(&list_lock);
    *link = thread->next;
    pthread_mutex_unlock(&list_lock);
    GC_free(thread);
  }
}

static hcen_guile_thread *add_thread(SCM handle) {
  hcen_guile_thread *thread = GC_malloc_uncollectable(sizeof *thread);
  if (!thread) return NULL;
  thread->interrupt = hcen_guile_interrupt_make(handle, tick_procedure);
  thread->next = threads;
  pthread_mutex_lock(&list_lock);
  threads = thread;
  pthread_mutex_unlock(&list_lock);
  if (hcen_guile.is_on) hcen_guile_interrupt_post(&thread->interrupt);
  return thread;
}

hcen_guile_thread *hcen_guile_join(void) {
  enum { JOINS_PER_SWEEP = 16 };
  if (hcen_guile_joined_thread) return hcen_guile_joined_thread;
  if (++joined_since_sweep == JOINS_PER_SWEEP) forget_ended_threads();
  SCM handle = scm_current_thread();
  hcen_guile_thread *thread = threads;
  while (thread && thread->interrupt.thread != SCM_I_THREAD_DATA(handle))
    thread = thread->next;
  if (!thread) thread = add_thread(handle);
  if (!thread) return NULL;
  thread->is_first = gettid() == getpid();
  thread->started_at = hcen_guile_where_started();
  greet_thread(thread);
  return hcen_guile_joined_thread = thread;
}

void hcen_guile_find_threads(void) {
  forget_ended_threads();
  hcen_word_table known = {0};
  bool fits = true;
  for (hcen_guile_thread *each = threads; each && fits; each = each->next)
    fits = hcen_word_set(&known, (uintptr_t)each->interrupt.thread, 1);
  for (SCM rest = scm_all_threads(); fits && scm_is_pair(rest);
       rest = SCM_CDR(rest)) {
    SCM handle = SCM_CAR(rest);
    if (SCM_UNPACK(handle) && SCM_I_IS_THREAD(handle) &&
        !hcen_word_get(&known, SCM_SMOB_DATA(handle)))
      add_thread(handle);
  }
  hcen_word_table_clear(&known);
}

void hcen_guile_interrupt_all(void) {
  pthread_mutex_lock(&list_lock);
  for (hcen_guile_thread *each = threads; each; each = each->next)
    hcen_guile_interrupt_post(&each->interrupt);
  pthread_mutex_unlock(&list_lock);
}

/* A timer's thread may have held any of these locks. */
void hcen_guile_threads_after_fork(void) {
  list_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  for (hcen_guile_thread *each = threads; each; each = each->next)
    each->interrupt.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  hcen_guile_thread *own = hcen_guile_joined_thread;
  if (!own || !hcen_guile.is_on) return;
  own->is_timed = false;
  hcen_guile_interrupt_self(&own->interrupt);
}
