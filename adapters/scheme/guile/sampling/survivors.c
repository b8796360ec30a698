#include "adapters/scheme/guile/sampling/survivors.h"

#include <gc/gc.h>
#include <gc/gc_mark.h>

#include "adapters/scheme/guile/code/places.h"
#include "adapters/scheme/guile/code/tail_calls.h"
#include "adapters/scheme/guile/memory.h"

static hcen_survivors *survivors;
static hcen_word_table sites; /* By a hash of the caller and the callee. */

void hcen_guile_survivors_start(void) {
  survivors = hcen_survivors_open(hcen_guile.recorder);
}

hcen_survivors *hcen_guile_survivors(void) { return survivors; }

static uint64_t site_of(const uint64_t *stack, size_t depth) {
  uintptr_t address = hcen_guile_nearest_to_user(stack, depth), callee = 0;
  for (size_t i = 0; i < depth && stack[i] != address; i++) callee = stack[i];
  uint64_t key = (address ^ callee * UINT64_C(0x9e3779b97f4a7c15)) | 1;
  uint64_t site = hcen_word_get(&sites, key);
  if (site) return site;
  if (callee && hcen_guile_is_users_code(address))
    address = hcen_guile_last_call(address, callee);
  hcen_guile_place place;
  bool is_known = hcen_guile_locate(address, &place);
  hcen_lock(hcen_guile.recorder);
  site = hcen_guile_intern(
      (hcen_name){.name = is_known ? place.name : "[Guile]",
                  .origin = hcen_guile_origin_name(place.origin),
                  .line = place.position.line},
      place.position.file);
  hcen_unlock(hcen_guile.recorder);
  hcen_word_set(&sites, key, site);
  return site;
}

typedef struct survivor {
  uint64_t site;
  const hcen_allocation *allocation;
} survivor;

static void *add_with_lock(void *context) {
  const survivor *added = context;
  hcen_survivors_add(survivors, added->site, added->allocation);
  return NULL;
}

void hcen_guile_follow(const uint64_t *stack, size_t depth,
                       const hcen_allocation *allocation) {
  if (!survivors) return;
  survivor added = {site_of(stack, depth), allocation};
  GC_call_with_alloc_lock(add_with_lock, &added);
}

/* Guile frees a few blocks by hand, and a large one then has no header. */
static const void *if_marked(void *context, const void *block) {
  (void)context;
  return GC_base((void *)block) == block && GC_is_marked(block) ? block : NULL;
}

void hcen_guile_sweep_survivors(void) {
  hcen_survivors_sweep(survivors, if_marked, NULL);
}
