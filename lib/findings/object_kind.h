/* What leak finding needs to know about an identity's `kind`. */
#ifndef HCEN_FINDINGS_OBJECT_KIND_H
#define HCEN_FINDINGS_OBJECT_KIND_H

#include "heapcensus/read.h"
#include "lib/base/buffer.h"

typedef enum hcen_object_kind {
  HCEN_KIND_OTHER,
  HCEN_KIND_OVERHEAD, /* Bytes that belong to objects counted elsewhere. */
  HCEN_KIND_THUNK,
  HCEN_KIND_LEAF,  /* Points to nothing: a boxed number or a byte array. */
  HCEN_KIND_STACK, /* A chunk of a thread's stack. */
  HCEN_KIND_FRAME, /* Or a thread, as the root of frames that have no name. */
  HCEN_KIND_THREAD,
  HCEN_KIND_CELL,      /* A mutable reference. */
  HCEN_KIND_GLOBAL,    /* A top-level value. */
  HCEN_KIND_PATH_PIECE /* Its name continues a path such as _G.cache */
} hcen_object_kind;

/* `identity` may be NULL. */
hcen_object_kind hcen_kind_of(const hcen_identity *identity);

/* Appends a name for a sentence: "Data.Map.Internal.Bin" without its package,
 * "list cell (:)", "Main.loop thunk". */
void hcen_append_object_name(hcen_buffer *out, const hcen_identity *identity);

/* Equal for the buckets, of any series, that are judged as one: those of one
 * identity, a mutable object's clean and dirty forms, a stack and its frames.
 */
uint64_t hcen_band_key(const hcen_bucket *bucket);

#endif
