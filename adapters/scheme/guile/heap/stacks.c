#include "adapters/scheme/guile/heap/stacks.h"

#include <stdio.h>

#include "adapters/scheme/guile/heap/objects.h"
#include "adapters/scheme/guile/memory.h"

enum {
  /* What a thread may push between our look at its size and its stop. */
  SPARE_WORDS = 256,
  /* A smaller stack is one bucket, not a few bytes in each of many. */
  LEAST_WORDS_BY_FRAME = 8192
};

/* ---- Capturing ---- */

static bool has_ended(const scm_thread *thread) {
  return thread->exited || !SCM_UNPACK(thread->handle);
}

static bool add_stack(hcen_guile_stacks *stacks, hcen_guile_thread *thread) {
  if (!HCEN_MAKE_ROOM(stacks->items, stacks->count, stacks->capacity))
    return false;
  const struct scm_vm *vm = &thread->interrupt.thread->vm;
  const scm_t_dynstack dynamic = thread->interrupt.thread->dynstack;
  hcen_guile_stack stack = {.thread = thread};
  /* Another thread may be moving it. */
  if (hcen_guile_is_block((scm_t_bits)dynamic.base) &&
      (uintptr_t)dynamic.top - (uintptr_t)dynamic.base <=
          GC_size(dynamic.base)) {
    stack.dynamic_stack = dynamic.base;
    stack.dynamic_bytes = (uintptr_t)dynamic.top - (uintptr_t)dynamic.base;
    hcen_blocks_add(&stacks->blocks, dynamic.base);
  }
  if (thread == hcen_guile_this_thread()) {
    stack.innermost = hcen_guile_innermost(vm);
  } else {
    size_t used = (size_t)(vm->stack_top - vm->sp);
    stack.copy_words =
        SPARE_WORDS + (used < vm->stack_size ? used + used / 4 : 0);
    stack.copy = hcen_guile_resize(NULL, stack.copy_words * sizeof *stack.copy);
    if (!stack.copy) return false;
  }
  stacks->items[stacks->count++] = stack;
  return true;
}

/* A stopped thread may hold the lock of malloc. */
static bool copy_stack(hcen_guile_stack *stack) {
  const scm_thread *thread = stack->thread->interrupt.thread;
  if (!stack->copy || has_ended(thread)) return true;
  hcen_guile_frame live = hcen_guile_innermost(&thread->vm);
  const union scm_vm_stack_element *start =
      live.sp < live.fp ? live.sp : live.fp;
  size_t words = (size_t)(live.top - start);
  if (words > stack->copy_words) return false;
  memcpy(stack->copy, start, words * sizeof *start);
  stack->innermost =
      (hcen_guile_frame){stack->copy, stack->copy + (live.fp - start),
                         stack->copy + words, live.address};
  return true;
}

void hcen_guile_capture_stacks(hcen_guile_stacks *stacks) {
  *stacks = (hcen_guile_stacks){0};
  for (hcen_guile_thread *each = hcen_guile_threads(); each;
       each = each->next) {
    hcen_blocks_add(&stacks->blocks, each);
    if (!has_ended(each->interrupt.thread))
      stacks->incomplete |= !add_stack(stacks, each);
  }
  if (!stacks->count || (stacks->count == 1 && !stacks->items->copy)) return;
  GC_stop_world_external();
  for (size_t i = 0; i < stacks->count; i++)
    stacks->incomplete |= !copy_stack(&stacks->items[i]);
  GC_start_world_external();
}

void hcen_guile_stacks_free(hcen_guile_stacks *stacks) {
  for (size_t i = 0; i < stacks->count; i++)
    hcen_guile_free(stacks->items[i].copy);
  hcen_guile_free(stacks->items);
  hcen_word_table_clear(&stacks->blocks);
}

/* ---- Calls ---- */

bool hcen_guile_next_call(const hcen_guile_stack *stack,
                          hcen_guile_call *call) {
  if (!call->next.top) call->next = stack->innermost;
  if (!hcen_guile_is_frame(&call->next)) return false;
  uintptr_t known = call->is_users ? call->outermost.address : 0;
  call->innermost = call->next;
  do {
    call->outermost = call->next;
    uintptr_t address = call->next.address;
    call->is_users = address == known || hcen_guile_is_users_code(address);
    hcen_guile_to_caller(&call->next);
  } while (!call->is_users && hcen_guile_is_frame(&call->next));
  call->bytes = (size_t)(call->next.sp - call->innermost.sp) * sizeof(SCM);
  bool is_large =
      stack->innermost.top - stack->innermost.sp >= LEAST_WORDS_BY_FRAME;
  call->identity = hcen_guile_frame_identity(
      call->is_users && is_large ? call->outermost.address : 0);
  return true;
}

/* ---- Threads ---- */

/* A thread keeps the first name that it gets from the user's code, so that its
 * chains stay the same while it makes tail calls. */
uint64_t hcen_guile_thread_link(const hcen_guile_stack *stack) {
  hcen_guile_thread *thread = stack->thread;
  if (thread->link) return thread->link;
  uintptr_t outermost = 0;
  for (hcen_guile_call call = {0}; hcen_guile_next_call(stack, &call);)
    if (call.is_users) outermost = call.outermost.address;

  hcen_guile_place entry = {.name = "thread"}, start = {0};
  if (outermost) hcen_guile_locate(outermost, &entry);
  if (thread->started_at) hcen_guile_locate(thread->started_at, &start);
  const char *name = thread->is_first ? "main thread" : entry.name;
  uint64_t link = hcen_guile_intern(
      (hcen_name){.name = name,
                  .label = name,
                  .role = "thread",
                  .origin = outermost || thread->is_first ? "user" : "runtime",
                  .line = start.position.line},
      start.position.file);
  if (outermost) thread->link = link;
  return link;
}
