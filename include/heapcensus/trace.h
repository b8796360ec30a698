/* heapcensus: who keeps each object alive. record.h includes this header, and
 * its rules hold here.
 *
 *   hcen_census *census = hcen_begin_holders(recorder);
 *   hcen_trace_config config = {.size = sizeof config, .visit = visit};
 *   hcen_trace *trace = hcen_trace_begin(census, &config);
 *   hcen_trace_root(trace, hcen_intern(recorder, &globals_name), globals);
 *   hcen_trace_end(trace);
 *   hcen_end(census);
 *
 * A trace walks the heap from its roots, without recursion, and records bytes
 * and objects by identity and by chain. A chain is a list of links: the root,
 * then the holders and the named edges between it and the object. The first
 * chain to reach an object claims it, and is its owner. */
#ifndef HEAPCENSUS_TRACE_H
#define HEAPCENSUS_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/record.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hcen_trace hcen_trace;

/* ---- Names ---- */

/* Provenance, given at once. docs/format.md explains the fields, any of which
 * may be left zero. */
typedef struct hcen_name {
  size_t size;
  const char *name; /* "Env.byUser", or with the kind "path", ".rooms". */
  const char *kind;
  const char *role; /* An edge's is "field", "variable" or "key". */
  const char *origin;
  const char *type;
  const char *label;
  const char *module;
  const char *file;
  uint64_t line;
  uint64_t column;
  const char *const *more; /* Further keys and values in turn, then NULL. */
} hcen_name;

/* What hcen_intern gives past the memory cap. As a key it is the overflow
 * bucket; as a link it is left out, and the gap is marked. */
#define HCEN_NO_NAME UINT64_C(0xfffe000000000000)

/* Returns an identity that the recorder describes itself. It serves in any
 * domain: as an object's identity, a root, an edge or a key of a row. Equal
 * names give the same one, in every run. It costs a hash of the text, so keep
 * the result where that is easy; it lasts as long as the recorder. */
HCEN_API uint64_t hcen_intern(hcen_recorder *recorder, const hcen_name *name);

/* Records HCEN_GAP_ flags beside the innermost link of a path, for good. A
 * trace does this itself. */
HCEN_API void hcen_path_mark(hcen_recorder *recorder, hcen_path path,
                             unsigned gaps);

/* ---- Tracing ---- */

/* The domain of hcen_begin_heap, which the config's `describe` knows. */
HCEN_API hcen_domain *hcen_heap_domain(hcen_recorder *recorder);

/* Begins a frame of the series "holders", in that domain. See hcen_begin. */
HCEN_API hcen_census *hcen_begin_holders(hcen_recorder *recorder);

enum { HCEN_SHAPE_POINTERS = 8 };

/* What all objects that have one header are like. */
typedef struct hcen_shape {
  uint64_t identity; /* It arrives as the header, and all else as zero. */
  size_t bytes;
  size_t first_pointer; /* In words from the object's start. */
  size_t pointer_count; /* With more than HCEN_SHAPE_POINTERS, it is visited. */
  uint64_t edges[HCEN_SHAPE_POINTERS]; /* As for hcen_trace_edge. */
} hcen_shape;

/* Lets a depth-first trace read objects for itself, with no call for each. An
 * object's header is its first word. `visit` must still be right for every
 * object, and agree. */
typedef struct hcen_shapes {
  size_t size;
  /* False for what only `visit` understands. It is asked at least once a pass
   * for each header that is not visited, and must always answer alike. */
  bool (*shape_of)(void *context, const void *object, hcen_shape *shape);
  uintptr_t immediate_mask; /* A word with any of these bits is no pointer. */
  uintptr_t tag_mask;       /* These bits are taken off a pointer. */
  /* Unless `end` is NULL, a pointer outside this range is not followed. */
  const void *start, *end;
  /* If not NULL, it is given each such pointer, at least once a pass. Neither
   * callback may call the trace. */
  void (*outside)(void *context, const void *pointer);
} hcen_shapes;

typedef struct hcen_trace_config {
  size_t size;
  /* Of objects and roots alike. NULL: that of the census's first key. */
  hcen_domain *domain;
  /* Called once for each object, with `position` zero. It calls
   * hcen_trace_count and then names the children. An object made of parts,
   * such as a stack of frames, may repeat that for each part. */
  void (*visit)(void *context, hcen_trace *trace, const void *object,
                uint32_t position);
  /* Whether an object's identity deserves a place in chains; say no for library
   * internals. Asked once for each identity in a trace. NULL: all do. */
  bool (*is_holder)(void *context, uint64_t identity);
  void *context;
  /* No two objects start closer together than this power of two (default 8).
   * The trace keeps one bit for each such stretch of the heap. */
  size_t granule;
  /* The longest chain, root included (default 6). A longer one keeps its start,
   * its nearest holder, and named edges and cells before other links. A link
   * that comes again folds the chain back to its first place, unless its role
   * is "key". Both are marked beside the chain. */
  unsigned chain_limit;
  /* Caps the trace's own memory, in bytes: half for its bits and its queue,
   * half for chains and sharing. What does not fit is left out and the frame is
   * flagged. */
  size_t memory_limit;

  /* Gives each object its shortest chain from the roots of one hcen_trace_run.
   * Of equally short ones, a field goes before a key and a key before a
   * variable, and then the names decide, so the order of a hash table does not.
   * It keeps 24 bytes for each object. `visit` may then be NULL, for a host
   * that walks for itself. */
  bool breadth_first;
  /* Chains hold only roots and named edges, as if `is_holder` always said no.
   */
  bool edges_only;
  /* Also records a frame of the series "shared", which names the other holders
   * of what each chain owns. It ends, or is cancelled, with the census. A trace
   * that is not breadth first needs hcen_trace_again for it. */
  bool shared;
  /* If not zero, a chain is neither folded nor shortened: it ends in this link,
   * such as the name "...", for all that lies below. */
  uint64_t rest;
  /* If not NULL, a census of the same domain that gets each identity's totals,
   * so that one walk feeds both. */
  hcen_census *heap;
  /* If not NULL, it also records a frame of "origins": the survivors that the
   * trace reaches, by site, chain and identity. */
  struct hcen_survivors *survivors;
  const hcen_shapes *shapes; /* Optional. Its callbacks get `context`. */
  /* If not NULL, gives the identity that one is counted under in `heap`, or in
   * a census with no chains. Asked once for each identity in a chain. */
  uint64_t (*heap_identity)(void *context, uint64_t identity);
} hcen_trace_config;

