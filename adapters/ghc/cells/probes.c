/* A probe is an unsafe foreign call, so no collection runs during one. One may
 * run between the two of a write, and that sample is then given up. */
#include "adapters/ghc/cells/probes.h"

#include <limits.h>
#include <pthread.h>

#include "adapters/ghc/cells/tracked.h"
#include "adapters/ghc/cells/values.h"
#include "adapters/ghc/cells/writes.h"

/* The token of an insert that may be a part of the write being watched. */
enum { WITHIN_WRITE = 1 };

/* A sample that has begun. A Haskell thread may leave its system thread before
 * it ends, or be stopped by an exception; `token` then tells. */
typedef struct watch {
  StgWord token;
  uint64_t pause;
  const StgClosure *cell, *further_cell;
  hcen_ghc_write write;
} watch;

static _Thread_local struct {
  watch write, insert;
  size_t room_for_inserts;
  /* What was last taken from a cell, to which the next value is compared. */
  const StgClosure *emptied_cell, *taken;
  uint64_t taken_in_pause;
} local;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic StgWord last_token = WITHIN_WRITE;

/* While a write is watched, each insert must call. Should another thread lower
 * the bar early, the sample goes to the line of the write. */
static long bar = 1;

static void watch_inserts(bool watches) {
  local.room_for_inserts = watches ? HCEN_GHC_MOST_INSERTS : 0;
  __atomic_store_n(&bar, watches ? LONG_MAX : 1, __ATOMIC_RELAXED);
}

static StgWord begin_watch(watch *begun, const StgClosure *cell,
                           const StgClosure *value) {
  *begun = (watch){.token = ++last_token,
                   .pause = hcen_ghc_pauses,
                   .cell = cell,
                   .write.before = {value}};
  return begun->token;
}

static StgWord begin_write(const StgClosure *cell, const StgClosure *value) {
  watch *begun = &local.write;
  begin_watch(begun, cell, value);
  begun->further_cell = hcen_ghc_cell_in(value);
  if (begun->further_cell) {
    begun->write.before[1] = hcen_ghc_contents(begun->further_cell);
  }
  watch_inserts(true);
  return begun->token;
}

/* A line that puts back what it took must not seem to add all of it. */
static StgWord begin_put(const StgClosure *cell) {
  if (local.emptied_cell != cell) {
    bool was_taken_before_pause =
        local.emptied_cell && local.taken_in_pause != hcen_ghc_pauses;
    local.emptied_cell = NULL;
    return was_taken_before_pause ? 0 : begin_write(cell, NULL);
  }
  local.emptied_cell = NULL;
  bool is_known = local.taken && local.taken_in_pause == hcen_ghc_pauses;
  return is_known ? begin_write(cell, local.taken) : 0;
}

static void end_watch(watch *ended, hcen_ghc_site *site, StgWord token,
                      const StgClosure *value) {
  if (ended->token != token || ended->pause != hcen_ghc_pauses) return;
  if (!value && !(value = hcen_ghc_contents(ended->cell))) return;
  ended->write.after[0] = value;
  if (ended->further_cell) {
    ended->write.after[1] = hcen_ghc_contents(ended->further_cell);
  }
  if (pthread_mutex_trylock(&lock) != 0) return;
  hcen_ghc_sample_write(site, ended->cell, &ended->write);
  pthread_mutex_unlock(&lock);
}

static void note_insert(hcen_ghc_site *site, const StgClosure *result) {
  hcen_ghc_write *write = &local.write.write;
  if (write->insert_count == HCEN_GHC_MOST_INSERTS) return;
  write->inserts[write->insert_count].site = site;
  write->inserts[write->insert_count++].result = result;
}

/* A countdown that is never set goes on below zero, and so counts the calls. */
static bool has_made_too_many(hcen_ghc_site *site) {
  if (hcen_ghc_countdown(site) >= -HCEN_GHC_MOST_CELLS_OF_A_SITE) return false;
  hcen_ghc_give_up_on(site);
  hcen_ghc_set_countdown(site, LONG_MAX);
  return true;
}

