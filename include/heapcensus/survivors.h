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

enum { HCEN_SURVIVOR_LINE_BITS = 10 };

/* Only hcen_survivors_open makes one. The filter is here to be inlined. */
typedef struct hcen_survivors {
  uint64_t bits[8 << HCEN_SURVIVOR_LINE_BITS];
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

/* The number of an object's bit. A page of memory has one cache line of them,
 * so that freeing its neighbours costs no further miss. */
static inline size_t hcen_survivor_slot(const void *object) {
  uint64_t address = (uintptr_t)object;
  uint64_t line = (address >> 12) * UINT64_C(0x9e3779b97f4a7c15) >>
                  (64 - HCEN_SURVIVOR_LINE_BITS);
  return (size_t)(line << 9 | (address >> 3 & 511));
}

/* False for nearly all objects that are not followed, and for none that is.
 * `survivors` must not be NULL. */
static inline bool hcen_survivors_may_follow(const hcen_survivors *survivors,
                                             const void *object) {
  size_t slot = hcen_survivor_slot(object);
  return survivors->bits[slot / 64] >> slot % 64 & 1;
}

/* For each free: one load and one branch. `survivors` must not be NULL. */
static inline void hcen_survivors_freed(hcen_survivors *survivors,
                                        const void *object) {
  if (hcen_survivors_may_follow(survivors, object)) {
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
