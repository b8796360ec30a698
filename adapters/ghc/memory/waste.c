#include "adapters/ghc/memory/waste.h"

#include <string.h>

#include "adapters/ghc/census/blocks.h"
#include "adapters/ghc/provenance/places.h"

enum {
  SMALLEST_BUFFER = 512,
  FIRST_SLOT_COUNT = 256,
  /* The table may take this part of the live heap, or else this much. */
  HEAP_PER_TABLE_BYTE = 16,
  LEAST_TABLE_BYTES = 2 << 20,
  /* A buffer or megablock is wasted if under one part in this many is used. */
  SPARSE = 4,
  /* The copying collector wants this many times the live bytes. */
  ROOM_TO_COLLECT = 3,
  NAMED_SITES = 61
};

typedef enum cause { SLICES = 1, PINNED_BLOCKS, MEGABLOCKS, CAUSE_LIMIT } cause;

static const char *const CAUSES[CAUSE_LIMIT] = {
    [SLICES] = "slices",
    [PINNED_BLOCKS] = "pinned-blocks",
    [MEGABLOCKS] = "megablocks"};

/* Info pointers that may tell the line to blame, best first; or zeros. */
typedef struct sites {
  uintptr_t first, second;
} sites;

/* A buffer, a block's descriptor or a megablock, and what first kept it. */
typedef struct stretch {
  uintptr_t key; /* Its address plus a cause; zero in a free slot. */
  uint64_t used_bytes;
  uint64_t blocks; /* Of a megablock: those with a live object that stays. */
  hcen_path chain;
  sites made_at;
} stretch;

struct hcen_ghc_waste {
  hcen_census *census;
  hcen_recorder *recorder;
  hcen_allocator allocator;
  hcen_trace *trace;
  bool in_snapshot;
  hcen_block heap;
  uint64_t live_bytes;
  stretch *slots;
  size_t slot_count, count;
  struct named_site {
    cause why;
    sites made_at;
    uint64_t identity;
  } names[NAMED_SITES];
};

static void *resize(hcen_allocator allocator, void *block, size_t old_size,
                    size_t new_size) {
  return allocator.resize(allocator.context, block, old_size, new_size);
}

hcen_ghc_waste *hcen_ghc_begin_waste(const hcen_frames *frames,
                                     uint64_t live_bytes) {
  if (!frames->waste) return NULL;
  hcen_allocator allocator = hcen_monitor_allocator(frames->monitor);
  hcen_ghc_waste *waste = resize(allocator, NULL, 0, sizeof *waste);
  if (!waste) return NULL;
  *waste = (hcen_ghc_waste){.census = frames->waste,
                            .recorder = hcen_monitor_recorder(frames->monitor),
                            .allocator = allocator,
                            .in_snapshot = frames->in_snapshot,
                            .heap = hcen_ghc_heap_extent(),
                            .live_bytes = live_bytes};
  return waste;
}

/* ---- The table ---- */

static stretch *slot_for(stretch *slots, size_t slot_count, uintptr_t key) {
  size_t at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % slot_count;
  while (slots[at].key && slots[at].key != key) at = (at + 1) % slot_count;
  return &slots[at];
}

static bool grow(hcen_ghc_waste *waste) {
  size_t count = waste->slots ? 2 * waste->slot_count : FIRST_SLOT_COUNT;
  size_t bytes = count * sizeof(stretch);
  bool is_allowed = bytes <= LEAST_TABLE_BYTES ||
                    bytes <= waste->live_bytes / HEAP_PER_TABLE_BYTE;
  stretch *slots = is_allowed ? resize(waste->allocator, NULL, 0, bytes) : NULL;
  if (!slots) return false;
  memset(slots, 0, bytes);
  for (size_t i = 0; waste->slots && i < waste->slot_count; i++) {
    stretch old = waste->slots[i];
    if (old.key) *slot_for(slots, count, old.key) = old;
  }
  if (waste->slots) resize(waste->allocator, waste->slots, bytes / 2, 0);
  waste->slots = slots;
  waste->slot_count = count;
  return true;
}

/* Returns whether the stretch is new. */
static bool use(hcen_ghc_waste *waste, hcen_trace *trace, stretch seen) {
  stretch *slot =
      waste->slots ? slot_for(waste->slots, waste->slot_count, seen.key) : NULL;
  if (slot && slot->key) {
    slot->used_bytes += seen.used_bytes;
    slot->blocks += seen.blocks;
    return false;
  }
  if (!slot || waste->count >= waste->slot_count / 4 * 3) {
    if (!grow(waste)) {
      hcen_set_flags(waste->census, HCEN_FRAME_INCOMPLETE);
      return false;
    }
    slot = slot_for(waste->slots, waste->slot_count, seen.key);
  }
  *slot = seen;
  slot->chain = hcen_trace_path(trace, 0);
  waste->count++;
  waste->trace = trace;
  return true;
}

