/* The sampled allocations that are followed. All its memory is taken at the
 * start, so that an allocator or a collector can call it. */
#include "lib/record/survivors.h"

#include "lib/base/memory.h"
#include "lib/count/random.h"
#include "lib/record/census.h"
#include "lib/record/trace_series.h"

enum {
  /* A line with a tenth of the heap is then measured to within about 7%. */
  MOST_SURVIVORS = 4096,
  SURVIVOR_LIST_BITS = 13,
  SURVIVOR_LISTS = 1 << SURVIVOR_LIST_BITS
};

typedef struct survivor {
  const void *object;
  uint64_t site, weight, bytes;
  uint32_t place; /* Zero for none. */
  uint16_t next;  /* In its list. They are numbered from 1. */
} survivor;

typedef struct survivor_table {
  hcen_survivors public; /* A bit is set if a survivor hashes to it. */
  hcen_recorder *recorder;
  /* Lighter samples are gathered until they weigh this much. */
  uint64_t least_weight;
  uint64_t random;
  uint16_t count;
  uint16_t lists[SURVIVOR_LISTS];
  survivor all[MOST_SURVIVORS + 1];
} survivor_table;

static survivor_table *table_of(hcen_survivors *survivors) {
  return (survivor_table *)(void *)survivors;
}

hcen_survivors *hcen_survivors_open(hcen_recorder *recorder) {
  if (!hcen_is_recording(recorder)) return NULL;
  survivor_table *table =
      hcen_allocate(&recorder->config.allocator, sizeof *table);
  if (!table) {
    hcen_recorder_starve(recorder);
    return NULL;
  }
  table->recorder = recorder;
  return &table->public;
}

void hcen_survivors_close(hcen_survivors *survivors) {
  if (!survivors) return;
  survivor_table *table = table_of(survivors);
  hcen_release(&table->recorder->config.allocator, table, sizeof *table);
}

static void set_filter_bit(survivor_table *table, const void *object,
                           bool is_set) {
  size_t slot = hcen_survivor_slot(object);
  uint64_t *word = &table->public.bits[slot / 64], bit = UINT64_C(1)
                                                         << slot % 64;
  *word = is_set ? *word | bit : *word & ~bit;
}

/* All that share a bit are in one list. */
static uint16_t *list_of(survivor_table *table, const void *object) {
  return &table->lists[hcen_survivor_slot(object) * HCEN_GOLDEN_MULTIPLIER >>
                       (64 - SURVIVOR_LIST_BITS)];
}

/* What points to the object's number, or to zero. */
static uint16_t *seek_survivor(survivor_table *table, const void *object) {
  uint16_t *link = list_of(table, object);
  while (*link && table->all[*link].object != object) {
    link = &table->all[*link].next;
  }
  return link;
}

/* One that is already at the address died untold, and is replaced. */
static void insert_survivor(survivor_table *table, survivor added) {
  uint16_t *link = seek_survivor(table, added.object);
  added.next = *link ? table->all[*link].next : 0;
  if (!*link) *link = ++table->count;
  table->all[*link] = added;
  set_filter_bit(table, added.object, true);
}

static void remove_survivor(survivor_table *table, uint16_t *link) {
  uint16_t number = *link;
  const void *object = table->all[number].object;
  *link = table->all[number].next;
  if (number != table->count) {
    *seek_survivor(table, table->all[table->count].object) = number;
    table->all[number] = table->all[table->count];
  }
  table->count--;
  size_t slot = hcen_survivor_slot(object);
  uint16_t other = *list_of(table, object);
  while (other && hcen_survivor_slot(table->all[other].object) != slot) {
    other = table->all[other].next;
  }
  set_filter_bit(table, object, other != 0);
}

/* Empties the table and returns how many it had, which stay in `all` to be
 * inserted again in order. */
static uint16_t unlist_survivors(survivor_table *table) {
  uint16_t count = table->count;
  for (uint16_t number = 1; number <= count; number++) {
    const void *object = table->all[number].object;
    *list_of(table, object) = 0;
    set_filter_bit(table, object, false);
  }
  table->count = 0;
  return count;
}

/* A light sample is kept with the chance that makes it, at the least weight,
 * stand for as much as before. */
