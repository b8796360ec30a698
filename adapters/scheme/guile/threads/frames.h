/* Walks the frames of a stack of Guile's machine, from the innermost out. */
#ifndef HCEN_GUILE_FRAMES_H
#define HCEN_GUILE_FRAMES_H

#include <libguile.h>
#include <libguile/frames.h>
#include <stdbool.h>

typedef struct hcen_guile_frame {
  /* Its slots lie from `sp` up to `fp`, with slot zero last. */
  const union scm_vm_stack_element *sp, *fp, *top;
  uintptr_t address; /* Where it goes on. */
} hcen_guile_frame;

static inline hcen_guile_frame hcen_guile_innermost(const struct scm_vm *vm) {
  return (hcen_guile_frame){vm->sp, vm->fp, vm->stack_top, (uintptr_t)vm->ip};
}

static inline bool hcen_guile_is_frame(const hcen_guile_frame *frame) {
  return frame->fp < frame->top;
}

/* The links are relative, so a copy of a stack can be walked too. */
static inline void hcen_guile_to_caller(hcen_guile_frame *frame) {
  size_t link = frame->fp[2].as_uint;
  frame->address = (uintptr_t)SCM_FRAME_VIRTUAL_RETURN_ADDRESS(frame->fp);
  frame->sp = SCM_FRAME_PREVIOUS_SP(frame->fp);
  frame->fp = link - 1 < (size_t)(frame->top - frame->fp) ? frame->fp + link
                                                          : frame->top;
}

/* Returns how many addresses it gave. */
static inline size_t hcen_guile_walk(const struct scm_vm *vm,
                                     uint64_t *addresses, size_t capacity) {
  size_t count = 0;
  for (hcen_guile_frame frame = hcen_guile_innermost(vm);
       count < capacity && hcen_guile_is_frame(&frame);
       hcen_guile_to_caller(&frame))
    addresses[count++] = frame.address;
  return count;
}

#endif
