#include "adapters/python/native/allocations/hooks.h"

#include <time.h>

/* For lines alone, the period follows the program, so that a sample costs a
 * small part of the time between two. */
enum {
  SHORTEST_PERIOD = 8 << 10,
  LONGEST_PERIOD = 1 << 30,
  SHORTEST_GAP_NS = 20000,
  LEAST_STORAGE = 2 << 10
};

/* What the budget is charged, as a clock would cost more than a hook does. */
enum { HOOKS_NS_PER_BLOCK = 6, NS_PER_SAMPLE = 400 };

/* It follows nothing, and spares each free a test for NULL. */
static hcen_survivors no_survivors;

static struct {
  hcen_countdown countdown;
  hcen_survivors *survivors;
  PyMemAllocatorEx objects, memory; /* Those that were there. */
  samples *taken;                   /* NULL unless recording. */
  hcen_recorder *recorder;
  uint64_t period, last_sample_ns, last_storage_ns, spent_ns;
  int pauses;
  bool are_installed;
} hooks = {.survivors = &no_survivors};

/* ---- Sampling ---- */

bool is_sampling(void) {
  const PyThreadState *thread = current_thread();
  return thread && thread->interp == PyInterpreterState_Main() && hooks.taken &&
         hooks.pauses == 0;
}

void pause_sampling(void) { hooks.pauses++; }
void resume_sampling(void) { hooks.pauses--; }

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void set_period(uint64_t period) {
  hooks.period = period;
  hcen_countdown_start(&hooks.countdown, period, now_ns());
}

static void adapt_period(void) {
  uint64_t now = now_ns(), gap = now - hooks.last_sample_ns;
  hooks.last_sample_ns = now;
  if (gap < SHORTEST_GAP_NS && hooks.period < LONGEST_PERIOD) {
    set_period(hooks.period + hooks.period / 16);
  } else if (gap > 4 * SHORTEST_GAP_NS && hooks.period > SHORTEST_PERIOD) {
    set_period(hooks.period - hooks.period / 4);
  }
}

/* With a NULL stack it reads this thread's. */
static void take_sample(const stack *where, const hcen_allocation *made) {
  hooks.spent_ns +=
      NS_PER_SAMPLE + made->weight / made->bytes * HOOKS_NS_PER_BLOCK;
  int saved_errno = errno;
  pause_sampling();
  if (!where) read_stack(hooks.taken, &hooks.taken->now);
  record_sample(hooks.taken, where ? where : &hooks.taken->now, made);
  resume_sampling();
  errno = saved_errno;
}

static __attribute__((noinline)) void *sample(const stack *where, void *block,
                                              size_t bytes) {
  hcen_allocation made = {hcen_countdown_restart(&hooks.countdown), bytes,
                          block};
  if (!block || !bytes || !is_sampling()) return block;
  take_sample(where, &made);
  if (!hooks.taken->sampler) adapt_period();
  return block;
}

void count_allocation(const stack *where, const void *block, size_t bytes) {
  if (hcen_countdown_take(&hooks.countdown, bytes)) {
    sample(where, (void *)block, bytes);
  }
}

/* Another interpreter has no sampled block, and may not hold our GIL. */
static __attribute__((noinline)) void forget(const void *block) {
  const PyThreadState *thread = current_thread();
  if (!thread || thread->interp != PyInterpreterState_Main()) return;
  hcen_lock(hooks.recorder);
  hcen_survivors_freed(hooks.survivors, block);
  hcen_unlock(hooks.recorder);
}

static inline bool may_be_followed(const void *block) {
  return hcen_survivors_may_follow(hooks.survivors, block);
}

void count_release(const void *block) {
  if (may_be_followed(block)) forget(block);
}

/* ---- The allocators. The usual path ends in a jump to the one below. ---- */

static __attribute__((noinline)) void *sampled_malloc(PyMemAllocatorEx *below,
                                                      size_t bytes) {
  return sample(NULL, below->malloc(below->ctx, bytes), bytes);
}

static inline void *hooked_malloc(PyMemAllocatorEx *below, size_t bytes) {
  if (hcen_countdown_take(&hooks.countdown, bytes)) {
    return sampled_malloc(below, bytes);
  }
  return below->malloc(below->ctx, bytes);
}

static void *hooked_calloc(PyMemAllocatorEx *below, size_t count, size_t size) {
  void *block = below->calloc(below->ctx, count, size);
  if (block) count_allocation(NULL, block, count * size);
  return block;
}

/* A list's storage tells which line fills it, and is too small a part of what
 * the list keeps to be left to chance. So it stands for itself, if samples are
 * not too frequent. */
