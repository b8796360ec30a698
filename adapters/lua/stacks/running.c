#include "adapters/lua/stacks/running.h"

#include <sched.h>
#include <string.h>

enum { MOST_SLOTS_SEARCHED = 4, MOST_CREDIT = 1 << 20 };

static bool try_lock(hcen_lua_threads *threads) {
  return !atomic_exchange_explicit(&threads->blocks_are_locked, true,
                                   memory_order_acquire);
}

/* Only a handler on a thread that ran the state earlier can be in the way. */
static void lock(hcen_lua_threads *threads) {
  while (!try_lock(threads)) sched_yield();
}

static void unlock(hcen_lua_threads *threads) {
  atomic_store_explicit(&threads->count, hcen_lua_map_size(&threads->blocks),
                        memory_order_relaxed);
  atomic_store_explicit(&threads->blocks_are_locked, false,
                        memory_order_release);
}

void hcen_lua_add_thread(hcen_lua_threads *threads, const void *block) {
  lock(threads);
  if (!hcen_lua_obtain(&threads->blocks, (uintptr_t)block, 0))
    threads->has_lost_some = true;
  unlock(threads);
}

void hcen_lua_add_new_thread(hcen_lua_threads *threads, void *block) {
  memset(block, 0, hcen_lua_sizes.thread);
  hcen_lua_add_thread(threads, block);
}

void hcen_lua_remove_thread(hcen_lua_threads *threads, const void *block) {
  void *record = hcen_lua_find(&threads->blocks, (uintptr_t)block);
  if (!record) return;
  if (threads->last_found == block) threads->last_found = NULL;
  lock(threads);
  hcen_lua_remove(&threads->blocks, record);
  unlock(threads);
}

static const void *block_of(const void *record) {
  return (const void *)(uintptr_t)hcen_lua_key(record);
}

void hcen_lua_each_active(hcen_lua_threads *threads,
                          void (*take)(void *context, const lua_State *thread),
                          void *context) {
  take(context, threads->main);
  if (!try_lock(threads)) return;
  for (const void *record = NULL;
       (record = hcen_lua_next(&threads->blocks, record));) {
    const lua_State *thread =
        hcen_lua_thread_in(threads->main, block_of(record));
    if (thread && hcen_lua_is_active(thread)) take(context, thread);
  }
  unlock(threads);
}

/* ---- Nesting ---- */

static const lua_State *innermost(const hcen_lua_threads *threads) {
  return threads->nested[threads->depth - 1];
}

static bool nest_if_new(hcen_lua_threads *threads, const void *thread) {
  if (!thread || !hcen_lua_is_active(thread) ||
      threads->depth == HCEN_LUA_MOST_NESTED)
    return false;
  for (size_t i = 0; i < threads->depth; i++)
    if (threads->nested[i] == thread) return false;
  threads->nested[threads->depth++] = thread;
  return true;
}

static bool nest_resumed(hcen_lua_threads *threads,
                         const hcen_lua_frame *frame) {
  const hcen_lua_value *slot = frame->variables;
  for (int i = 0; i < MOST_SLOTS_SEARCHED && slot < frame->end; i++, slot++)
    if (nest_if_new(threads, hcen_lua_typed(slot, HCEN_LUA_THREAD)))
      return true;
  if (!frame->closure || !hcen_lua_read_function(frame->closure).upvalue_count)
    return false;
  const void *cell, *first = hcen_lua_upvalue(frame->closure, 0, &cell);
  return first && hcen_lua_kind_of(first) == HCEN_LUA_THREAD &&
         nest_if_new(threads, first);
}

/* Returns whether the last thread is surely the one that runs. */
static bool follow_resumes(hcen_lua_threads *threads, const lua_State *known) {
  hcen_lua_frame frame;
  while (innermost(threads) != known) {
    if (!hcen_lua_innermost_frame(innermost(threads), &frame)) return false;
    if (frame.code) return !known;
    if (!nest_resumed(threads, &frame)) return false;
  }
  return true;
}

static bool nest_block(hcen_lua_threads *threads, const void *block) {
  if (!block || !nest_if_new(threads, hcen_lua_thread_in(threads->main, block)))
    return false;
  threads->last_found = block;
  threads->host_resumes = true;
  return true;
}

static bool nest_resumed_by_host(hcen_lua_threads *threads) {
  if (nest_block(threads, threads->last_found)) return true;
  size_t count = hcen_lua_map_size(&threads->blocks);
  if (count > threads->credit) {
    threads->has_missed = threads->host_resumes;
    return false;
  }
  for (const void *record = NULL;
       (record = hcen_lua_next(&threads->blocks, record));) {
    threads->credit--;
    if (nest_block(threads, block_of(record))) return true;
  }
  return false;
}

const lua_State *hcen_lua_find_running(hcen_lua_threads *threads,
                                       const lua_State *known, size_t effort) {
  if (threads->credit < MOST_CREDIT) threads->credit += effort;
  threads->has_missed = false;
  threads->nested[0] = threads->main;
  threads->depth = 1;
  if (!known) known = hcen_lua_current_thread(threads->main);
  if (known && known != threads->main && !hcen_lua_is_active(known))
    known = NULL;
  while (!follow_resumes(threads, known) &&
         (known ? nest_if_new(threads, known) : nest_resumed_by_host(threads)))
    continue;
  return innermost(threads);
}

/* ---- Frames ---- */

static bool enter_resumer(hcen_lua_cursor *cursor) {
  while (cursor->threads_left) {
    const lua_State *thread = cursor->threads->nested[--cursor->threads_left];
    if (hcen_lua_innermost_frame(thread, &cursor->frame) &&
        hcen_lua_outer_frame(&cursor->frame))
      return true;
  }
  return false;
}

bool hcen_lua_first_frame(const hcen_lua_threads *threads,
                          hcen_lua_cursor *cursor) {
  cursor->threads = threads;
  cursor->threads_left = threads->depth - 1;
  return hcen_lua_innermost_frame(innermost(threads), &cursor->frame) ||
         enter_resumer(cursor);
}

bool hcen_lua_next_frame(hcen_lua_cursor *cursor) {
  return hcen_lua_outer_frame(&cursor->frame) || enter_resumer(cursor);
}
