#include "lib/count/walker.h"

#include <string.h>

enum {
  LANES = 4,
  /* In a longer block, the next block is too far off to be worth fetching. */
  LONGEST_SHORT_BLOCK = 16384,
  LOOKAHEAD_IN_LONG_BLOCK = 2048
};

/* One of the blocks being walked. Addresses are those of header words. */
typedef struct walk_lane {
  uintptr_t at;
  uintptr_t last;  /* The last place where a header fits. */
  uintptr_t end;   /* Where the header after the last object would be. */
  uintptr_t ahead; /* From `at` to the memory that we will want later. */
  /* The blocks that this lane has yet to start. */
  size_t next_block, end_block;
} walk_lane;

typedef struct walk_state {
  hcen_table *table;
  const hcen_layout *layout;
  uintptr_t mask;
  const hcen_block *blocks;
  bool complete;
  walk_lane lanes[LANES];
} walk_state;

static inline uint64_t walk_identity(uintptr_t at, uintptr_t mask) {
  uintptr_t header = 0;
  memcpy(&header, (const void *)at, sizeof header);
  return header & mask;
}

/* Gives an idle lane the later half of the longest waiting list. Each lane so
 * keeps to neighbouring blocks, which memory serves fastest. */
static bool walk_take_over_blocks(walk_state *walk, walk_lane *idle) {
  walk_lane *busiest = idle;
  for (walk_lane *lane = walk->lanes; lane < walk->lanes + LANES; lane++) {
    if (lane->end_block - lane->next_block >
        busiest->end_block - busiest->next_block) {
      busiest = lane;
    }
  }
  if (busiest == idle) return false;
  idle->end_block = busiest->end_block;
  idle->next_block = busiest->end_block =
      busiest->next_block + (busiest->end_block - busiest->next_block) / 2;
  return true;
}

/* Moves the lane to its next block that holds anything; false if none does. */
static bool walk_next_block(walk_state *walk, walk_lane *lane) {
  size_t header_offset = walk->layout->header_offset;
  while (lane->next_block < lane->end_block ||
         walk_take_over_blocks(walk, lane)) {
    const hcen_block *block = &walk->blocks[lane->next_block++];
    uintptr_t start = (uintptr_t)block->start;
    uintptr_t end = (uintptr_t)block->end;
    if (end < start || end - start < header_offset + sizeof(uintptr_t)) {
      if (end != start) walk->complete = false;
      continue;
    }
    lane->at = start + header_offset;
    lane->last = end - sizeof(uintptr_t);
    lane->end = end + header_offset;
    bool fetch_next = end - start <= LONGEST_SHORT_BLOCK &&
                      lane->next_block < lane->end_block;
    lane->ahead = fetch_next
                      ? (uintptr_t)walk->blocks[lane->next_block].start - start
                      : LOOKAHEAD_IN_LONG_BLOCK;
    return true;
  }
  return false;
}

static uint64_t walk_ask_step(const walk_state *walk, hcen_slot *slot,
                              uintptr_t at, uint64_t identity) {
  const hcen_layout *layout = walk->layout;
  unsigned traits = 0;
  uint64_t step = layout->size_of(layout->context,
                                  (const void *)(at - layout->header_offset),
                                  identity, &traits);
  if (step == 0 || step >= HCEN_STEP_NOT_COUNTED / 2) return 0;
  if (traits & HCEN_NOT_COUNTED) step |= HCEN_STEP_NOT_COUNTED;
  if (!(traits & HCEN_SIZE_VARIES) && slot != &walk->table->overflow) {
    hcen_slot_set_step(slot, step);
  }
  return step;
}

/* Takes one object in any state. Returns false once the lane has run dry. */
static bool walk_one_carefully(walk_state *walk, walk_lane *lane) {
  uint64_t identity = walk_identity(lane->at, walk->mask);
  hcen_slot *slot = hcen_table_probe(walk->table, identity);
  uint64_t step = slot->step == HCEN_STEP_ASK
                      ? walk_ask_step(walk, slot, lane->at, identity)
                      : slot->step;
  uint64_t size = step & ~HCEN_STEP_NOT_COUNTED;
  if (size != 0 && size <= lane->end - lane->at) {
    if (step == size) hcen_slot_add(slot, size, 1);
    lane->at += (uintptr_t)size;
    if (lane->at <= lane->last) return true;
  }
  if (lane->at != lane->end) walk->complete = false;
  return walk_next_block(walk, lane);
}

/* Takes one object if its identity is at home, its size is known, and another
 * object follows it in the block. */
static HCEN_ALWAYS_INLINE bool walk_one_quickly(hcen_homes homes,
                                                uintptr_t mask,
                                                const walk_lane *lane,
                                                uintptr_t *at) {
  uint64_t identity = walk_identity(*at, mask);
  hcen_slot *slot = hcen_home(homes, identity);
  uint64_t step = slot->step;
  if (HCEN_UNLIKELY(slot->identity != identity || step > lane->last - *at)) {
    return false;
  }
  HCEN_PREFETCH((const void *)(*at + lane->ahead));
  slot->objects++;
  *at += (uintptr_t)step;
  return true;
}

/* Finding the next object waits on two loads, so the lanes take turns and
 * their waits overlap. Returns the first lane that needs care. */
static HCEN_NOINLINE walk_lane *walk_all_lanes(walk_state *walk) {
  hcen_homes homes = walk->table->homes;
  uintptr_t mask = walk->mask;
  walk_lane *lanes = walk->lanes;
  uintptr_t at[LANES] = {lanes[0].at, lanes[1].at, lanes[2].at, lanes[3].at};
  size_t stuck = 0;
  for (;;) {
    stuck = 0;
    if (!walk_one_quickly(homes, mask, &lanes[0], &at[0])) break;
    stuck = 1;
    if (!walk_one_quickly(homes, mask, &lanes[1], &at[1])) break;
    stuck = 2;
    if (!walk_one_quickly(homes, mask, &lanes[2], &at[2])) break;
    stuck = 3;
    if (!walk_one_quickly(homes, mask, &lanes[3], &at[3])) break;
  }
  lanes[0].at = at[0];
  lanes[1].at = at[1];
  lanes[2].at = at[2];
  lanes[3].at = at[3];
  return &lanes[stuck];
}

static void walk_lane_alone(walk_state *walk, walk_lane *lane) {
  do {
    hcen_homes homes = walk->table->homes;
    uintptr_t at = lane->at;
    while (walk_one_quickly(homes, walk->mask, lane, &at)) {
    }
    lane->at = at;
  } while (walk_one_carefully(walk, lane));
}

bool hcen_walk_blocks(hcen_table *table, const hcen_layout *layout,
                      const hcen_block *blocks, size_t count) {
  walk_state walk = {
      .table = table,
      .layout = layout,
      .mask = layout->header_mask ? layout->header_mask : UINTPTR_MAX,
      .blocks = blocks,
      .complete = true,
      .lanes[0].end_block = count};
  size_t busy = 0;
  while (busy < LANES && walk_next_block(&walk, &walk.lanes[busy])) busy++;
  while (busy == LANES) {
    walk_lane *lane = walk_all_lanes(&walk);
    if (!walk_one_carefully(&walk, lane)) *lane = walk.lanes[--busy];
  }
  for (size_t i = 0; i < busy; i++) walk_lane_alone(&walk, &walk.lanes[i]);
  return walk.complete;
}
