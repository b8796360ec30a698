#include "adapters/ghc/sampling/allocations.h"

#include <string.h>

#include "adapters/ghc/attach/wrap.h"
#include "adapters/ghc/sampling/offsets.h"
#include "adapters/ghc/sampling/runner.h"
#include "adapters/ghc/sampling/samples.h"

/* The period doubles as the run goes on, so that a short run gets enough
 * samples and a long one pays little for them. */
enum {
  FIRST_PERIOD = 32 << 10,
  LAST_PERIOD = 4 << 20,
  SAMPLES_A_PERIOD = 1024
};

enum { MOST_CAPABILITIES = 1024, CACHE_LINE = 64 };

typedef struct draw {
  hcen_countdown countdown;
  uint64_t period, samples;
} draw;

/* Only the thread that holds a capability uses its meter. */
typedef struct meter {
  _Alignas(CACHE_LINE) draw by_code;
  draw by_runtime;
  uint64_t position;  /* In words allocated, when the stretch began. */
  bdescr *last_block; /* It ends on the sampled byte. */
  bdescr *cut,
      *rest; /* The chain ends at one, and should go on at the other. */
  const void *nursery; /* Which those belong to. */
  bool is_cut;
  unsigned collections;     /* When the stretch began. */
  const StgTSO *overflowed; /* The runtime is about to give it more stack. */
} meter;

static meter meters[MOST_CAPABILITIES];
static bool metering;
static unsigned collections;

void hcen_ghc_start_allocations(void) { metering = true; }

static void set_period(draw *self, uint64_t period) {
  self->period = period;
  hcen_countdown_start(&self->countdown, period, (uintptr_t)self + period);
}

static uint64_t take_weight(draw *self) {
  uint64_t weight = hcen_countdown_restart(&self->countdown);
  if (++self->samples % SAMPLES_A_PERIOD == 0 && self->period < LAST_PERIOD) {
    set_period(self, 2 * self->period);
  }
  return weight;
}

void hcen_ghc_note_new_nurseries(void) { collections++; }

static void *field_of(StgRegTable *registers, size_t offset) {
  return (char *)registers + offset;
}

static meter *meter_of(StgRegTable *registers) {
  uint32_t number = *(uint32_t *)field_of(registers, hcen_ghc_offsets.number);
  if (number >= MOST_CAPABILITIES) return NULL;
  meter *self = &meters[number];
  if (!self->by_code.period) {
    set_period(&self->by_code, FIRST_PERIOD);
    set_period(&self->by_runtime, FIRST_PERIOD);
  }
  return self;
}

static uint64_t *words_in_full_blocks(StgRegTable *registers) {
  return field_of(registers, hcen_ghc_offsets.total_allocated);
}

static uint64_t words_allocated(StgRegTable *registers) {
  const bdescr *block = registers->rCurrentNursery;
  return *words_in_full_blocks(registers) +
         (uint64_t)(block->free - block->start);
}

static void stop_at_next_block(StgRegTable *registers) {
  int *interrupt = field_of(registers, hcen_ghc_offsets.interrupt);
  __atomic_store_n(interrupt, 1, __ATOMIC_RELAXED);
}

static size_t words_left_in(const bdescr *block) {
  return (size_t)(block->start + block->blocks * BLOCK_SIZE_W - block->free);
}

/* The runtime's own count of allocation must not include the gap. */
static void shorten_block(StgRegTable *registers, size_t words) {
  bdescr *block = registers->rCurrentNursery;
#if defined(PROFILING)
  memset(block->free, 0, words * sizeof(StgWord)); /* For +RTS -hb. */
#endif
  block->free += words;
  *words_in_full_blocks(registers) -= words;
}

/* The allocators take blocks out of the chain: to its front, or to be pinned.
 */
static bool is_in_chain(const bdescr *block, const bdescr *next) {
  return block->link == next && !(block->flags & BF_PINNED);
}

/* Finding the place takes a walk, so it is kept from one stretch to the next.
 */
static void cut_chain(meter *self, StgRegTable *registers, size_t blocks) {
  if (!self->cut || self->cut == registers->rCurrentNursery ||
      self->nursery != registers->rNursery ||
      !is_in_chain(self->cut, self->rest)) {
    self->cut = registers->rCurrentNursery;
    while (blocks-- > 0 && self->cut->link) self->cut = self->cut->link;
    self->rest = self->cut->link;
    self->nursery = registers->rNursery;
  }
  self->is_cut = self->rest;
  self->cut->link = NULL;
}

static void mend_chain(meter *self, StgRegTable *registers) {
  if (!is_in_chain(self->cut, NULL)) {
    self->cut = registers->rCurrentNursery;
    while (self->cut->link) self->cut = self->cut->link;
  }
  self->cut->link = self->rest;
  self->rest->u.back = self->cut;
  self->is_cut = false;
}

