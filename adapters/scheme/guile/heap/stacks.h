/* The threads' stacks, as they are at one census. They lie outside the heap,
 * but a program that recurses without end fills them as a leak would. */
#ifndef HCEN_GUILE_HEAP_STACKS_H
#define HCEN_GUILE_HEAP_STACKS_H

#include "adapters/scheme/guile/heap/blocks.h"
#include "adapters/scheme/guile/memory.h"
#include "adapters/scheme/guile/threads/frames.h"
#include "adapters/scheme/guile/threads/threads.h"

typedef struct hcen_guile_stack {
  hcen_guile_thread *thread;
  hcen_guile_frame innermost;
  union scm_vm_stack_element *copy; /* Of a thread that runs on meanwhile. */
  size_t copy_words;
  /* Its prompts, handlers and fluids: the part of a block that is in use. */
  const scm_t_bits *dynamic_stack;
  size_t dynamic_bytes;
} hcen_guile_stack;

typedef struct hcen_guile_stacks {
  hcen_guile_stack *items;
  size_t count, capacity;
  hcen_word_table blocks;
  bool incomplete;
} hcen_guile_stacks;

/* It stops the other threads for as long as it takes to copy theirs. */
void hcen_guile_capture_stacks(hcen_guile_stacks *stacks);
void hcen_guile_stacks_free(hcen_guile_stacks *stacks);

/* Whether it is a dynamic stack, or what the adapter keeps of a thread. */
static inline bool hcen_guile_is_of_stacks(const hcen_guile_stacks *stacks,
                                           const hcen_guile_block *block) {
  return block->bytes > SCM_INLINE_GC_GRANULE_BYTES * 4 &&
         hcen_blocks_have(&stacks->blocks, block->words);
}

/* A frame of the user's code, with those of other code that it has called; or
 * what lies outside the last such frame. */
typedef struct hcen_guile_call {
  hcen_guile_frame innermost, outermost, next;
  bool is_users;
  uint64_t identity, bytes;
} hcen_guile_call;

/* Gives the calls in turn, from the innermost, starting from a zeroed one. */
bool hcen_guile_next_call(const hcen_guile_stack *stack, hcen_guile_call *call);

/* The dynamic stack is counted with the call that recurses: the one that has
 * most of the frames, if any has. Start from a zeroed vote. */
typedef struct hcen_guile_vote {
  uint64_t identity, lead;
} hcen_guile_vote;

static inline void hcen_guile_cast_vote(hcen_guile_vote *vote,
                                        const hcen_guile_call *call) {
  if (!vote->lead) vote->identity = call->identity;
  vote->lead += vote->identity == call->identity ? 1 : UINT64_MAX;
}

/* The thread's link in chains, and its key in the series "threads". */
uint64_t hcen_guile_thread_link(const hcen_guile_stack *stack);

#endif
