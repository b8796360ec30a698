/* Ending a frame: merging its splits, numbering its keys, reconciling it with
 * the host's live bytes and queueing it. */
#include <string.h>

#include "lib/record/census.h"
#include "lib/record/declarations.h"
#include "lib/record/names.h"
#include "lib/record/queue.h"

static void merge_split(hcen_census *census, const hcen_census *split) {
  hcen_table_merge(&census->table, &split->table);
  for (size_t i = 0; i < split->rows.count; i++) {
    const uint64_t *row = hcen_map_entry(&split->rows, i);
    hcen_add_row(census, row, row + split->rows.key_words);
  }
  hcen_census_add_unkeyed(census, split->unkeyed);
  census->facts.flags |= split->facts.flags;
  if (split->misuse) census->misuse = split->misuse;
}

static bool add_without_wrapping(uint64_t *sum, uint64_t value) {
  *sum += value;
  return *sum >= value;
}

/* The format promises this, and a negative size from the host would break it.
 */
static bool sums_fit_64_bits(const hcen_census *census) {
  const hcen_table *table = &census->table;
  uint64_t sums[HCEN_MAX_VALUE_COLUMNS];
  memcpy(sums, census->unkeyed, sizeof sums);
  bool fit = true;
  for (size_t i = 0; fit && i <= table->capacity; i++) {
    const hcen_slot *slot =
        i < table->capacity ? &table->homes.slots[i] : &table->overflow;
    fit = add_without_wrapping(&sums[0], hcen_slot_bytes(slot)) &&
          add_without_wrapping(&sums[1], slot->objects);
  }
  for (size_t i = 0; i < census->rows.count; i++) {
    const uint64_t *values =
        hcen_map_entry(&census->rows, i) + census->rows.key_words;
    for (size_t column = 0; fit && column < census->series->value_count;
         column++) {
      fit = add_without_wrapping(&sums[column], values[column]);
    }
  }
  return fit;
}

static const char *find_misuse(const hcen_census *census) {
  const hcen_series *series = census->series;
  if (census->trace) return "its trace was not ended";
  if (!sums_fit_64_bits(census))
    return "its values add up to more than 64 bits";
  if (census->table.count > 0 && !hcen_series_is_plain(series)) {
    return "only hcen_add_row can feed it";
  }
  for (size_t column = 0; column < series->key_count; column++) {
    if (series->key_domains[column]) continue;
    for (size_t i = 0; i < census->rows.count; i++) {
      uint64_t key = hcen_map_entry(&census->rows, i)[column];
      if (!hcen_is_path_key(series->recorder, key)) {
        return "a key is not from hcen_path_extend";
      }
    }
  }
  return census->misuse;
}

static void queue_or_overflow(hcen_census *census, const uint64_t *keys,
                              const uint64_t *values) {
  const hcen_series *series = census->series;
  uint64_t numbers[HCEN_MAX_KEY_COLUMNS];
  for (size_t i = 0; i < series->key_count; i++) {
    hcen_domain *domain = series->key_domains[i];
    numbers[i] = domain ? hcen_identity_number(domain, keys[i]) : keys[i];
    if (numbers[i] == HCEN_REF_OVERFLOW) {
      hcen_census_add_unkeyed(census, values);
      return;
    }
  }
  hcen_queue_row(series, numbers, values);
}

static void queue_keyed_rows(hcen_census *census) {
  const hcen_table *table = &census->table;
  uint64_t key[HCEN_MAX_KEY_COLUMNS] = {0};
  uint64_t values[HCEN_MAX_VALUE_COLUMNS] = {hcen_slot_bytes(&table->overflow),
                                             table->overflow.objects};
  hcen_census_add_unkeyed(census, values);
  for (size_t i = 0; i < table->capacity; i++) {
    const hcen_slot *slot = &table->homes.slots[i];
    if (!hcen_slot_has_counts(slot)) continue;
    key[0] = slot->identity;
    values[0] = hcen_slot_bytes(slot);
    values[1] = slot->objects;
    queue_or_overflow(census, key, values);
  }
  for (size_t i = 0; i < census->rows.count; i++) {
    const uint64_t *row = hcen_map_entry(&census->rows, i);
    queue_or_overflow(census, row, row + census->rows.key_words);
  }
}

static void queue_overflow(hcen_census *census) {
  for (size_t i = 0; i < census->series->value_count; i++) {
    if (census->unkeyed[i] == 0) continue;
    census->facts.flags |= HCEN_FRAME_OVERFLOWED;
    hcen_queue_special_row(census->series, HCEN_REF_OVERFLOW, census->unkeyed);
    return;
  }
}

static void reconcile(hcen_census *census, uint64_t counted) {
  uint64_t live = census->facts.live_bytes;
  if (counted > live) census->facts.flags |= HCEN_FRAME_OVERCOUNTED;
  if (counted < live) {
    uint64_t values[HCEN_MAX_VALUE_COLUMNS] = {live - counted};
    hcen_queue_special_row(census->series, HCEN_REF_UNATTRIBUTED, values);
  }
}

static hcen_status queue_frame(hcen_census *census) {
  hcen_series *series = census->series;
  uint64_t counted = census->facts.has_live_bytes ? hcen_total(census) : 0;
  for (hcen_census *split = census->next_split; split;
       split = split->next_split) {
    merge_split(census, split);
  }
  const char *misuse = find_misuse(census);
  if (misuse) {
    return hcen_recorder_refuse(series->recorder,
                                "dropped a frame of series '%.100s': %s",
                                series->name, misuse);
  }
  series->last_identity_count = census->table.count;

  size_t start = hcen_queue_begin_frame(series);
  if (series->key_count == 0) {
    hcen_queue_row(series, NULL, census->unkeyed);
  } else {
    queue_keyed_rows(census);
    queue_overflow(census);
    if (census->facts.has_live_bytes) reconcile(census, counted);
  }
  uint64_t now = hcen_now(series->recorder);
  if (!census->has_cost && now > census->began_ns) {
    census->facts.cost_ns = now - census->began_ns;
  }
  return hcen_queue_end_frame(series, start, &census->facts);
}

hcen_status hcen_end(hcen_census *census) {
  if (!census) return HCEN_OK;
  hcen_status status = HCEN_ERROR_ARGUMENT;
  if (!census->is_split) {
    hcen_recorder *recorder = census->series->recorder;
    hcen_recorder_check_budgets(recorder);
    status = hcen_is_recording(recorder) ? queue_frame(census)
                                         : hcen_rejection(recorder);
    for (hcen_census *other = census->companion; other && status == HCEN_OK;
         other = other->companion) {
      other->facts.time_ns = census->facts.time_ns;
      status = queue_frame(other);
    }
  }
  hcen_cancel(census); /* This frees it, or refuses a split. */
  return status;
}
