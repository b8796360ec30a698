/* Threads as roots, and the series "threads". */
#include <stdio.h>
#include <string.h>

#include "adapters/ghc/cells/tracked.h"
#include "adapters/ghc/cells/writes.h"
#include "adapters/ghc/holders/holders_walk.h"
#include "heapcensus/ghc_names.h"

static uint64_t intern_thread(hcen_recorder *recorder,
                              const hcen_ghc_site *fork, const char *label) {
  char text[HCEN_GHC_NAME_SIZE];
  hcen_name name = {
      .size = sizeof name, .name = label, .role = "thread", .label = label};
  if (!fork) return hcen_intern(recorder, &name);
  if (*fork->name) {
    snprintf(text, sizeof text, *label ? "%s (%s)" : "%s%s", label, fork->name);
    name.name = text;
  } else if (!*label) {
    snprintf(text, sizeof text, "forked by %s", fork->function);
    name.name = text;
  }
  const hcen_ghc_site *entry = hcen_ghc_declaration_of(fork);
  name.line = entry ? entry->line : fork->name_line;
  if (!name.line) name.line = fork->line;
  return hcen_ghc_intern_in(recorder, (entry ? entry : fork)->module, name);
}

uint64_t hcen_ghc_name_of_thread(hcen_ghc_walk *walk, const StgTSO *thread) {
  if (!walk->keeps_chains) return 0;
  const hcen_ghc_site *fork =
      hcen_ghc_find_tracked(HCEN_GHC_THREADS, (const StgClosure *)thread);
  hcen_ghc_label_text label = hcen_ghc_label_of(thread);
  if (!fork && !*label.text) return 0;
  size_t slot =
      ((uintptr_t)fork + (unsigned char)*label.text) % HCEN_GHC_CACHED_THREADS;
  struct hcen_ghc_known_thread *known = &walk->threads[slot];
  if (known->fork != fork || strcmp(known->label.text, label.text) != 0) {
    *known = (struct hcen_ghc_known_thread){
        fork, label,
        intern_thread(walk->recorder, fork, hcen_ghc_shown_label(label).text)};
  }
  return known->identity;
}

static const char *state_of(const StgTSO *thread) {
  switch (thread->why_blocked) {
    case NotBlocked:
    case ThreadMigrating:
      return "ready to run";
    case BlockedOnMVar:
    case BlockedOnMVarRead:
      return "blocked on an MVar";
    case BlockedOnSTM:
      return "blocked in a transaction";
    case BlockedOnBlackHole:
      return "waiting for another thread's thunk";
    case BlockedOnRead:
    case BlockedOnWrite:
      return "waiting for input or output";
    case BlockedOnDelay:
      return "sleeping";
    case BlockedOnCCall:
    case BlockedOnCCall_Interruptible:
      return "in a foreign call";
    case BlockedOnMsgThrowTo:
      return "throwing to another thread";
    default:
      return "blocked";
  }
}

static bool waits_for_mvar(const StgTSO *thread) {
  return thread->why_blocked == BlockedOnMVar ||
         thread->why_blocked == BlockedOnMVarRead;
}

static const hcen_ghc_cell_name *awaited_cell(const StgTSO *thread) {
  if (waits_for_mvar(thread)) {
    return hcen_ghc_shown_cell(thread->block_info.closure);
  }
  if (thread->why_blocked != BlockedOnSTM ||
      thread->trec == hcen_ghc_no_transaction()) {
    return NULL;
  }
  const hcen_ghc_cell_name *first = NULL;
  for (const StgTRecChunk *chunk = thread->trec->current_chunk;
       chunk != hcen_ghc_end_of_log(); chunk = chunk->prev_chunk) {
    for (size_t i = chunk->next_entry_idx; i-- > 0;) {
      const hcen_ghc_cell_name *name = hcen_ghc_shown_cell(
          (const StgClosure *)hcen_ghc_log_entry(chunk, i)->tvar);
      if (name) first = name;
    }
  }
  return first;
}

