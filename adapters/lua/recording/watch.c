#include "adapters/lua/recording/watch.h"

#include <errno.h>

#include "adapters/lua/recording/allocations.h"
#include "adapters/lua/recording/interrupts.h"

enum {
  STRIDE_BYTES = 4 << 10,
  LARGE_BYTES = 1 << 10,
  SAMPLING_PERIOD = 32 << 10,
  SEED = 1 /* So that two runs of one program can be compared. */
};

static bool may_be_thread(size_t bytes) {
  return HCEN_LUA_LISTS_THREADS && bytes == hcen_lua_sizes.thread;
}

/* ---- The slow way ---- */

static void begin_stride(hcen_lua_watch *watch, int64_t most) {
  int64_t to_sample = watch->countdown.left;
  watch->left = watch->stride = to_sample < most ? to_sample : most;
}

/* Returns the weight of the sample that is due, or zero. */
static uint64_t end_stride(hcen_lua_watch *watch) {
  size_t bytes = (size_t)(watch->stride - watch->left);
  watch->allocated_bytes += bytes;
  watch->stride = watch->left;
  return hcen_countdown_take(&watch->countdown, bytes)
             ? hcen_countdown_restart(&watch->countdown)
             : 0;
}

/* Before a block is made or grows. Fills `note` with what to remember of it. */
static void look(hcen_lua_recording *recording, const hcen_lua_request *request,
                 hcen_lua_making making, hcen_lua_note *note) {
  hcen_lua_watch *watch = &recording->watch;
  bool is_large = request->bytes >= LARGE_BYTES;
  bool looks_up = watch->left < 0 || is_large;
  if (!looks_up && !making) return;
  int saved_errno = errno;
  bool can_read = hcen_lua_can_be_read(recording->threads.main);
  if (making && can_read) hcen_lua_attend(recording, request, making, note);
  if (looks_up) {
    uint64_t weight = end_stride(watch);
    /* The next allocation finds a large block in the heap, if it is kept. */
    begin_stride(watch, is_large || !can_read ? 0 : STRIDE_BYTES);
    if (recording->listener) hcen_lua_listen_here(recording, false);
    if (can_read)
      hcen_lua_poll(recording, (hcen_lua_moment){.request = request});
    if (weight || hcen_lua_is_always_followed(request))
      hcen_lua_sample_allocation(recording, can_read ? request : NULL, weight,
                                 note);
  }
  errno = saved_errno;
}

static hcen_lua_making making_of(size_t tag, size_t bytes) {
  if (hcen_lua_may_be_table(tag, bytes)) return HCEN_LUA_MAKING_TABLE;
  return hcen_lua_may_be_closure(tag, bytes) ? HCEN_LUA_MAKING_CLOSURE
                                             : HCEN_LUA_MAKING_OTHER;
}

/* A block that grows counts as one that dies and one that is made. */
static void forget(hcen_lua_recording *recording, const void *block,
                   const void *successor) {
  if (hcen_survivors_may_follow(recording->survivors, block))
    hcen_survivors_move(recording->survivors, block, successor);
  if (hcen_lua_may_know(&recording->births, block))
    hcen_lua_note_death(&recording->births, block);
}

