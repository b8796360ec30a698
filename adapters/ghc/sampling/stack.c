#include "adapters/ghc/sampling/stack.h"

#include <link.h>

enum {
  /* Arguments and a half-built frame may lie above the first whole one. */
  MOST_LOOSE_WORDS = 32,
  MOST_C_WORDS = 4096,
  /* Haskell code moves the C stack by one word to align it for a call, which
   * then pushes its return address. */
  CALL_WORDS = 2
};

enum { MOST_SEGMENTS = 8 };

typedef struct segment {
  uintptr_t start, size;
} segment;

static segment code, segments[MOST_SEGMENTS];

static bool holds(segment range, uintptr_t address) {
  return address - range.start < range.size;
}

static int read_segments(struct dl_phdr_info *object, size_t size,
                         void *known) {
  (void)size;
  size_t count = 0;
  for (size_t i = 0; i < object->dlpi_phnum && count < MOST_SEGMENTS; i++) {
    const ElfW(Phdr) *header = &object->dlpi_phdr[i];
    if (header->p_type != PT_LOAD) continue;
    segment loaded = {object->dlpi_addr + header->p_vaddr, header->p_memsz};
    segments[count++] = loaded;
    /* An info table lies before its code. */
    if (holds(loaded, (uintptr_t)known)) {
      code = (segment){loaded.start + sizeof(StgInfoTable),
                       loaded.size - sizeof(StgInfoTable)};
    }
  }
  while (count < MOST_SEGMENTS) segments[count++] = (segment){0};
  return code.size > 0;
}

bool hcen_ghc_find_code(void) {
  return code.size ||
         dl_iterate_phdr(read_segments, (void *)&stg_upd_frame_info);
}

bool hcen_ghc_is_code(uint64_t address) { return holds(code, address); }

static bool is_loaded(const void *word) {
  for (size_t i = 0; i < MOST_SEGMENTS; i++) {
    if (holds(segments[i], (uintptr_t)word)) return true;
  }
  return false;
}

static const StgWord *end_of(const StgStack *chunk) {
  return chunk->stack + chunk->stack_size;
}

static uint64_t code_of(StgWord closure) {
  return (uintptr_t)UNTAG_CLOSURE((StgClosure *)closure)->header.info;
}

/* A function or thunk that was stopped at its entry has one of the runtime's
 * return addresses, and its closure in the frame. */
static uint64_t stopped_code(const StgWord *frame) {
  if (hcen_ghc_info_table(*frame)->type == RET_FUN) {
    return code_of((StgWord)((const StgRetFun *)frame)->fun);
  }
  return *frame == (StgWord)&stg_enter_info ? code_of(frame[1]) : *frame;
}

static void read_chunks(hcen_ghc_stack *stack, const StgStack *chunk) {
  const StgWord *frame = chunk->sp;
  while (frame < end_of(chunk) && stack->count < stack->capacity) {
    if (hcen_ghc_info_table(*frame)->type == UNDERFLOW_FRAME) {
      chunk = ((const StgUnderflowFrame *)frame)->next_chunk;
      frame = chunk->sp;
    } else {
      hcen_ghc_push(stack, stopped_code(frame));
      frame += stack_frame_sizeW((StgClosure *)frame);
    }
  }
}

void hcen_ghc_read_stopped(hcen_ghc_stack *stack, const StgTSO *thread) {
  read_chunks(stack, thread->stackobj);
}

/* The size of a frame, or zero if `word` starts none that can be read without
 * following a wild pointer. */
static size_t checked_frame_size(const StgWord *word) {
  if (*word % sizeof(StgWord) || !hcen_ghc_is_code(*word)) return 0;
  const StgInfoTable *table = hcen_ghc_info_table(*word);
  if (table->type == RET_BIG) {
    const StgLargeBitmap *bitmap = GET_LARGE_BITMAP(table);
    bool is_sound =
        (uintptr_t)bitmap % sizeof(StgWord) == 0 && is_loaded(bitmap);
    return is_sound ? 1 + bitmap->size : 0;
  }
  bool is_frame =
      table->type == RET_SMALL ||
      (table->type >= UPDATE_FRAME && table->type <= STOP_FRAME) ||
      (table->type >= ATOMICALLY_FRAME && table->type <= CATCH_STM_FRAME);
  return is_frame ? 1 + BITMAP_SIZE(table->layout.bitmap) : 0;
}

/* The frames count only if they lead exactly to the end of the chunk, or fill
 * the stack. */
static bool try_frames(hcen_ghc_stack *stack, const StgStack *chunk,
                       const StgWord *frame) {
  hcen_ghc_stack tried = *stack;
  while (tried.count < tried.capacity) {
    size_t words = checked_frame_size(frame);
    if (words == 0 || words > (size_t)(end_of(chunk) - frame)) return false;
    if (frame + words == end_of(chunk)) {
      unsigned type = hcen_ghc_info_table(*frame)->type;
      if (type == UNDERFLOW_FRAME) {
        read_chunks(&tried, ((const StgUnderflowFrame *)frame)->next_chunk);
      } else if (type != STOP_FRAME) {
        return false;
      }
      break;
    }
    hcen_ghc_push(&tried, *frame);
    frame += words;
  }
  *stack = tried;
  return true;
}

static bool try_pointer(hcen_ghc_stack *stack, const StgStack *chunk,
                        StgWord pointer) {
  if (pointer % sizeof(StgWord) || pointer < (StgWord)chunk->stack)
    return false;
  const StgWord *word = (const StgWord *)pointer;
  for (size_t i = 0; i < MOST_LOOSE_WORDS && word < end_of(chunk); i++) {
    if (try_frames(stack, chunk, word++)) return true;
  }
  return false;
}

bool hcen_ghc_is_in_c(const hcen_ghc_context *context) {
  return context->c_top <= context->c_haskell - CALL_WORDS;
}

/* A C function that needs the register has saved it on its own stack, which the
 * sanitizer must let us search. */
__attribute__((no_sanitize_address)) void hcen_ghc_read_running(
    hcen_ghc_stack *stack, const hcen_ghc_context *context) {
  const StgStack *chunk = context->thread->stackobj;
  const StgWord *saved = context->c_haskell - CALL_WORDS;
  if (hcen_ghc_is_in_c(context) && hcen_ghc_is_code(*saved)) {
    hcen_ghc_push(stack, *saved);
  }
  if (try_pointer(stack, chunk, context->sp)) return;
  for (size_t i = 0; i < MOST_C_WORDS && saved > context->c_top; i++) {
    if (try_pointer(stack, chunk, *--saved)) return;
  }
  hcen_ghc_push(stack, HCEN_GHC_IN_UNKNOWN_CALLER);
}