static uint64_t intern_state(hcen_recorder *recorder,
                             const struct hcen_ghc_known_state *state) {
  char cell[HCEN_GHC_NAME_SIZE] = "";
  if (state->cell) hcen_ghc_spell_cell(state->cell, cell, sizeof cell);
  hcen_name name = {.size = sizeof name, .name = state->text, .label = cell};
  hcen_ghc_ipe entry;
  hcen_ghc_place place;
  if (!state->place || hcen_ghc_find_ipe(state->place, &entry) != HCEN_FOUND ||
      !hcen_ghc_find_place(&entry, &place)) {
    return hcen_intern(recorder, &name);
  }
  name.file = place.file;
  name.line = place.span.line;
  return place.module ? hcen_ghc_intern_in(recorder, place.module, name)
                      : hcen_intern(recorder, &name);
}

static uint64_t name_of_state(hcen_ghc_walk *walk, const StgTSO *thread,
                              uint64_t place) {
  struct hcen_ghc_known_state state = {state_of(thread), awaited_cell(thread),
                                       place, 0};
  struct hcen_ghc_known_state *known =
      &walk->states[(place + thread->why_blocked) % HCEN_GHC_CACHED_THREADS];
  if (known->text != state.text || known->cell != state.cell ||
      known->place != place) {
    state.identity = intern_state(walk->recorder, &state);
    *known = state;
  }
  return known->identity;
}

/* To a thread, the line that forks it is what a writer is to a cell. */
static void add_rows(hcen_ghc_walk *walk, const StgTSO *thread, uint64_t name,
                     uint64_t place) {
  uint64_t keys[] = {name, name_of_state(walk, thread, place)};
  hcen_add_row(walk->thread_rows, keys, (uint64_t[]){1});
  hcen_ghc_site *fork =
      hcen_ghc_find_tracked(HCEN_GHC_THREADS, (const StgClosure *)thread);
  if (!fork) return;
  if (!fork->identity) {
    fork->identity = hcen_ghc_line_identity(walk->recorder, fork);
  }
  uint64_t values[HCEN_GHC_WRITE_VALUES] = {
      [HCEN_GHC_KEPT_BYTES] = thread->tot_stack_size * sizeof(StgWord)};
  keys[1] = fork->identity;
  hcen_add_row(walk->write_rows, keys, values);
}

static void begin_chains_at(hcen_ghc_walk *walk, const StgTSO *thread) {
  walk->root = hcen_ghc_name_of_thread(walk, thread);
  if (!walk->root) walk->root = hcen_ghc_label_identity(HCEN_GHC_THREAD);
}

static void end_chains(hcen_ghc_walk *walk) {
  hcen_ghc_hand_over(walk);
  walk->root = 0;
}

void hcen_ghc_add_thread(hcen_ghc_walk *walk, const StgTSO *thread) {
  begin_chains_at(walk, thread);
  hcen_ghc_reach(walk, thread);
  /* Its place in the queue, which would make the MVar seem to grow. */
  if (waits_for_mvar(thread)) hcen_ghc_reach(walk, thread->_link);
  end_chains(walk);
  hcen_ghc_reach_stack_code(walk, thread->stackobj);
}

void hcen_ghc_add_thread_stack(hcen_ghc_walk *walk, const StgTSO *thread) {
  uint64_t name = hcen_ghc_name_of_thread(walk, thread);
  uint64_t place = hcen_ghc_add_stack(walk, thread->stackobj, name);
  if (!name) name = place ? place : hcen_ghc_label_identity(HCEN_GHC_THREAD);
  if (walk->thread_rows) add_rows(walk, thread, name, place);
}

void hcen_ghc_add_thread_fields(hcen_ghc_walk *walk, const StgTSO *thread) {
  begin_chains_at(walk, thread);
  hcen_ghc_thread_fields(walk, thread, hcen_ghc_reach);
  end_chains(walk);
}

hcen_series *hcen_ghc_declare_threads(hcen_recorder *recorder,
                                      hcen_domain *domain) {
  hcen_key_column keys[] = {{"thread", domain}, {"state", domain}};
  hcen_value_column count = {"threads", "count", HCEN_LEVEL};
  hcen_series_config config = {.size = sizeof config,
                               .name = "threads",
                               .keys = keys,
                               .key_count = 2,
                               .values = &count,
                               .value_count = 1};
  return hcen_declare_series(recorder, &config);
}
