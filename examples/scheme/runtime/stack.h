/* The continuation: what is left to do when the running procedure returns.
 *
 * Its recent frames are in an array, with their variables on a stack of
 * values; both grow as needed. Capturing it moves frames into a list in the
 * heap, from which each is copied back when it is returned to. So a frame is
 * moved once, however often `call/cc` is called above it. */
#ifndef SCHEME_RUNTIME_STACK_H
#define SCHEME_RUNTIME_STACK_H

#include "examples/scheme/runtime/value.h"

typedef struct stack_frame {
  value closure;
  size_t base; /* Where its slots begin among the values. */
  /* Its return address, twice: as an offset in the closure's code, for the
   * interpreter, and as a site, for people. Neither changes when code moves. */
  uint32_t resume;
  site_id site;
} stack_frame;

/* The slots of a frame in the heap. Its site is in its header. */
enum { SAVED_CALLER, SAVED_DEPTH, SAVED_RESUME, SAVED_CLOSURE, SAVED_SLOTS };

struct stack {
  value *values;
  value *top; /* Just past the last value. */
  value *values_end;
  stack_frame *frames; /* The first of these is a placeholder. */
  stack_frame *frame;  /* The running one; `frames` if there is none. */
  stack_frame *frames_end;
  value saved; /* The frames in the heap, innermost first, or NIL. */
};

extern struct stack stack;

void stack_start(void);

/* Makes room for one more frame and `count` more values. Both may move. */
void stack_reserve(size_t count);

void stack_push(value v);

/* Moves every frame below the running one to the heap, and returns them. */
value stack_capture(void);

/* Makes the running frame return to `saved` instead of to its caller. */
void stack_replace(value saved);

/* Copies the innermost saved frame back, when the stack is empty. */
void stack_restore_frame(void);

size_t stack_depth(void);
size_t stack_bytes(void);
void stack_visit_roots(root_visitor visit);

/* A walk over the continuation's return addresses, innermost first. */
typedef struct stack_walk {
  const stack_frame *frame;
  value saved;
  size_t depth; /* Of the next frame; the outermost is 1. */
  size_t floor;
  site_id library_site; /* Of the last frame, if its code has no sites. */
} stack_walk;

/* The walk will leave out the `floor` outermost frames. */
stack_walk begin_walk(size_t floor);

/* The library's frames count as one with the call that entered them. */
bool next_site(stack_walk *walk, site_id *site);

#endif
