#include "examples/scheme/runtime/stack.h"

#include <string.h>

#include "examples/scheme/runtime/code.h"
#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/heap.h"
#include "examples/scheme/runtime/memory.h"

enum { MOST_FRAMES = 1 << 24, MOST_VALUES = 1 << 27 };

struct stack stack;

static size_t value_count(void) { return (size_t)(stack.top - stack.values); }
static size_t frame_count(void) { return (size_t)(stack.frame - stack.frames); }

static void grow(size_t values, size_t frames, size_t more_values) {
  static size_t value_capacity, frame_capacity;
  if (values + more_values > MOST_VALUES || frames + 2 > MOST_FRAMES) {
    fatal("recursion is too deep");
  }
  stack.values = reserve(stack.values, &value_capacity, values + more_values,
                         sizeof *stack.values);
  stack.top = stack.values + values;
  stack.values_end = stack.values + value_capacity;
  stack.frames =
      reserve(stack.frames, &frame_capacity, frames + 2, sizeof *stack.frames);
  stack.frame = stack.frames + frames;
  stack.frames_end = stack.frames + frame_capacity;
}

void stack_start(void) {
  grow(0, 0, 1);
  *stack.frame = (stack_frame){.closure = FALSE};
  stack.saved = NIL;
}

void stack_reserve(size_t count) { grow(value_count(), frame_count(), count); }

void stack_push(value v) {
  stack_reserve(1);
  *stack.top++ = v;
}

static size_t saved_depth(value saved) {
  return saved == NIL ? 0 : (size_t)fixnum_value(slots(saved)[SAVED_DEPTH]);
}

static value save_frame(const stack_frame *frame, value caller) {
  size_t count = frame[1].base - frame->base;
  current_site = frame->site;
  value saved = allocate(TYPE_FRAME, SAVED_SLOTS + count);
  slots(saved)[SAVED_CALLER] = caller;
  slots(saved)[SAVED_DEPTH] = fixnum((int64_t)saved_depth(caller) + 1);
  slots(saved)[SAVED_RESUME] = fixnum(frame->resume);
  slots(saved)[SAVED_CLOSURE] = frame->closure;
  memcpy(slots(saved) + SAVED_SLOTS, stack.values + frame->base,
         count * sizeof(value));
  return saved;
}

value stack_capture(void) {
  value saved = stack.saved;
  for (stack_frame *frame = stack.frames + 1; frame < stack.frame; frame++) {
    saved = save_frame(frame, saved);
  }
  current_site = stack.frame->site;
  stack_replace(saved);
  return saved;
}

void stack_replace(value saved) {
  stack_frame running = *stack.frame;
  size_t count = value_count() - running.base;
  memmove(stack.values, stack.values + running.base, count * sizeof(value));
  stack.top = stack.values + count;
  running.base = 0;
  stack.frame = stack.frames + 1;
  *stack.frame = running;
  stack.saved = saved;
}

/* The frame fitted once, and the stack never shrinks. */
void stack_restore_frame(void) {
  value saved = stack.saved;
  size_t count = length_of(saved) - SAVED_SLOTS;
  memcpy(stack.values, slots(saved) + SAVED_SLOTS, count * sizeof(value));
  stack.top = stack.values + count;
  *++stack.frame = (stack_frame){
      .closure = slots(saved)[SAVED_CLOSURE],
      .resume = (uint32_t)fixnum_value(slots(saved)[SAVED_RESUME]),
      .site = site_of(saved),
  };
  stack.saved = slots(saved)[SAVED_CALLER];
}

size_t stack_depth(void) { return frame_count() + saved_depth(stack.saved); }

size_t stack_bytes(void) {
  return value_count() * sizeof(value) + frame_count() * sizeof(stack_frame);
}

void stack_visit_roots(root_visitor visit) {
  for (value *slot = stack.values; slot < stack.top; slot++) visit(slot);
  for (stack_frame *frame = stack.frame; frame > stack.frames; frame--) {
    visit(&frame->closure);
  }
  visit(&stack.saved);
}

stack_walk begin_walk(size_t floor) {
  return (stack_walk){stack.frame, stack.saved, stack_depth(), floor, NO_SITE};
}

static stack_frame next_frame(stack_walk *walk) {
  walk->depth--;
  if (walk->frame > stack.frames) return *walk->frame--;
  value saved = walk->saved;
  walk->saved = slots(saved)[SAVED_CALLER];
  return (stack_frame){.closure = slots(saved)[SAVED_CLOSURE],
                       .site = site_of(saved)};
}

bool next_site(stack_walk *walk, site_id *site) {
  while (walk->depth > walk->floor) {
    stack_frame frame = next_frame(walk);
    bool is_new = frame.site != NO_SITE && frame.site != walk->library_site;
    walk->library_site =
        closure_code(frame.closure)->has_sites ? NO_SITE : frame.site;
    *site = frame.site;
    if (is_new) return true;
  }
  return false;
}
