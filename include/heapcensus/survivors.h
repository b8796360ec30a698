/* heapcensus: which line made what is still live. record.h includes this
 * header, and its rules hold here.
 *
 * A few allocations are sampled, as by sampler.h, and followed by address until
 * they die. Those that survive give the series "origins". The host either tells
 * of each free, or is asked after a collection. At most a few thousand are
 * followed: past that, fewer stand for more, and totals stay unbiased. */
#ifndef HEAPCENSUS_SURVIVORS_H
#define HEAPCENSUS_SURVIVORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/record.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { HCEN_SURVIVOR_FILTER_BITS = 16 };

/* Only hcen_survivors_open makes one. The filter is here to be inlined. */
typedef struct hcen_survivors {
  uint8_t filter[1 << HCEN_SURVIVOR_FILTER_BITS];
} hcen_survivors;

/* NULL on failure. Close it before the recorder. */
HCEN_API hcen_survivors *hcen_survivors_open(hcen_recorder *recorder);
HCEN_API void hcen_survivors_close(hcen_survivors *survivors);

/* A sampled allocation. */
typedef struct hcen_allocation {
  uint64_t weight;    /* How many allocated bytes it stands for. */
  uint64_t bytes;     /* Its own size, or zero if that is not known. */
  const void *object; /* NULL if it is not to be followed. */
} hcen_allocation;

/* Follows an allocation that `site`, from hcen_intern, has made. A sampler that
 * was given the survivors does this itself. */
HCEN_API void hcen_survivors_add(hcen_survivors *survivors, uint64_t site,
                                 const hcen_allocation *allocation);

/* Says that an object has moved, or with a NULL `to`, that it has died. */
HCEN_API void hcen_survivors_move(hcen_survivors *survivors, const void *from,
                                  const void *to);

static inline size_t hcen_survivor_slot(const void *object) {
  return (size_t)((uintptr_t)object * UINT64_C(0x9e3779b97f4a7c15) >>
                  (64 - HCEN_SURVIVOR_FILTER_BITS));
}

/* For each free: one load and one branch. `survivors` must not be NULL. */
static inline void hcen_survivors_freed(hcen_survivors *survivors,
                                        const void *object) {
  if (survivors->filter[hcen_survivor_slot(object)]) {
    hcen_survivors_move(survivors, object, NULL);
  }
}

/* For a collector that tells of no frees. `locate` is given each object that is
 * followed, and returns where it now is, or NULL if it is dead. Never
 * allocates. */
HCEN_API void hcen_survivors_sweep(hcen_survivors *survivors,
                                   const void *(*locate)(void *context,
                                                         const void *object),
                                   void *context);

/* Records a frame of "origins", with empty chains, that ends or is cancelled
 * with `census`. A trace that was given the survivors records its own. */
HCEN_API void hcen_survivors_record(hcen_survivors *survivors,
                                    hcen_census *census);

#ifdef __cplusplus
}
#endif

#endif