void hcen_ghc_arm_nursery(StgRegTable *registers) {
  meter *self = metering ? meter_of(registers) : NULL;
  if (!self) return;
  size_t wanted = (size_t)self->by_code.countdown.left / sizeof(StgWord);
  size_t room = words_left_in(registers->rCurrentNursery);
  if (self->collections != collections) self->cut = NULL;
  self->collections = collections;
  self->overflowed = NULL;
  self->last_block = NULL;
  if (wanted >= room + BLOCK_SIZE_W) {
    cut_chain(self, registers, (wanted - room) / BLOCK_SIZE_W);
  } else {
    /* A cut here would also stop any operation on arrays, out of turn. */
    self->cut = NULL;
    stop_at_next_block(registers);
  }
  if (wanted <= room) {
    shorten_block(registers, room - wanted);
    self->last_block = registers->rCurrentNursery;
  }
  self->position = words_allocated(registers);
}

static bool stopped_on_sampled_byte(const meter *self,
                                    const StgRegTable *registers, StgWord why) {
  return self->last_block && (registers->rCurrentNursery != self->last_block ||
                              (why == HeapOverflow && registers->rHpAlloc > 0));
}

static void count_stretch(meter *self, StgRegTable *registers, StgWord why) {
  hcen_countdown *countdown = &self->by_code.countdown;
  uint64_t words = words_allocated(registers) - self->position;
  if (!hcen_countdown_take(countdown, words * sizeof(StgWord)) &&
      !stopped_on_sampled_byte(self, registers, why)) {
    return;
  }
  /* The bytes up to the sampled one are counted once they are allocated. */
  int64_t ahead = countdown->left < 0 ? 0 : countdown->left + 1;
  countdown->left -= ahead;
  uint64_t weight = take_weight(&self->by_code);
  countdown->left += ahead;
  self->cut = NULL;
  /* A thread that has blocked may be running elsewhere by now. */
  bool is_ours = why != ThreadBlocked && why != ThreadFinished;
  hcen_ghc_record_allocation(is_ours ? registers->rCurrentTSO : NULL, NULL,
                             weight);
}

/* The scheduler would collect for a thread that has only come to our cut. If it
 * has another reason too, it soon comes back with that. */
StgWord hcen_ghc_disarm_nursery(StgRegTable *registers, StgWord why) {
  meter *self = metering ? meter_of(registers) : NULL;
  if (!self) return why;
  bool is_at_cut = self->is_cut && why == HeapOverflow &&
                   !registers->rCurrentNursery->link &&
                   registers->rHpAlloc <= BLOCK_SIZE;
  if (self->is_cut) mend_chain(self, registers);
  if (why == StackOverflow) self->overflowed = registers->rCurrentTSO;
  count_stretch(self, registers, why);
  return is_at_cut ? ThreadYielding : why;
}

/* `frame` is the allocator's, and holds its caller's frame pointer. That is the
 * register in which Haskell code keeps Sp. */
static void sample_array(meter *self, const StgWord *frame) {
  uint64_t weight = take_weight(&self->by_runtime);
  const hcen_ghc_runner *runner = &hcen_ghc_this_runner;
  if (!runner->registers) {
    bool has_moved = self->collections != collections;
    hcen_ghc_record_allocation(has_moved ? NULL : self->overflowed, NULL,
                               weight);
    return;
  }
  hcen_ghc_context context = {.thread = runner->registers->rCurrentTSO,
                              .sp = *frame,
                              .c_top = frame,
                              .c_haskell = runner->c_haskell};
  hcen_ghc_record_allocation(context.thread, &context, weight);
}

/* What the runtime has added to its count since `before` is not the code's. */
static void count_array(StgRegTable *registers, uint64_t before, W_ words,
                        const StgWord *frame) {
  meter *self = meter_of(registers);
  if (!self) return;
  self->position += *words_in_full_blocks(registers) - before;
  if (hcen_countdown_take(&self->by_runtime.countdown,
                          words * sizeof(StgWord))) {
    sample_array(self, frame);
  }
}

typedef StgPtr (*allocator)(Capability *, W_);
typedef StgPtr (*pinning_allocator)(Capability *, W_, W_, W_);

__attribute__((noinline)) static StgPtr allocate_counted(Capability *capability,
                                                         W_ words,
                                                         allocator real) {
  StgRegTable *registers = hcen_ghc_registers(capability);
  uint64_t before = *words_in_full_blocks(registers);
  StgPtr made = real(capability, words);
  if (made) count_array(registers, before, words, __builtin_frame_address(0));
  return made;
}

__attribute__((noinline)) static StgPtr pin_counted(Capability *capability,
                                                    W_ words, W_ alignment,
                                                    W_ offset,
                                                    pinning_allocator real) {
  StgRegTable *registers = hcen_ghc_registers(capability);
  uint64_t before = *words_in_full_blocks(registers);
  StgPtr made = real(capability, words, alignment, offset);
  if (made) count_array(registers, before, words, __builtin_frame_address(0));
  return made;
}

WRAPPED(StgPtr, allocate, Capability *capability, W_ words) {
  if (metering) return allocate_counted(capability, words, REAL(allocate));
  return REAL(allocate)(capability, words);
}

WRAPPED(StgPtr, allocateMightFail, Capability *capability, W_ words) {
  if (metering)
    return allocate_counted(capability, words, REAL(allocateMightFail));
  return REAL(allocateMightFail)(capability, words);
}

WRAPPED(StgPtr, allocatePinned, Capability *capability, W_ words, W_ alignment,
        W_ offset) {
  pinning_allocator real = REAL(allocatePinned);
  if (metering) return pin_counted(capability, words, alignment, offset, real);
  return real(capability, words, alignment, offset);
}
