#include "adapters/scheme/guile/stacks.h"

#include <libguile/frames.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/scheme/guile/interrupt.h"
#include "adapters/scheme/guile/recording.h"
#include "heapcensus/sampler.h"

enum { DEFAULT_INTERVAL_NS = 1000000 };

/* One call of with-stack-sampling. */
typedef struct sampled_call {
  struct sampled_call *outer;
  hcen_span *span;
  ptrdiff_t height; /* Of its frame in the VM's stack, which may move. */
} sampled_call;

typedef struct sampled_thread {
  hcen_sampler *sampler;
  hcen_guile_interrupt interrupt;
  hcen_guile_source described;
  hcen_span *whole_run;
  sampled_call *innermost;
} sampled_thread;

static _Thread_local sampled_thread *this_thread;
static sampled_thread *recorded_thread;
static SCM tick_procedure;

/* ---- A thread's sampler ---- */

static void request_sample(void *context) {
  hcen_guile_interrupt_post(&((sampled_thread *)context)->interrupt);
}

static void describe_frame(void *context, uint64_t address,
                           hcen_call_site *out) {
  hcen_guile_source *source = &((sampled_thread *)context)->described;
  out->hidden = !hcen_guile_locate(address, source);
  out->name = source->name;
  out->environment = source->environment;
  out->expression = source->expression;
  out->file = source->file;
  out->line = source->line;
  out->column = source->column;
}

static void close_thread(void) {
  hcen_sampler_close(this_thread->sampler);
  hcen_guile_interrupt_free(&this_thread->interrupt);
  hcen_guile_source_free(&this_thread->described);
  free(this_thread);
  this_thread = NULL;
}

static bool open_thread(hcen_recorder *recorder, hcen_error *error) {
  this_thread = calloc(1, sizeof *this_thread);
  if (!this_thread) return false;
  this_thread->interrupt = hcen_guile_interrupt_make(tick_procedure);
  hcen_sampler_config config = {
      .size = sizeof config,
      .recorder = recorder,
      .request = request_sample,
      .describe = describe_frame,
      .context = this_thread,
      .depth = (size_t)hcen_guile.options.depth,
      .memory_limit = (size_t)hcen_guile.options.memory_limit};
  this_thread->sampler = hcen_sampler_open(&config, error);
  if (!this_thread->sampler) close_thread();
  return this_thread != NULL;
}

static void close_thread_if_idle(void) {
  if (this_thread && !this_thread->innermost && this_thread != recorded_thread)
    close_thread();
}

/* ---- Taking a sample ---- */

/* A frame holds the address at which its caller goes on. */
static size_t walk_frames(const sampled_thread *thread, uint64_t *addresses,
                          size_t capacity) {
  const struct scm_vm *vm = &thread->interrupt.thread->vm;
  const union scm_vm_stack_element *frame = vm->fp;
  size_t count = 0;
  for (const sampled_call *call = thread->innermost;; call = call->outer) {
    const union scm_vm_stack_element *end =
        vm->stack_top - (call ? call->height : 0);
    while (count < capacity && SCM_FRAME_DYNAMIC_LINK(frame) < end) {
      addresses[count++] = (uintptr_t)SCM_FRAME_VIRTUAL_RETURN_ADDRESS(frame);
      frame = SCM_FRAME_DYNAMIC_LINK(frame);
    }
    if (!call) return count;
    hcen_sample_reach(call->span, count);
    if (!call->outer && !thread->whole_run) return count;
  }
}

static SCM sample_stack(void) {
  sampled_thread *thread = this_thread;
  if (!thread) return SCM_UNSPECIFIED;
  hcen_guile_enter();
  size_t capacity;
  uint64_t *addresses = hcen_sample_begin(thread->sampler, &capacity);
  hcen_sample_end(thread->sampler, walk_frames(thread, addresses, capacity));
  hcen_guile_leave();
  return SCM_UNSPECIFIED;
}

static SCM on_tick(void) {
  if (this_thread) hcen_guile_interrupt_finish_sleep(&this_thread->interrupt);
  return sample_stack();
}

/* ---- with-stack-sampling ---- */