/* ---- Gathering ---- */

static void use_blocks(hcen_ghc_waste *waste, hcen_trace *trace,
                       const void *object, uint64_t bytes, sites made_at) {
  const bdescr *group = Bdescr((StgPtr)object);
  stretch seen = {.used_bytes = bytes, .made_at = made_at};
  if ((group->flags & BF_PINNED) && group->blocks == 1) {
    seen.key = (uintptr_t)group + PINNED_BLOCKS;
    seen.blocks = use(waste, trace, seen);
  } else if (bytes > 0) {
    seen.blocks = group->blocks;
  }
  if ((group->flags & BF_LARGE) && group->blocks < BLOCKS_PER_MBLOCK / SPARSE) {
    seen.key = (uintptr_t)MBLOCK_ROUND_DOWN(object) + MEGABLOCKS;
    use(waste, trace, seen);
  }
}

void hcen_ghc_weigh_unmoving(hcen_ghc_waste *waste, hcen_trace *trace,
                             const StgClosure *closure) {
  if (!waste) return;
  W_ words = heap_view_closureSize((StgClosure *)closure);
  use_blocks(waste, trace, closure, words * sizeof(StgWord), (sites){0});
}

/* In each of these the first pointer leads to the buffer, and the last word is
 * the length. */
bool hcen_ghc_is_slice(const StgInfoTable *table) {
  static const char *const NAMES[] = {":Data.ByteString.Internal.PS",
                                      ":Data.ByteString.Internal.BS",
                                      ":Data.ByteString.Internal.Type.BS",
                                      ":Data.ByteString.Lazy.Internal.Chunk",
                                      ":Data.Text.Internal.Text",
                                      ":Data.Text.Internal.Lazy.Chunk"};
  if (table->type != CONSTR || table->layout.payload.ptrs == 0 ||
      table->layout.payload.nptrs < 2) {
    return false;
  }
  const char *name = strchr(GET_CON_DESC(itbl_to_con_itbl(table)), ':');
  for (size_t i = 0; name && i < sizeof NAMES / sizeof *NAMES; i++) {
    if (strcmp(name, NAMES[i]) == 0) return true;
  }
  return false;
}

static const StgClosure *first_field(const hcen_ghc_waste *waste,
                                     const StgClosure *closure) {
  const StgInfoTable *table = get_itbl(closure);
  if (table->type > CONSTR_NOCAF || !table->layout.payload.ptrs) return NULL;
  const void *field = UNTAG_CONST_CLOSURE(closure->payload[0]);
  return field >= waste->heap.start && field < waste->heap.end ? field : NULL;
}

static uint64_t bytes_in_slice(const StgClosure *slice) {
  const StgInfoTable *table = get_itbl(slice);
  size_t words =
      (size_t)table->layout.payload.ptrs + table->layout.payload.nptrs;
  bool is_utf16 =
      strncmp(GET_CON_DESC(itbl_to_con_itbl(table)), "text-1.", 7) == 0;
  return (uint64_t)(uintptr_t)slice->payload[words - 1] << is_utf16;
}

void hcen_ghc_weigh_slice(hcen_ghc_waste *waste, hcen_trace *trace,
                          const StgClosure *slice) {
  const StgClosure *owner = waste ? first_field(waste, slice) : NULL;
  if (!owner) return;
  /* A ByteString has the contents of a ForeignPtr in between. */
  const StgClosure *buffer =
      get_itbl(owner)->type == ARR_WORDS ? owner : first_field(waste, owner);
  if (!buffer || get_itbl(buffer)->type != ARR_WORDS) return;
  uintptr_t site = (uintptr_t)slice->header.info;
  uintptr_t owners_site = (uintptr_t)owner->header.info;
  use_blocks(waste, trace, buffer, 0, (sites){owners_site, site});
  uint64_t size = ((const StgArrBytes *)buffer)->bytes;
  if (size < SMALLEST_BUFFER) return;
  stretch seen = {.key = (uintptr_t)buffer + SLICES,
                  .used_bytes = bytes_in_slice(slice),
                  .made_at = {site, owners_site}};
  /* Whatever else came to the buffer first may need all of it. */
  if (use(waste, trace, seen) && hcen_trace_has_reached(trace, owner)) {
    seen.used_bytes = size;
    use(waste, trace, seen);
  }
}

