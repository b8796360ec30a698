#include "adapters/scheme/guile/threads/starts.h"

#include <stdlib.h>

#include "adapters/scheme/guile/code/places.h"
#include "adapters/scheme/guile/redirect.h"
#include "adapters/scheme/guile/threads/frames.h"
#include "adapters/scheme/guile/threads/threads.h"

enum { MOST_ADDRESSES = 16 };

typedef struct thread_start {
  void *(*function)(void *);
  void *argument;
  uint64_t stack[MOST_ADDRESSES]; /* Of the thread that starts it. */
  size_t depth;
  uint64_t procedures[MOST_ADDRESSES]; /* One of them is the program's thunk. */
  size_t procedure_count;
} thread_start;

static SCM primitive;
static SCM (*call_with_new_thread)(SCM);

static _Thread_local scm_t_bits next_closure;
static _Thread_local const thread_start *own_start;

/* ---- In the thread that starts another ---- */

static void *run_thread(void *context) {
  thread_start start = *(thread_start *)context;
  free(context);
  own_start = &start;
  void *result = start.function(start.argument);
  own_start = NULL;
  return result;
}

/* Guile's own closure holds the program's thunk. */
static void add_procedures(thread_start *start, SCM closure) {
  for (size_t i = 0; i < SCM_PROGRAM_NUM_FREE_VARIABLES(closure); i++) {
    SCM held = SCM_PROGRAM_FREE_VARIABLE_REF(closure, i);
    if (SCM_PROGRAM_P(held) && start->procedure_count < MOST_ADDRESSES)
      start->procedures[start->procedure_count++] =
          (uintptr_t)SCM_PROGRAM_CODE(held);
  }
}

static int create_thread(pthread_t *id, const pthread_attr_t *attributes,
                         void *(*function)(void *), void *argument) {
  hcen_guile_thread *parent = hcen_guile_this_thread();
  thread_start *start = parent ? malloc(sizeof *start) : NULL;
  if (!start) return pthread_create(id, attributes, function, argument);
  *start = (thread_start){.function = function, .argument = argument};
  if (next_closure) add_procedures(start, SCM_PACK(next_closure));
  start->depth = hcen_guile_walk(&parent->interrupt.thread->vm, start->stack,
                                 MOST_ADDRESSES);
  int error = pthread_create(id, attributes, run_thread, start);
  if (error) free(start);
  return error;
}

static void forget_closure(void *unused) {
  (void)unused;
  next_closure = 0;
}

static SCM start_thread(SCM closure) {
  if (SCM_PROGRAM_P(closure)) next_closure = SCM_UNPACK(closure);
  scm_dynwind_begin(0);
  scm_dynwind_unwind_handler(forget_closure, NULL, SCM_F_WIND_EXPLICITLY);
  SCM result = call_with_new_thread(closure);
  scm_dynwind_end();
  return result;
}

void hcen_guile_find_thread_primitive(void) {
  primitive = scm_c_private_ref("ice-9 threads", "%call-with-new-thread");
  call_with_new_thread = scm_subr_function(primitive);
}

void hcen_guile_watch_new_threads(void) {
  hcen_guile_redirect_primitive(primitive, 1, 0, (scm_t_subr)start_thread);
  hcen_guile_redirect_import(HCEN_IN_GUILE, "pthread_create",
                             (hcen_guile_code)create_thread);
}

/* ---- In the new thread ---- */

static bool is_written_in_call(uintptr_t code) {
  hcen_guile_image *image = hcen_guile_find_image(code);
  if (!image) return false;
  hcen_guile_position at = hcen_guile_position_of(image, code);
  if (!at.form) return false;
  hcen_form call = at.forms->extents[at.form].parent;
  return hcen_form_is(at.forms, hcen_form_element(at.forms, call, 0),
                      "call-with-new-thread");
}

/* A tail call leaves no frame, but its lambda is mostly written in place. */
uintptr_t hcen_guile_where_started(void) {
  if (!own_start) return 0;
  for (size_t i = 0; i < own_start->procedure_count; i++)
    if (is_written_in_call(own_start->procedures[i]))
      return own_start->procedures[i];
  return hcen_guile_nearest_to_user(own_start->stack, own_start->depth);
}