/* Begins a trace for a census whose series has an identity key, then a path
 * key, and the default values. With no path key, as in "heap", it only counts
 * what is reachable: it keeps no chains, and ignores all that concerns them.
 * NULL on failure. */
HCEN_API hcen_trace *hcen_trace_begin(hcen_census *census,
                                      const hcen_trace_config *config);

/* Before any root: objects in this range go to `visit`, whatever their shape.
 */
HCEN_API void hcen_trace_set_apart(hcen_trace *trace, const void *start,
                                   const void *end);

/* Queues `object`, if it is new, with a chain that starts at the identity
 * `root`. `visit` may call this too. */
HCEN_API void hcen_trace_root(hcen_trace *trace, uint64_t root,
                              const void *object);

/* Visits all that is queued and all that it reaches. Call it between groups of
 * roots to give the earlier ones first claim. */
HCEN_API void hcen_trace_run(hcen_trace *trace);

/* Runs the trace, and says whether it must see the heap once more to measure
 * what is shared. The host then gives the same roots in the same order, and
 * `visit` says the same of each object, though it may not be shown them all:
 *
 *   do add_roots(trace); while (hcen_trace_again(trace)); */
HCEN_API bool hcen_trace_again(hcen_trace *trace);

/* The bytes counted so far. A second pass adds none. */
HCEN_API uint64_t hcen_trace_bytes(hcen_trace *trace);

/* Runs the trace, adds its rows to the census and frees it. The census stays
 * open. To give a trace up, cancel its census instead. */
HCEN_API hcen_status hcen_trace_end(hcen_trace *trace);

/* ---- Inside `visit` ---- */

/* Counts the object, or a part of it, under `identity`, which becomes the
 * holder of the children named next. */
HCEN_API void hcen_trace_count(hcen_trace *trace, uint64_t identity,
                               uint64_t bytes, uint64_t objects);

/* Queues the children not seen before. NULLs are skipped. */
HCEN_API void hcen_trace_children(hcen_trace *trace,
                                  const void *const *children, size_t count);

/* The same for a child that is held through a field, key or variable. `edge`
 * is an identity, as from hcen_intern, that joins its chain; zero is none. */
HCEN_API void hcen_trace_edge(hcen_trace *trace, uint64_t edge,
                              const void *child);

/* Before naming children: asks for another visit of this object with a
 * non-zero `position`. Giving a huge array in slices keeps the queue small;
 * count each later slice as zero bytes and zero objects. */
HCEN_API void hcen_trace_resume(hcen_trace *trace, uint32_t position);

/* ---- For a host that walks for itself ---- */

/* An object that a breadth-first trace with no `visit` has reached. */
typedef uint32_t hcen_node;

/* Says that `from` holds `object` through `edge`, which may be zero; or if
 * `from` is zero, that the root `edge` does. Returns the object's node if it is
 * new, for the host to queue, and else zero. Tell it of every reference, and of
 * all those of one level before any of the next. With a NULL `object` it always
 * gives a new node, for a link that is no object, such as a stack frame. */
HCEN_API hcen_node hcen_trace_reach(hcen_trace *trace, hcen_node from,
                                    uint64_t edge, const void *object);

/* Counts a node's object, as hcen_trace_count does. */
HCEN_API void hcen_trace_count_node(hcen_trace *trace, hcen_node node,
                                    uint64_t identity, uint64_t bytes,
                                    uint64_t objects);

/* The chain of a node, or with zero, of the object in `visit`, as a key for a
 * row of another series. A node's is final once the next level has begun. */
HCEN_API hcen_path hcen_trace_path(hcen_trace *trace, hcen_node node);

/* Says that a block of the allocator's belongs to a node's object, or with
 * zero, to the object just counted in `visit`. Only `survivors` needs it, and
 * only for a block that does not start at the object's own address. */
HCEN_API void hcen_trace_block(hcen_trace *trace, hcen_node node,
                               const void *block);

/* Whether the trace has reached an object. */
HCEN_API bool hcen_trace_has_reached(hcen_trace *trace, const void *object);

/* For a walk that needs no chains and has no spare mark bit: true the first
 * time that this census is shown an address, to within 8 bytes. It keeps one
 * bit for every 8 bytes of heap, outside the memory cap, until hcen_end. */
HCEN_API bool hcen_first_visit(hcen_census *census, const void *object);

/* Whether hcen_first_visit has been shown the address. */
HCEN_API bool hcen_has_visited(const hcen_census *census, const void *object);

#ifdef __cplusplus
}
#endif

#endif