static bool follow_storage(void *block, size_t bytes) {
  uint64_t now = now_ns();
  if (now - hooks.last_storage_ns < 2 * SHORTEST_GAP_NS || !is_sampling()) {
    return false;
  }
  hooks.last_storage_ns = now;
  take_sample(NULL, &(hcen_allocation){bytes, bytes, block});
  return true;
}

/* A block that has grown belongs to the line that grew it. */
static void *hooked_realloc(PyMemAllocatorEx *below, void *old, size_t bytes) {
  count_release(old);
  void *block = below->realloc(below->ctx, old, bytes);
  if (block && !(bytes >= LEAST_STORAGE && follow_storage(block, bytes))) {
    count_allocation(NULL, block, bytes);
  }
  return block;
}

static __attribute__((noinline)) void followed_free(PyMemAllocatorEx *below,
                                                    void *block) {
  forget(block);
  below->free(below->ctx, block);
}

static inline void hooked_free(PyMemAllocatorEx *below, void *block) {
  if (may_be_followed(block)) {
    followed_free(below, block);
  } else {
    below->free(below->ctx, block);
  }
}

/* A hook has the context of the allocator below it, and ignores that. So an
 * interpreter with a GIL of its own may see any mixture of the two. */
#define DEFINE_HOOK(name)                                                 \
  static void *name##_malloc(void *unused, size_t bytes) {                \
    return (void)unused, hooked_malloc(&hooks.name, bytes);               \
  }                                                                       \
  static void *name##_calloc(void *unused, size_t count, size_t size) {   \
    return (void)unused, hooked_calloc(&hooks.name, count, size);         \
  }                                                                       \
  static void *name##_realloc(void *unused, void *old, size_t bytes) {    \
    return (void)unused, hooked_realloc(&hooks.name, old, bytes);         \
  }                                                                       \
  static void name##_free(void *unused, void *block) {                    \
    (void)unused, hooked_free(&hooks.name, block);                        \
  }                                                                       \
  static void install_##name(PyMemAllocatorDomain domain) {               \
    PyMem_GetAllocator(domain, &hooks.name);                              \
    PyMem_SetAllocator(                                                   \
        domain,                                                           \
        &(PyMemAllocatorEx){hooks.name.ctx, name##_malloc, name##_calloc, \
                            name##_realloc, name##_free});                \
  }

DEFINE_HOOK(objects)
DEFINE_HOOK(memory)

static void install(void) {
  install_objects(PYMEM_DOMAIN_OBJ);
  install_memory(PYMEM_DOMAIN_MEM);
  hooks.are_installed = true;
}

/* Under another's hook they must stay. */
static bool uninstall(void) {
  PyMemAllocatorEx objects, memory;
  PyMem_GetAllocator(PYMEM_DOMAIN_OBJ, &objects);
  PyMem_GetAllocator(PYMEM_DOMAIN_MEM, &memory);
  if (objects.malloc != objects_malloc || memory.malloc != memory_malloc) {
    return false;
  }
  PyMem_SetAllocator(PYMEM_DOMAIN_OBJ, &hooks.objects);
  PyMem_SetAllocator(PYMEM_DOMAIN_MEM, &hooks.memory);
  hooks.are_installed = false;
  return true;
}

void without_hooks(void (*work)(void *context), void *context) {
  bool were_installed = uninstall();
  work(context);
  if (were_installed) install();
}

/* Stopping tracemalloc takes away any hook that came after it. */
static bool are_heard(void) {
  if (!hooks.are_installed) return false;
  hcen_countdown saved = hooks.countdown;
  hooks.countdown.left = INT64_MAX;
  PyObject_Free(PyObject_Malloc(1));
  bool heard = hooks.countdown.left != INT64_MAX;
  hooks.countdown = saved;
  return heard;
}

static const void *nowhere(void *context, const void *object) {
  (void)context, (void)object;
  return NULL;
}

static void ensure_installed(void) {
  if (are_heard()) return;
  hcen_survivors_sweep(hooks.taken->survivors, nowhere, NULL);
  install();
}

uint64_t tend_hooks(void) {
  ensure_installed();
  if (!hooks.taken->sampler) adapt_period();
  uint64_t spent_ns = hooks.spent_ns;
  hooks.spent_ns = 0;
  return spent_ns;
}

void start_hooks(samples *taken) {
  hooks.taken = taken;
  hooks.recorder = taken->recorder;
  if (taken->survivors) hooks.survivors = taken->survivors;
  set_period(taken->sampler ? HCEN_DEFAULT_ALLOCATION_PERIOD : SHORTEST_PERIOD);
  ensure_installed();
}

void stop_hooks(void) {
  hooks.taken = NULL;
  hooks.survivors = &no_survivors;
  set_period(0);
  uninstall();
}
