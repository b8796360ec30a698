#include "lib/monitor/figures.h"

#include "lib/monitor/notes.h"

void hcen_figures_measure(hcen_monitor *monitor) {
  hcen_figures *figures = &monitor->figures;
  hcen_heap_sizes sizes = {0};
  if (monitor->host.measure) {
    monitor->host.measure(monitor->host.context, &sizes);
  }
  if (sizes.used_bytes) {
    atomic_store(&monitor->used_bytes, sizes.used_bytes);
  } else {
    sizes.used_bytes = atomic_load(&monitor->used_bytes);
  }
  /* A census since the host's last full collection knows better. */
  bool is_news = sizes.live_bytes != figures->hosts_live_bytes;
  figures->hosts_live_bytes = sizes.live_bytes;
  if (!is_news || !sizes.live_bytes) {
    sizes.live_bytes = figures->sizes.live_bytes;
  }
  if (!sizes.used_bytes) sizes.used_bytes = sizes.live_bytes;
  if (!sizes.heap_bytes) sizes.heap_bytes = sizes.used_bytes;
  figures->sizes = sizes;
}

/* ---- "gc" ---- */

static void record_gc(hcen_monitor *monitor, const hcen_heap_sizes *sizes,
                      uint64_t live_bytes, uint64_t time_ns) {
  hcen_figures *figures = &monitor->figures;
  if (!figures->gc) figures->knows_allocation = sizes->allocated_bytes != 0;
  const struct {
    bool is_known;
    hcen_value_column column;
    uint64_t value;
  } all[] = {{true, {"live_bytes", "bytes", HCEN_LEVEL}, live_bytes},
             {monitor->host.measure != NULL,
              {"heap_bytes", "bytes", HCEN_LEVEL},
              sizes->heap_bytes},
             {hcen_host_has(monitor, HCEN_HAS_BLOCKS),
              {"block_bytes", "bytes", HCEN_LEVEL},
              sizes->block_bytes},
             {figures->knows_allocation,
              {"allocated_bytes", "bytes", HCEN_CUMULATIVE},
              sizes->allocated_bytes}};
  hcen_value_column columns[HCEN_COUNT_OF(all)];
  uint64_t values[HCEN_COUNT_OF(all)];
  hcen_series_config config = {
      .size = sizeof config, .name = "gc", .values = columns};
  for (size_t i = 0; i < HCEN_COUNT_OF(all); i++) {
    if (!all[i].is_known) continue;
    columns[config.value_count] = all[i].column;
    values[config.value_count++] = all[i].value;
  }
  if (!figures->gc)
    figures->gc = hcen_declare_series(monitor->recorder, &config);
  hcen_census *frame = hcen_begin(figures->gc);
  hcen_add_row(frame, NULL, values);
  hcen_set_time(frame, time_ns);
  hcen_set_cost(frame, 0);
  hcen_end(frame);
  figures->most_live_bytes = hcen_most(figures->most_live_bytes, live_bytes);
}

void hcen_figures_record_census(hcen_monitor *monitor,
                                const hcen_heap_sizes *sizes,
                                uint64_t live_bytes, uint64_t time_ns) {
  monitor->figures.sizes.live_bytes = live_bytes;
  record_gc(monitor, sizes, live_bytes, time_ns);
}

void hcen_figures_record_peak(hcen_monitor *monitor, uint64_t live_bytes) {
  hcen_figures *figures = &monitor->figures;
  if (monitor->options.periodic_off || monitor->snapshot.is_under_way ||
      live_bytes <= figures->most_live_bytes + figures->most_live_bytes / 16) {
    return;
  }
  hcen_figures_measure(monitor);
  if (figures->hosts_live_bytes) live_bytes = figures->hosts_live_bytes;
  hcen_figures_record_census(monitor, &figures->sizes, live_bytes,
                             hcen_now(monitor->recorder));
}

/* ---- "process" ---- */

static void put_off_figures(hcen_monitor *monitor) {
  uint64_t now = hcen_now(monitor->recorder);
  monitor->figures.next_ns =
      monitor->options.periodic_off
          ? UINT64_MAX
          : now +
                hcen_least(20 * HCEN_MILLISECOND + hcen_age(monitor, now) / 100,
                           10 * HCEN_SECOND);
}

/* No census tells of such growth, so it gets a frame whatever the credit. */
static bool has_grown_outside_heap(const hcen_monitor *monitor) {
  enum { LEAST_GROWTH = 1 << 20, MOST_BYTES_PER_HEAP_BYTE = 3 };
  const hcen_figures *figures = &monitor->figures;
  uint64_t used =
      hcen_most(atomic_load(&monitor->used_bytes), figures->most_used_bytes);
  return hcen_anonymous_bytes() >
         figures->most_anonymous_bytes + figures->most_anonymous_bytes / 8 +
             LEAST_GROWTH +
             MOST_BYTES_PER_HEAP_BYTE * (used - figures->most_used_bytes);
}

bool hcen_figures_are_due(hcen_monitor *monitor, bool early) {
  enum { SMALL_HEAP = 4 << 20 };
  hcen_figures *figures = &monitor->figures;
  if (monitor->options.periodic_off) return false;
  if (atomic_load(&monitor->used_bytes) >
      2 * figures->most_used_bytes + SMALL_HEAP) {
    return true;
  }
  if (!early && hcen_now(monitor->recorder) < figures->next_ns) return false;
  if ((hcen_pace_credit(&monitor->pace, HCEN_FOR_FIGURES) >= 0 &&
       (!figures->process || hcen_has_room(figures->process))) ||
      has_grown_outside_heap(monitor)) {
    return true;
  }
  put_off_figures(monitor);
  return false;
}

void hcen_figures_note_peak(hcen_monitor *monitor, uint64_t least_bytes) {
  uint64_t peak = hcen_peak_resident_bytes();
  if (peak <= least_bytes) return;
  hcen_note_unless_zero(monitor->recorder, "peak_resident_bytes", peak);
  monitor->figures.most_resident_bytes = peak;
}

void hcen_figures_record_process(hcen_monitor *monitor, bool can_measure) {
  hcen_figures *figures = &monitor->figures;
  uint64_t start = hcen_process_cpu(monitor);
  if (can_measure) hcen_figures_measure(monitor);
  put_off_figures(monitor);
  figures->most_used_bytes =
      hcen_most(figures->most_used_bytes, atomic_load(&monitor->used_bytes));
  figures->most_anonymous_bytes =
      hcen_most(figures->most_anonymous_bytes, hcen_anonymous_bytes());
  uint64_t parts[HCEN_PARTS];
  hcen_own_sizes own = {atomic_load(&monitor->own_bytes),
                        atomic_load(&monitor->own_malloc_bytes)};
  if (!hcen_split_own_memory(&figures->sizes, own, &figures->mappings, parts)) {
    return;
  }
  hcen_series_config config = {.size = sizeof config,
                               .name = "process",
                               .values = hcen_part_columns,
                               .value_count = HCEN_PARTS};
  if (!figures->process) {
    figures->process = hcen_declare_series(monitor->recorder, &config);
  }
  uint64_t most =
      hcen_most(figures->most_resident_bytes, parts[HCEN_PART_RESIDENT]);
  figures->most_resident_bytes = most;
  hcen_figures_note_peak(monitor, most + most / 16);
  hcen_census *frame = hcen_begin(figures->process);
  hcen_add_row(frame, NULL, parts);
  hcen_set_cost(frame, hcen_process_cpu(monitor) - start);
  hcen_end(frame);
}
