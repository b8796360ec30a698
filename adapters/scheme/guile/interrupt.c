#include "adapters/scheme/guile/interrupt.h"

#include <libguile/frames.h>
#include <stdbool.h>

/* The code of a primitive with one argument, in 32-bit words. */
enum { PRIMITIVE_CODE_WORDS = 6 };

static const uint32_t *sleep_code, *usleep_code;

static const uint32_t *code_of(const char *name) {
  SCM procedure = scm_c_public_ref("guile", name);
  return SCM_PROGRAM_P(procedure) && SCM_PROGRAM_IS_PRIMITIVE(procedure)
             ? SCM_PROGRAM_CODE(procedure)
             : NULL;
}

hcen_guile_interrupt hcen_guile_interrupt_make(SCM procedure) {
  if (!sleep_code) {
    sleep_code = code_of("sleep");
    usleep_code = code_of("usleep");
  }
  SCM handle = scm_gc_protect_object(scm_current_thread());
  SCM cell = scm_gc_protect_object(scm_cons(procedure, SCM_EOL));
  return (hcen_guile_interrupt){SCM_I_THREAD_DATA(handle), handle, cell};
}

void hcen_guile_interrupt_free(const hcen_guile_interrupt *interrupt) {
  scm_gc_unprotect_object(interrupt->cell);
  scm_gc_unprotect_object(interrupt->handle);
}

/* Returns the list that was pending, which is `expected` if it was replaced. */
static SCM swap_pending(scm_thread *thread, SCM expected, SCM desired) {
  __atomic_compare_exchange_n(&thread->pending_asyncs, &expected, desired,
                              false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return expected;
}

/* The cell is only ever last in the list, so its cdr is never a pair and needs
 * no resetting: Guile ends the list at anything else. */
void hcen_guile_interrupt_post(const hcen_guile_interrupt *interrupt) {
  swap_pending(interrupt->thread, SCM_EOL, interrupt->cell);
}

static bool is_within(const uint32_t *address, const uint32_t *code) {
  return code && (uintptr_t)address - (uintptr_t)code <
                     PRIMITIVE_CODE_WORDS * sizeof *code;
}

/* Withdraws our own request, and says whether any other is left. */
static bool others_are_pending(const hcen_guile_interrupt *interrupt) {
  SCM pending = swap_pending(interrupt->thread, interrupt->cell, SCM_EOL);
  return !scm_is_null(pending) && !scm_is_eq(pending, interrupt->cell);
}

void hcen_guile_interrupt_finish_sleep(const hcen_guile_interrupt *interrupt) {
  /* Our frame, then the interrupt's, then that of the interrupted code. */
  const struct scm_vm *vm = &interrupt->thread->vm;
  union scm_vm_stack_element *frame = SCM_FRAME_DYNAMIC_LINK(vm->fp);
  if (frame >= vm->stack_top) return;
  const uint32_t *address = SCM_FRAME_VIRTUAL_RETURN_ADDRESS(frame);
  bool in_seconds = is_within(address, sleep_code);
  if (!in_seconds && !is_within(address, usleep_code)) return;

  /* Both return the time that is left. */
  SCM *result = &SCM_FRAME_LOCAL(SCM_FRAME_DYNAMIC_LINK(frame), 0);
  if (!SCM_I_INUMP(*result)) return;
  unsigned long left = scm_to_ulong(*result);
  while (left && !others_are_pending(interrupt))
    left = in_seconds ? scm_std_sleep((unsigned)left) : scm_std_usleep(left);
  *result = scm_from_ulong(left);
}