/* `old_size` of a new block is the type of its object, from Lua 5.2 on. */
static __attribute__((noinline)) void *allocate_slowly(
    hcen_lua_recording *recording, void *block, size_t old_size,
    size_t new_size, const uintptr_t *c_stack) {
  hcen_lua_watch *watch = &recording->watch;
  size_t had = block ? old_size : 0;
  hcen_lua_note note = {0};
  if (new_size > had) {
    if (block) watch->left -= (int64_t)(new_size - had);
    if (!block &&
        hcen_lua_may_begin_code(recording->threads.main, old_size, new_size))
      hcen_lua_expect_chunk(watch);
    look(recording,
         &(hcen_lua_request){c_stack, new_size, new_size - had,
                             !block && old_size == LUA_TSTRING},
         !block && watch->attention ? making_of(old_size, new_size)
                                    : HCEN_LUA_MAKING_OTHER,
         &note);
  }
  if (block) hcen_lua_footprint_lose(&watch->footprint, block, old_size);
  if (may_be_thread(had)) hcen_lua_remove_thread(&recording->threads, block);
  if (block && !new_size) forget(recording, block, NULL);
  void *made = watch->allocate(watch->allocator, block, old_size, new_size);
  if (!made) {
    if (block && new_size)
      hcen_lua_footprint_gain(&watch->footprint, block, old_size);
    return NULL;
  }
  hcen_lua_footprint_gain(&watch->footprint, made, new_size);
  if (block) forget(recording, block, new_size > had ? NULL : made);
  if (note.is_wanted) hcen_lua_remember(recording, &note, made, new_size);
  if (!block && may_be_thread(new_size))
    hcen_lua_add_new_thread(&recording->threads, made);
  return made;
}

/* Puts the interpreter's registers on the stack, with nothing stale beside. */
static __attribute__((noinline, no_sanitize("address"))) void *
spill_and_allocate(hcen_lua_recording *recording, void *block, size_t old_size,
                   size_t new_size) {
  __builtin_unwind_init();
  volatile uintptr_t top = 0;
  void *made = allocate_slowly(recording, block, old_size, new_size,
                               (const uintptr_t *)(uintptr_t)&top);
  (void)top;
  return made;
}

/* ---- The fast way ---- */

static bool is_notable(const hcen_lua_recording *recording, size_t tag,
                       size_t bytes) {
  return bytes >= LARGE_BYTES || may_be_thread(bytes) ||
         (recording->watch.attention && making_of(tag, bytes)) ||
         hcen_lua_may_begin_code(recording->threads.main, tag, bytes);
}

static bool may_be_remembered(const hcen_lua_recording *recording,
                              const void *block, size_t bytes) {
  return bytes >= LARGE_BYTES || may_be_thread(bytes) ||
         hcen_survivors_may_follow(recording->survivors, block) ||
         hcen_lua_may_know(&recording->births, block);
}

static void *allocate_watched(void *context, void *block, size_t old_size,
                              size_t new_size) {
  hcen_lua_recording *recording = context;
  hcen_lua_watch *watch = &recording->watch;
  if (watch->is_on && block) {
    if (new_size || may_be_remembered(recording, block, old_size))
      return spill_and_allocate(recording, block, old_size, new_size);
    hcen_lua_footprint_lose_small(&watch->footprint, old_size);
  } else if (watch->is_on && new_size) {
    if ((watch->left -= (int64_t)new_size) < 0 ||
        is_notable(recording, old_size, new_size))
      return spill_and_allocate(recording, block, old_size, new_size);
    hcen_lua_footprint_gain_small(&watch->footprint, new_size);
  }
  return watch->allocate(watch->allocator, block, old_size, new_size);
}

void hcen_lua_begin_watch(hcen_lua_recording *recording, lua_State *L) {
  hcen_lua_watch *watch = &recording->watch;
  watch->allocate = lua_getallocf(L, &watch->allocator);
  hcen_lua_footprint_open(&watch->footprint, watch->allocate, watch->allocator);
  hcen_countdown_start(&watch->countdown, SAMPLING_PERIOD, SEED);
  begin_stride(watch, STRIDE_BYTES);
  hcen_lua_expect_setting_up(watch);
  watch->is_on = true;
  lua_setallocf(L, allocate_watched, recording);
}

bool hcen_lua_end_watch(hcen_lua_recording *recording, lua_State *L) {
  hcen_lua_watch *watch = &recording->watch;
  watch->is_on = false;
  void *context;
  if (lua_getallocf(L, &context) != allocate_watched || context != recording)
    return false;
  lua_setallocf(L, watch->allocate, watch->allocator);
  return true;
}