/* ---- The rows ---- */

static cause cause_of(const stretch *slot) { return slot->key % CAUSE_LIMIT; }

static uint64_t wasted_bytes(const hcen_ghc_waste *waste, const stretch *slot) {
  const void *address = (const void *)(slot->key - cause_of(slot));
  uint64_t used = slot->used_bytes;
  if (cause_of(slot) == SLICES) {
    uint64_t size = ((const StgArrBytes *)address)->bytes;
    return used < size / SPARSE ? size - used : 0;
  }
  if (cause_of(slot) == PINNED_BLOCKS) {
    const bdescr *block = address;
    uint64_t size = (uint64_t)(block->free - block->start) * sizeof(StgWord);
    return used < size / 2 ? size - used : 0;
  }
  /* In a snapshot the dead objects still lie in their blocks. */
  size_t free_blocks = waste->in_snapshot ? BLOCKS_PER_MBLOCK - slot->blocks
                                          : hcen_ghc_count_free_blocks(address);
  bool is_sparse = BLOCKS_PER_MBLOCK - free_blocks < BLOCKS_PER_MBLOCK / SPARSE;
  return is_sparse ? free_blocks * BLOCK_SIZE : 0;
}

static bool find_users_place(uintptr_t site, hcen_ghc_ipe *entry,
                             hcen_ghc_place *place) {
  return site && hcen_ghc_find_ipe(site, entry) == HCEN_FOUND &&
         hcen_ghc_find_place(entry, place) && place->is_users;
}

static uint64_t intern(hcen_recorder *recorder, cause why, sites made_at) {
  hcen_name name = {.size = sizeof name,
                    .name = CAUSES[why],
                    .kind = "waste",
                    .label = CAUSES[why]};
  hcen_ghc_ipe entry;
  hcen_ghc_place place;
  const char *more[] = {"directory", NULL, "source_hash", NULL, NULL};
  if (find_users_place(made_at.first, &entry, &place) ||
      find_users_place(made_at.second, &entry, &place)) {
    name.module = entry.module;
    name.file = place.file;
    name.line = place.span.line;
    if (place.module) {
      more[1] = place.module->directory;
      more[3] = place.module->source_hash;
      name.more = more;
    }
  }
  return hcen_intern(recorder, &name);
}

static uint64_t name_of(hcen_ghc_waste *waste, const stretch *slot) {
  sites made_at = slot->made_at;
  struct named_site *known =
      &waste->names[(made_at.first + made_at.second + cause_of(slot)) %
                    NAMED_SITES];
  if (known->why != cause_of(slot) || known->made_at.first != made_at.first ||
      known->made_at.second != made_at.second) {
    *known =
        (struct named_site){cause_of(slot), made_at,
                            intern(waste->recorder, cause_of(slot), made_at)};
  }
  return known->identity;
}

/* Free blocks are no waste while the collector would keep as many anyway. */
static bool has_surplus_megablocks(const hcen_ghc_waste *waste) {
  uint64_t kept = 0;
  for (size_t i = 0; i < waste->slot_count; i++) {
    const stretch *slot = &waste->slots[i];
    if (cause_of(slot) == MEGABLOCKS) kept += wasted_bytes(waste, slot);
  }
  uint64_t nursery = (uint64_t)RtsFlags.GcFlags.minAllocAreaSize * BLOCK_SIZE;
  return kept > ROOM_TO_COLLECT * (hcen_trace_bytes(waste->trace) +
                                   enabled_capabilities * nursery);
}

void hcen_ghc_end_waste(hcen_ghc_waste *waste) {
  if (!waste) return;
  bool has_surplus = has_surplus_megablocks(waste);
  for (size_t i = 0; i < waste->slot_count; i++) {
    const stretch *slot = &waste->slots[i];
    if (!slot->key || (cause_of(slot) == MEGABLOCKS && !has_surplus)) continue;
    uint64_t values[] = {wasted_bytes(waste, slot), slot->used_bytes};
    if (values[0] == 0) continue;
    uint64_t keys[] = {name_of(waste, slot), slot->chain.key};
    hcen_add_row(waste->census, keys, values);
  }
  if (waste->slots) {
    resize(waste->allocator, waste->slots, waste->slot_count * sizeof(stretch),
           0);
  }
  resize(waste->allocator, waste, sizeof *waste, 0);
}
