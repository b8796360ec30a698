#include "adapters/lua/recording/allocations.h"

#include "adapters/lua/heap/names.h"

enum {
  /* Attention is spent mostly on tables: what seems a closure may be the work
   * of the compiler. Chunks that bring nothing new draw on a credit, so that a
   * program that compiles all the time is not slowed. */
  TABLE = 8,
  AFTER_ANY_CHUNK = 64 * TABLE,
  AFTER_NEW_CHUNK = 16384 * TABLE,
  AFTER_NEW_SITE = 256 * TABLE,
  CREDIT_FOR_SAMPLE = 4 * TABLE,
  MOST_CREDIT = AFTER_NEW_CHUNK,

  FRAMES_LEARNED = 16,
  /* How many threads a look may search for one that the host has resumed. */
  EFFORT_FOR_TABLE = 4,
  EFFORT_ON_SUSPICION = 32,
  EFFORT_WITH_REASON = 512
};

static void stay_alert(hcen_lua_watch *watch, size_t attention) {
  if (watch->attention < attention) watch->attention = attention;
}

void hcen_lua_expect_chunk(hcen_lua_watch *watch) {
  if (watch->attention >= AFTER_ANY_CHUNK) return;
  size_t lacking = AFTER_ANY_CHUNK - watch->attention;
  size_t granted = lacking < watch->credit ? lacking : watch->credit;
  watch->credit -= granted;
  watch->attention += granted;
}

void hcen_lua_expect_setting_up(hcen_lua_watch *watch) {
  watch->credit = MOST_CREDIT;
  stay_alert(watch, AFTER_NEW_CHUNK);
}

static void read_stack(hcen_lua_recording *recording, size_t effort) {
  hcen_lua_find_running(&recording->threads, NULL, effort);
  if (hcen_lua_learn_stack(&recording->stacks, FRAMES_LEARNED))
    hcen_lua_expect_setting_up(&recording->watch);
}

void hcen_lua_attend(hcen_lua_recording *recording,
                     const hcen_lua_request *request, hcen_lua_making making,
                     hcen_lua_note *note) {
  size_t *attention = &recording->watch.attention;
  bool is_table = making == HCEN_LUA_MAKING_TABLE;
  *attention -= is_table && *attention >= TABLE ? TABLE : 1;
  read_stack(recording, EFFORT_FOR_TABLE);
  if (!is_table || recording->threads.has_missed) return;
  hcen_lua_site site = hcen_lua_find_site(&recording->stacks, request);
  if (!site.is_exact || !site.place.file) return;
  note->is_wanted = true;
  note->birthplace = site.place;
  note->birth_site = site.number;
}

static void record_stack(hcen_lua_recording *recording,
                         const hcen_lua_request *request, uint64_t weight) {
  hcen_sampler *sampler = hcen_monitor_sampler(recording->monitor);
  size_t capacity;
  uint64_t *addresses = hcen_sampler_room(sampler, &capacity);
  size_t count = request ? hcen_lua_list_stack(&recording->stacks, request,
                                               addresses, capacity)
                         : 0;
  hcen_allocation made = {weight, request ? request->growth : 0, NULL};
  hcen_sample_allocation(sampler, addresses, count, &made);
}

static void follow(hcen_lua_recording *recording,
                   const hcen_lua_request *request, uint64_t weight,
                   hcen_lua_note *note) {
  hcen_lua_site site = hcen_lua_find_site(&recording->stacks, request);
  if (!site.place.file) return;
  hcen_name name = {
      .name = hcen_lua_function_name(&recording->stacks, &site.frame)};
  hcen_recorder *recorder = hcen_monitor_recorder(recording->monitor);
  hcen_lock(recorder);
  note->sampled_site = hcen_lua_intern(recorder, name, site.place);
  hcen_unlock(recorder);
  note->is_wanted = true;
  /* One that was drawn for its growth stands for all of itself. */
  note->weight = hcen_lua_is_always_followed(request)
                     ? request->bytes
                     : (uint64_t)((double)weight * (double)request->bytes /
                                  (double)request->growth);
}

void hcen_lua_sample_allocation(hcen_lua_recording *recording,
                                const hcen_lua_request *request,
                                uint64_t weight, hcen_lua_note *note) {
  if (!hcen_monitor_is_recording(recording->monitor)) return;
  bool was_busy = atomic_exchange(&recording->is_busy, true);
  bool wants_stacks =
      weight && hcen_monitor_options(recording->monitor)->allocations;
  if (recording->watch.credit < MOST_CREDIT)
    recording->watch.credit += CREDIT_FOR_SAMPLE;
  if (request)
    read_stack(recording, recording->threads.host_resumes
                              ? EFFORT_WITH_REASON
                              : EFFORT_ON_SUSPICION);
  if (request && recording->threads.has_missed) {
    request = NULL;
    if (wants_stacks)
      hcen_monitor_missed(recording->monitor, "allocations.coroutine",
                          "The host resumes so many coroutines that some "
                          "samples have no stack.");
  }
  if (wants_stacks) record_stack(recording, request, weight);
  if (request) follow(recording, request, weight, note);
  recording->is_busy = was_busy;
}

void hcen_lua_remember(hcen_lua_recording *recording, const hcen_lua_note *note,
                       const void *block, size_t bytes) {
  if (note->birthplace.file &&
      hcen_lua_note_birth(&recording->births, block, note->birth_site,
                          note->birthplace))
    stay_alert(&recording->watch, AFTER_NEW_SITE);
  hcen_survivors_add(recording->survivors, note->sampled_site,
                     &(hcen_allocation){note->weight, bytes, block});
}
