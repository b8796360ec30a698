#include "lib/monitor/frames.h"

#include "lib/base/memory.h"
#include "lib/record/census.h"
#include "lib/record/declarations.h"
#include "lib/record/trace_series.h"

enum { MOST_FRAMES = 4 + HCEN_MOST_OWN_FRAMES };

static hcen_series *declare_by_path(const hcen_monitor *monitor,
                                    const char *name, const char *path) {
  hcen_key_column keys[] = {{"object", monitor->domain}, {path, NULL}};
  hcen_series_config config = {.size = sizeof config,
                               .name = name,
                               .keys = keys,
                               .key_count = path ? 2 : 1};
  return hcen_find_or_declare_series(monitor->recorder, &config);
}

static hcen_series *declare_waste(const hcen_monitor *monitor) {
  const hcen_key_column keys[] = {{"what", monitor->domain}, {"chain", NULL}};
  const hcen_value_column values[] = {{"bytes", "bytes", HCEN_LEVEL},
                                      {"used_bytes", "bytes", HCEN_LEVEL}};
  hcen_series_config config = {.size = sizeof config,
                               .name = "waste",
                               .keys = keys,
                               .key_count = HCEN_COUNT_OF(keys),
                               .values = values,
                               .value_count = HCEN_COUNT_OF(values)};
  return hcen_declare_series(monitor->recorder, &config);
}

bool hcen_frames_declare(hcen_monitor *monitor, const hcen_host *host) {
  hcen_recorder *recorder = monitor->recorder;
  hcen_domain_config domain;
  hcen_copy_sized(&domain, sizeof domain, host->domain);
  domain.size = sizeof domain;
  if (!domain.name) domain.name = "object";
  if (!domain.describe) {
    domain.describe = host->describe;
    domain.context = host->context;
  }
  monitor->domain = hcen_declare_domain(recorder, &domain);
  if (!monitor->domain) return false;
  recorder->heap_domain = monitor->domain;
  if (!host->count) return true;
  monitor->heap = declare_by_path(monitor, "heap", host->heap_path);
  recorder->heap_series = monitor->heap;
  if (!hcen_host_has(monitor, HCEN_CAN_TRACE) ||
      !(monitor->options.holders || monitor->options.signal)) {
    return monitor->heap != NULL;
  }
  monitor->holders = declare_by_path(monitor, "holders", "chain");
  monitor->origins = hcen_origins_series(monitor->domain);
  monitor->waste = declare_waste(monitor);
  return monitor->heap && monitor->holders && monitor->origins &&
         monitor->waste;
}

static hcen_census *begin_at(hcen_series *series, uint64_t time_ns) {
  hcen_census *census = hcen_begin(series);
  hcen_set_time(census, time_ns);
  hcen_set_cost(census, 0);
  return census;
}

hcen_census *hcen_frames_begin(const hcen_frames *frames, hcen_series *series) {
  hcen_counting *counting = frames ? &frames->monitor->counting : NULL;
  if (!counting || !counting->is_open ||
      counting->own_count == HCEN_MOST_OWN_FRAMES) {
    return NULL;
  }
  return counting->own[counting->own_count++] =
             begin_at(series, frames->time_ns);
}

/* Any of them may be NULL. */
static size_t take_open_frames(hcen_counting *counting,
                               hcen_census *all[MOST_FRAMES]) {
  if (!counting->is_open) return 0;
  counting->is_open = false;
  size_t count = 0;
  all[count++] = counting->frames.heap;
  all[count++] = counting->frames.holders;
  all[count++] = counting->frames.origins;
  all[count++] = counting->frames.waste;
  for (size_t i = 0; i < counting->own_count; i++) {
    all[count++] = counting->own[i];
  }
  return count;
}

void hcen_frames_drop(hcen_monitor *monitor) {
  hcen_census *all[MOST_FRAMES];
  for (size_t i = take_open_frames(&monitor->counting, all); i-- > 0;) {
    hcen_cancel(all[i]);
  }
}

void hcen_frames_count(hcen_monitor *monitor, const hcen_plan *plan,
                       bool collected, uint64_t time_ns) {
  hcen_counting *counting = &monitor->counting;
  *counting =
      (hcen_counting){.plan = *plan,
                      .is_open = true,
                      .frames = {.monitor = monitor,
                                 .domain = monitor->domain,
                                 .time_ns = time_ns,
                                 .cause = plan->cause,
                                 .collected = collected,
                                 .in_snapshot = monitor->arena != NULL,
                                 .heap = begin_at(monitor->heap, time_ns)}};
  hcen_frames *frames = &counting->frames;
  if (plan->traces) {
    frames->holders = begin_at(monitor->holders, time_ns);
    frames->origins = begin_at(monitor->origins, time_ns);
    frames->waste = begin_at(monitor->waste, time_ns);
  }
  uint64_t start = hcen_now(monitor->recorder);
  if (monitor->recorder->stopped ||
      !monitor->host.count(monitor->host.context, frames)) {
    hcen_frames_drop(monitor);
  } else if (counting->is_open && frames->heap->facts.cost_ns == 0) {
    hcen_set_cost(frames->heap, hcen_now(monitor->recorder) - start);
  }
}

static bool is_left_empty(const hcen_census *census) {
  for (const hcen_census *part = census; part; part = part->next_split) {
    if (part->table.count || part->table.overflow.objects || part->rows.count ||
        part->misuse || part->companion) {
      return false;
    }
    for (size_t i = 0; i < HCEN_MAX_VALUE_COLUMNS; i++) {
      if (part->unkeyed[i]) return false;
    }
  }
  return true;
}

bool hcen_frames_end(hcen_monitor *monitor, uint64_t *live_bytes) {
  hcen_census *all[MOST_FRAMES];
  size_t count = take_open_frames(&monitor->counting, all);
  if (count == 0) return false;
  const hcen_frame_facts *facts = &all[0]->facts;
  *live_bytes = facts->has_live_bytes ? facts->live_bytes : hcen_total(all[0]);
  bool recorded = hcen_end(all[0]) == HCEN_OK;
  hcen_end(all[1]);
  for (size_t i = 2; i < count; i++) {
    if (is_left_empty(all[i])) {
      hcen_cancel(all[i]);
    } else {
      hcen_end(all[i]);
    }
  }
  return recorded;
}
