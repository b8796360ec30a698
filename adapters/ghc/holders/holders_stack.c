/* Stack frames, and the bitmaps that say which of their words are pointers. */
#include "adapters/ghc/holders/holders_walk.h"

static void reach_by_bitmap(hcen_ghc_walk *walk, StgClosure *const *words,
                            const StgWord *bitmap, size_t count) {
  for (size_t i = 0; i < count; i++) {
    StgWord is_data = bitmap[i / BITS_IN(StgWord)] >> i % BITS_IN(StgWord) & 1;
    if (!is_data) hcen_ghc_reach(walk, words[i]);
  }
}

static void reach_by_small_bitmap(hcen_ghc_walk *walk, StgClosure *const *words,
                                  StgWord packed, size_t count) {
  StgWord bitmap = BITMAP_BITS(packed);
  reach_by_bitmap(walk, words, &bitmap, count);
}

void hcen_ghc_reach_arguments(hcen_ghc_walk *walk, const StgClosure *function,
                              StgClosure *const *arguments, size_t count) {
  function = hcen_ghc_untagged(function);
  hcen_ghc_reach(walk, function);
  const StgFunInfoTable *table = get_fun_itbl(function);
  switch (table->f.fun_type) {
    case ARG_GEN:
      reach_by_small_bitmap(walk, arguments, table->f.b.bitmap, count);
      break;
    case ARG_GEN_BIG:
      reach_by_bitmap(walk, arguments, GET_FUN_LARGE_BITMAP(table)->bitmap,
                      count);
      break;
    case ARG_BCO:
      reach_by_bitmap(walk, arguments, BCO_BITMAP_BITS(function), count);
      break;
    default:
      reach_by_small_bitmap(walk, arguments, stg_arg_bitmaps[table->f.fun_type],
                            count);
  }
}

static const StgClosure *frame_after(const StgClosure *frame) {
  return (const StgClosure *)((const StgWord *)frame +
                              stack_frame_sizeW((StgClosure *)frame));
}

static void reach_frame(hcen_ghc_walk *walk, const StgClosure *frame) {
  const StgInfoTable *table = get_itbl(frame);
  StgClosure *const *words = (StgClosure *const *)frame + 1;
  switch (table->type) {
    case UPDATE_FRAME:
      hcen_ghc_reach(walk, ((const StgUpdateFrame *)frame)->updatee);
      return;
    case UNDERFLOW_FRAME: /* The next chunk is named with the chunk. */
      return;
    case RET_BCO: {
      const StgClosure *code = hcen_ghc_untagged(words[0]);
      hcen_ghc_reach(walk, code);
      reach_by_bitmap(walk, words + 1, BCO_BITMAP_BITS(code),
                      BCO_BITMAP_SIZE(code));
      return;
    }
    case RET_FUN: {
      const StgRetFun *call = (const StgRetFun *)frame;
      hcen_ghc_reach_arguments(walk, call->fun, call->payload, call->size);
      break;
    }
    case RET_BIG:
      reach_by_bitmap(walk, words, GET_LARGE_BITMAP(table)->bitmap,
                      GET_LARGE_BITMAP(table)->size);
      break;
    default:
      reach_by_small_bitmap(walk, words, table->layout.bitmap,
                            BITMAP_SIZE(table->layout.bitmap));
  }
  hcen_ghc_reach_code(walk, table);
}

static void reach_frames(hcen_ghc_walk *walk, const StgClosure *frame,
                         const StgClosure *end) {
  for (; frame < end; frame = frame_after(frame)) reach_frame(walk, frame);
  hcen_ghc_hand_over(walk);
}

void hcen_ghc_reach_frames(hcen_ghc_walk *walk, const StgWord *first,
                           size_t words) {
  reach_frames(walk, (const StgClosure *)first,
               (const StgClosure *)(first + words));
}

static const StgClosure *top_of(const StgStack *stack) {
  return (const StgClosure *)stack->sp;
}

static const StgClosure *end_of(const StgStack *stack) {
  return (const StgClosure *)(stack->stack + stack->stack_size);
}

/* The code that a frame stands for. A function that was stopped at its entry
 * has the runtime's return address, and is named by its own table. */
static const StgInfoTable *code_of(const StgClosure *frame) {
  if (get_itbl(frame)->type != RET_FUN) return frame->header.info;
  return hcen_ghc_untagged(((const StgRetFun *)frame)->fun)->header.info;
}