static sampled_call *begin_call(const hcen_span_config *config,
                                hcen_error *error) {
  if (!this_thread && !open_thread(NULL, error)) return NULL;
  sampled_call *call = malloc(sizeof *call);
  hcen_span *span =
      call ? hcen_span_begin(this_thread->sampler, config, error) : NULL;
  if (!span) {
    free(call);
    close_thread_if_idle();
    return NULL;
  }
  const struct scm_vm *vm = &this_thread->interrupt.thread->vm;
  *call = (sampled_call){this_thread->innermost, span,
                         vm->stack_top - SCM_FRAME_DYNAMIC_LINK(vm->fp)};
  return this_thread->innermost = call;
}

/* Samples end at the caller's frame. `clock` is a symbol, or #f. */
static SCM begin_sampling(SCM nanoseconds, SCM clock) {
  hcen_span_config config = {
      .size = sizeof config,
      .interval_ns = scm_to_uint64(nanoseconds),
      .wall_clock = scm_is_false(clock)
                        ? hcen_guile.options.wall_clock
                        : scm_is_eq(clock, scm_from_utf8_symbol("wall"))};
  hcen_error error = {.message = "out of memory"};
  hcen_guile_enter();
  sampled_call *call = begin_call(&config, &error);
  hcen_guile_leave();
  if (!call)
    scm_misc_error("with-stack-sampling", "~A",
                   scm_list_1(scm_from_utf8_string(error.message)));
  return SCM_UNSPECIFIED;
}

/* Ends the innermost call, and returns its histogram. */
static SCM end_sampling(SCM show_expressions) {
  sampled_call *call = this_thread ? this_thread->innermost : NULL;
  if (!call) return scm_from_utf8_string("");
  hcen_guile_enter();
  const char *text = hcen_span_histogram(
      call->span, scm_is_true(show_expressions) ? 0 : HCEN_HIDE_EXPRESSIONS);
  if (!text) text = "no memory to print the samples\n";
  SCM histogram = scm_from_stringn(text, strlen(text), "UTF-8",
                                   SCM_FAILED_CONVERSION_QUESTION_MARK);
  this_thread->innermost = call->outer;
  hcen_span_end(call->span);
  free(call);
  close_thread_if_idle();
  hcen_guile_leave();
  return histogram;
}

void hcen_guile_define_sampling(void) {
  tick_procedure = scm_gc_protect_object(
      scm_c_make_gsubr("%tick", 0, 0, 0, (scm_t_subr)on_tick));
  scm_c_define_gsubr("sample-stack", 0, 0, 0, (scm_t_subr)sample_stack);
  scm_c_define_gsubr("%begin-sampling", 2, 0, 0, (scm_t_subr)begin_sampling);
  scm_c_define_gsubr("%end-sampling", 1, 0, 0, (scm_t_subr)end_sampling);
}

/* ---- The whole run ---- */

void hcen_guile_sample_whole_run(void) {
  const hcen_options *options = &hcen_guile.options;
  hcen_span_config config = {.size = sizeof config,
                             .interval_ns = options->sample_ns
                                                ? options->sample_ns
                                                : DEFAULT_INTERVAL_NS,
                             .wall_clock = options->wall_clock,
                             .no_histogram = true};
  hcen_error error = {.message = "out of memory for the sampler"};
  if (open_thread(hcen_guile.recorder, &error)) {
    recorded_thread = this_thread;
    this_thread->whole_run =
        hcen_span_begin(this_thread->sampler, &config, &error);
    if (this_thread->whole_run) return;
  }
  hcen_report_to_stderr(NULL, error.message);
}

/* Any thread may end the process, so the recorded one keeps its state. */
void hcen_guile_stop_whole_run(void) {
  if (!recorded_thread) return;
  hcen_sampler_close(recorded_thread->sampler);
  recorded_thread->sampler = NULL;
  recorded_thread->whole_run = NULL;
  for (sampled_call *call = recorded_thread->innermost; call;
       call = call->outer)
    call->span = NULL;
}

void hcen_guile_drop_ticks(void) {
  if (this_thread) hcen_sampler_drop_ticks(this_thread->sampler);
}