static void note_thread(hcen_ghc_site *site, const StgClosure *handle) {
  hcen_ghc_value value, thread;
  if (hcen_ghc_read_value(handle, &value) && value.child_count &&
      hcen_ghc_read_value(value.children[0], &thread) &&
      thread.table->type == TSO) {
    hcen_ghc_track(HCEN_GHC_THREADS,
                   (hcen_ghc_entry){.closure = thread.closure, .owner = site});
  }
}

static void note_result(hcen_ghc_site *site, StgWord token,
                        const StgClosure *result) {
  pthread_mutex_lock(&lock);
  if (site->kind == HCEN_GHC_FORKS) {
    note_thread(site, result);
  } else if (has_made_too_many(site)) {
    /* Its cells keep the names that they have. */
  } else if (site->kind == HCEN_GHC_MAKES) {
    hcen_ghc_note_cells(site, result);
  } else if (site->kind == HCEN_GHC_FILLS) {
    hcen_ghc_note_value(site, result);
  } else if (!token) {
    hcen_ghc_name_nameless_cells(site, result);
  } else if (hcen_ghc_cells_made() >= token) {
    hcen_ghc_rename_cells(site, result, token - 1);
  }
  pthread_mutex_unlock(&lock);
}

__attribute__((noinline)) static StgWord begin(hcen_ghc_site *site,
                                               const StgClosure *subject) {
  switch (site->kind) {
    case HCEN_GHC_NAMES_CELL:
    case HCEN_GHC_NAMES_RECORD:
      if (!subject) return hcen_ghc_cells_made() + 1;
      note_result(site, 0, subject);
      return 0;
    case HCEN_GHC_WRITES: {
      const StgClosure *value = hcen_ghc_contents(subject);
      return value ? begin_write(subject, value) : 0;
    }
    case HCEN_GHC_PUTS:
      return begin_put(subject);
    case HCEN_GHC_TAKES:
      local.emptied_cell = subject;
      local.taken = hcen_ghc_contents(subject);
      local.taken_in_pause = hcen_ghc_pauses;
      return 0;
    case HCEN_GHC_STORES: {
      /* A foreign call is given an array's first element. */
      const char *array = (const char *)subject - sizeof(StgMutArrPtrs);
      return begin_write((const StgClosure *)array, NULL);
    }
    case HCEN_GHC_INSERTS:
      return begin_watch(&local.insert, NULL, subject);
    default:
      note_result(site, 0, subject);
      return 0;
  }
}

__attribute__((noinline)) static StgWord end(hcen_ghc_site *site, StgWord token,
                                             const StgClosure *subject) {
  if (site->kind == HCEN_GHC_NAMES_CELL ||
      site->kind == HCEN_GHC_NAMES_RECORD) {
    note_result(site, token, subject);
  } else if (site->kind != HCEN_GHC_INSERTS) {
    watch_inserts(false);
    end_watch(&local.write, site, token, subject);
  } else if (token == WITHIN_WRITE) {
    note_insert(site, subject);
  } else {
    end_watch(&local.insert, site, token, subject);
  }
  return 0;
}

static StgWord probe(hcen_ghc_module *module, StgWord number, StgWord token,
                     const StgClosure *subject) {
  hcen_ghc_site *site = &module->sites[number];
  if (token) return end(site, token, subject);
  if (local.room_for_inserts && site->kind == HCEN_GHC_INSERTS) {
    local.room_for_inserts--;
    return WITHIN_WRITE;
  }
  long countdown = hcen_ghc_countdown(site) - 1;
  if (countdown > LONG_MIN / 2) {
    hcen_ghc_set_countdown(site, countdown);
  }
  return countdown > 0 ? 0 : begin(site, subject);
}

bool hcen_ghc_start_probes(hcen_allocator allocator) {
  bool starts = hcen_ghc_has_modules() && hcen_ghc_start_tracking(allocator);
  if (starts) hcen_ghc_arm_probes(probe, &bar);
  return starts;
}
