#include "adapters/scheme/guile/threads/growth.h"

#include <gc/gc.h>

#include "adapters/scheme/guile/redirect.h"
#include "adapters/scheme/guile/threads/threads.h"

typedef struct locked_call {
  GC_fn_type function;
  void *argument;
  struct scm_vm *vm;
} locked_call;

static void *call_and_follow_stack(void *context) {
  const locked_call *call = context;
  struct scm_vm *vm = call->vm;
  ptrdiff_t height = vm->stack_top - vm->sp;
  void *result = call->function(call->argument);
  vm->sp = vm->stack_top - height;
  return result;
}

static void *call_with_lock(GC_fn_type function, void *argument) {
  hcen_guile_thread *thread = hcen_guile_this_thread();
  if (!thread) return GC_call_with_alloc_lock(function, argument);
  locked_call call = {function, argument, &thread->interrupt.thread->vm};
  return GC_call_with_alloc_lock(call_and_follow_stack, &call);
}

void hcen_guile_guard_stack_growth(void) {
  hcen_guile_redirect_import(HCEN_IN_GUILE, "GC_call_with_alloc_lock",
                             (hcen_guile_code)call_with_lock);
}