void hcen_ghc_reach_stack_code(hcen_ghc_walk *walk, const StgStack *stack) {
  for (const StgClosure *frame = top_of(stack); frame < end_of(stack);
       frame = frame_after(frame)) {
    const StgInfoTable *code = INFO_PTR_TO_STRUCT(code_of(frame));
    if (code->type != BCO) hcen_ghc_reach_code(walk, code);
  }
}

static uint64_t place_of(hcen_ghc_walk *walk, const StgClosure *frame) {
  if (!walk->keeps_chains) return 0;
  uint64_t code = (uintptr_t)code_of(frame);
  size_t slot = code % HCEN_GHC_CACHED_FRAMES;
  if (walk->frames[slot].code != code) {
    walk->frames[slot].code = code;
    walk->frames[slot].located = hcen_ghc_locate_code(code);
  }
  return walk->frames[slot].located;
}

/* Their children start chains at `root`, or if that is zero, continue the chain
 * of the stack. */
static void reach_frames_from(hcen_ghc_walk *walk, uint64_t root,
                              const StgClosure *first, const StgClosure *end) {
  walk->root = root;
  reach_frames(walk, first, end);
  walk->root = 0;
}

/* An underflow frame, if there is one, is the last of its chunk. */
static const StgStack *older_chunk(const StgStack *stack) {
  const StgClosure *last = top_of(stack);
  if (last >= end_of(stack)) return NULL;
  while (frame_after(last) < end_of(stack)) last = frame_after(last);
  if (get_itbl(last)->type != UNDERFLOW_FRAME) return NULL;
  return ((const StgUnderflowFrame *)last)->next_chunk;
}

uint64_t hcen_ghc_add_stack(hcen_ghc_walk *walk, const StgStack *stack,
                            uint64_t name) {
  enum { OLDEST = 64 };
  const StgClosure *ring[OLDEST];
  size_t count = 0;
  for (const StgStack *chunk = stack; chunk; chunk = older_chunk(chunk)) {
    for (const StgClosure *frame = top_of(chunk); frame < end_of(chunk);
         frame = frame_after(frame)) {
      ring[count++ % OLDEST] = frame;
    }
  }
  uint64_t place = 0;
  uint64_t root = name ? name : hcen_ghc_label_identity(HCEN_GHC_THREAD);
  bool names_variables = walk->keeps_chains && hcen_ghc_has_modules() &&
                         (walk->is_elder || walk->busy_count > 0);
  for (size_t age = 1; age <= count && age <= OLDEST; age++) {
    const StgClosure *frame = ring[(count - age) % OLDEST];
    if (place_of(walk, frame)) place = place_of(walk, frame);
    if (place && !name) root = place;
    walk->names_variables = names_variables;
    reach_frames_from(walk, root, frame, frame_after(frame));
    walk->names_variables = false;
    hcen_trace_run(walk->trace);
  }
  hcen_trace_root(walk->trace, root, stack);
  if (count <= OLDEST) {
    walk->traced_stack = stack;
    hcen_trace_run(walk->trace);
  }
  return place;
}

static void count_frames(hcen_ghc_walk *walk, const StgStack *stack) {
  for (const StgClosure *frame = top_of(stack); frame < end_of(stack);) {
    const StgClosure *next = frame_after(frame);
    hcen_ghc_count(walk, (uintptr_t)frame->header.info,
                   (uintptr_t)next - (uintptr_t)frame, 0);
    frame = next;
  }
}

void hcen_ghc_visit_stack(hcen_ghc_walk *walk, const StgStack *stack,
                          uint64_t bytes) {
  uint64_t used = (uintptr_t)end_of(stack) - (uintptr_t)top_of(stack);
  if (bytes > 0) count_frames(walk, stack);
  hcen_ghc_count(walk, (uintptr_t)stack->header.info,
                 bytes > 0 ? bytes - used : 0, bytes > 0);
  /* Named first, it waits until this chunk's children are done. */
  hcen_ghc_reach(walk, older_chunk(stack));
  hcen_ghc_hand_over(walk);
  /* Reaching the same closures by another root would make them seem shared. */
  if (stack == walk->traced_stack) return;
  /* What a library's frames hold is charged to the user's frame that called. */
  const StgClosure *uncharged = top_of(stack);
  for (const StgClosure *frame = uncharged; frame < end_of(stack);) {
    uint64_t place = place_of(walk, frame);
    frame = frame_after(frame);
    if (!place) continue;
    reach_frames_from(walk, place, uncharged, frame);
    uncharged = frame;
  }
  reach_frames(walk, uncharged, end_of(stack));
}