static bool is_kept(survivor_table *table, survivor *sample) {
  if (sample->weight >= table->least_weight) return true;
  bool kept =
      hcen_random(&table->random) % table->least_weight < sample->weight;
  sample->weight = table->least_weight;
  return kept;
}

static void thin_survivors(survivor_table *table) {
  uint64_t lightest = UINT64_MAX / 2;
  uint16_t count = unlist_survivors(table);
  for (uint16_t number = 1; number <= count; number++) {
    if (table->all[number].weight < lightest) {
      lightest = table->all[number].weight;
    }
  }
  table->least_weight = 2 * lightest;
  for (uint16_t number = 1; number <= count; number++) {
    survivor sample = table->all[number];
    if (is_kept(table, &sample)) insert_survivor(table, sample);
  }
}

void hcen_survivors_add(hcen_survivors *survivors, uint64_t site,
                        const hcen_allocation *allocation) {
  if (!survivors || !allocation || !allocation->object || !allocation->weight) {
    return;
  }
  survivor_table *table = table_of(survivors);
  /* The heap has shrunk, and can be seen more finely again. */
  if (table->count < MOST_SURVIVORS / 8) table->least_weight /= 2;
  while (table->count == MOST_SURVIVORS) thin_survivors(table);
  survivor sample = {.object = allocation->object,
                     .site = site,
                     .weight = allocation->weight,
                     .bytes = allocation->bytes};
  if (is_kept(table, &sample)) {
    insert_survivor(table, sample);
  } else {
    hcen_survivors_move(survivors, sample.object, NULL);
  }
}

void hcen_survivors_move(hcen_survivors *survivors, const void *from,
                         const void *to) {
  if (!survivors) return;
  survivor_table *table = table_of(survivors);
  uint16_t *link = seek_survivor(table, from);
  if (!*link) return;
  survivor moved = table->all[*link];
  remove_survivor(table, link);
  moved.object = to;
  if (to) insert_survivor(table, moved);
}

void hcen_survivors_sweep(hcen_survivors *survivors,
                          const void *(*locate)(void *context,
                                                const void *object),
                          void *context) {
  if (!survivors || !locate) return;
  survivor_table *table = table_of(survivors);
  uint16_t count = unlist_survivors(table);
  for (uint16_t number = 1; number <= count; number++) {
    survivor sample = table->all[number];
    sample.object = locate(context, sample.object);
    if (sample.object) insert_survivor(table, sample);
  }
}

void hcen_survivors_clear_places(hcen_survivors *survivors) {
  if (!survivors) return;
  survivor_table *table = table_of(survivors);
  for (uint16_t number = 1; number <= table->count; number++) {
    table->all[number].place = 0;
  }
}

void hcen_survivors_place(hcen_survivors *survivors, const void *object,
                          uint32_t place) {
  survivor_table *table = table_of(survivors);
  survivor *found = &table->all[*seek_survivor(table, object)];
  if (!found->place) found->place = place;
}

void hcen_survivors_add_rows(hcen_survivors *survivors, hcen_census *census,
                             hcen_place_fn explain, void *context) {
  if (!survivors || !census) return;
  const survivor_table *table = table_of(survivors);
  hcen_domain *domain = census->series->key_domains[0];
  if (!domain) domain = hcen_heap_domain(table->recorder);
  if (!domain) return;
  hcen_census *origins =
      hcen_census_begin_companion(census, hcen_origins_series(domain));
  uint64_t unknown =
      hcen_intern(table->recorder,
                  &(hcen_name){.size = sizeof(hcen_name), .name = "[unknown]"});
  hcen_set_flags(origins, HCEN_FRAME_ESTIMATED);
  for (uint16_t number = 1; number <= table->count; number++) {
    const survivor *sample = &table->all[number];
    if (explain && !sample->place) continue;
    hcen_path chain = {0};
    uint64_t identity = unknown;
    if (explain) explain(context, sample->place, &chain, &identity);
    uint64_t keys[] = {sample->site, chain.key, identity};
    uint64_t objects =
        sample->bytes ? (sample->weight + sample->bytes / 2) / sample->bytes
                      : 0;
    hcen_add_row(origins, keys, (uint64_t[]){sample->weight, objects});
  }
}

void hcen_survivors_record(hcen_survivors *survivors, hcen_census *census) {
  hcen_survivors_add_rows(survivors, census, NULL, NULL);
}
