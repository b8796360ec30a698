#include "adapters/scheme/guile/threads/interrupt.h"

/* An async takes about ten words. The rest is for the program's next frames,
 * which it may push before it comes to a safe point. */
enum { WORDS_OF_HEADROOM = 64 };

hcen_guile_interrupt hcen_guile_interrupt_make(SCM thread, SCM procedure) {
  return (hcen_guile_interrupt){.thread = SCM_I_THREAD_DATA(thread),
                                .cell = scm_cons(procedure, SCM_EOL),
                                .lock = PTHREAD_MUTEX_INITIALIZER};
}

static bool swap_pending(scm_thread *thread, SCM expected, SCM desired) {
  return __atomic_compare_exchange_n(&thread->pending_asyncs, &expected,
                                     desired, false, __ATOMIC_SEQ_CST,
                                     __ATOMIC_SEQ_CST);
}

static bool is_near_stack_limit(const volatile struct scm_vm *vm) {
  SCM handlers = vm->overflow_handler_stack;
  bool has_ended = !SCM_UNPACK(handlers);
  if (has_ended || !scm_is_pair(handlers) || !scm_is_pair(SCM_CAR(handlers)))
    return false;
  SCM limit = SCM_CAAR(handlers);
  uintptr_t used =
      ((uintptr_t)vm->stack_top - (uintptr_t)vm->sp) / sizeof *vm->sp;
  return SCM_I_INUMP(limit) &&
         used + WORDS_OF_HEADROOM > (uintptr_t)SCM_I_INUM(limit);
}

/* The cell is only ever last in the list, so its cdr is never a pair and needs
 * no resetting: Guile ends the list at anything else. */
void hcen_guile_interrupt_self(hcen_guile_interrupt *interrupt) {
  if (!interrupt->holds && !is_near_stack_limit(&interrupt->thread->vm))
    swap_pending(interrupt->thread, SCM_EOL, interrupt->cell);
}

static void post_with_lock(hcen_guile_interrupt *interrupt) {
  interrupt->is_held_back = interrupt->holds > 0;
  hcen_guile_interrupt_self(interrupt);
}

void hcen_guile_interrupt_post(hcen_guile_interrupt *interrupt) {
  pthread_mutex_lock(&interrupt->lock);
  post_with_lock(interrupt);
  pthread_mutex_unlock(&interrupt->lock);
}

void hcen_guile_interrupt_hold(hcen_guile_interrupt *interrupt) {
  pthread_mutex_lock(&interrupt->lock);
  interrupt->holds++;
  if (scm_is_eq(interrupt->thread->pending_asyncs, interrupt->cell) &&
      swap_pending(interrupt->thread, interrupt->cell, SCM_EOL))
    interrupt->is_held_back = true;
  pthread_mutex_unlock(&interrupt->lock);
}

void hcen_guile_interrupt_release(hcen_guile_interrupt *interrupt) {
  pthread_mutex_lock(&interrupt->lock);
  interrupt->holds--;
  if (interrupt->is_held_back) post_with_lock(interrupt);
  pthread_mutex_unlock(&interrupt->lock);
}

bool hcen_guile_interrupt_is_held(hcen_guile_interrupt *interrupt) {
  pthread_mutex_lock(&interrupt->lock);
  bool is_held = interrupt->holds > 0;
  pthread_mutex_unlock(&interrupt->lock);
  return is_held;
}
