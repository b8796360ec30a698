#include "lib/sampler/stack_series.h"

#include <string.h>

/* Stacks stay between frames, with their paths, until they fill this much. */
enum { KEPT_STACK_BYTES = 4 << 20 };
enum { PATH_CHUNK = 16, REMEMBERED_CHUNKS = 128 };

/* Successive stacks mostly share their outer frames, and comparing those is far
 * cheaper than looking each one up. */
typedef struct previous_stack {
  const uint32_t *end; /* Just past its outermost frame. */
  size_t chunks;
  hcen_path paths[REMEMBERED_CHUNKS]; /* From there through each chunk. */
} previous_stack;

static hcen_lookup describe_site(void *sites, uint64_t number,
                                 hcen_provenance *out) {
  hcen_call_site site = hcen_sites_get(sites, (uint32_t)number);
  hcen_provenance_set(out, "name", site.name);
  hcen_provenance_set(out, "environment", site.environment);
  hcen_provenance_set(out, "expression", site.expression);
  hcen_provenance_set(out, "subexpression", site.subexpression);
  hcen_provenance_set(out, "module", site.module);
  hcen_provenance_set(out, "file", site.file);
  hcen_provenance_set(out, "role", site.role);
  hcen_provenance_set(out, "origin", site.origin);
  hcen_provenance_set(out, "source_hash", site.source_hash);
  if (site.line) hcen_provenance_set_number(out, "line", site.line);
  if (site.column) hcen_provenance_set_number(out, "column", site.column);
  return HCEN_FOUND;
}

hcen_domain *hcen_declare_site_domain(hcen_sites *sites) {
  hcen_domain_config domain = {.size = sizeof domain,
                               .name = "return-address",
                               .describe = describe_site,
                               .context = sites};
  return hcen_declare_domain(sites->config->recorder, &domain);
}

void hcen_stack_series_open(hcen_stack_series *out, hcen_sites *sites,
                            hcen_domain *domain, const char *name,
                            const hcen_value_column *values,
                            size_t value_count) {
  hcen_series_config series = {.size = sizeof series,
                               .name = name,
                               .keys = &(hcen_key_column){"stack", NULL},
                               .key_count = 1,
                               .values = values,
                               .value_count = value_count};
  *out = (hcen_stack_series){
      .sites = sites,
      .domain = domain,
      .series = hcen_declare_series(sites->config->recorder, &series),
      .pending.allocator = sites->allocator};
}

void hcen_stack_series_add(hcen_stack_series *series, const uint32_t *numbers,
                           size_t depth, uint64_t samples, uint64_t objects) {
  if (!series->series) return;
  hcen_histogram_add(&series->pending, numbers, depth, samples, objects);
  series->has_samples = true;
}

void hcen_stack_series_drop(hcen_stack_series *series) {
  hcen_histogram_free(&series->pending);
  series->has_samples = false;
}

static size_t shared_chunks(const previous_stack *previous, const uint32_t *end,
                            size_t depth) {
  size_t shared = 0;
  for (; shared < previous->chunks && shared < depth / PATH_CHUNK; shared++) {
    size_t back = (shared + 1) * PATH_CHUNK;
    if (memcmp(previous->end - back, end - back, PATH_CHUNK * sizeof *end) != 0)
      break;
  }
  return shared;
}

static hcen_path path_of_stack(hcen_stack_series *series,
                               previous_stack *previous,
                               const uint32_t *numbers, size_t depth) {
  size_t shared = shared_chunks(previous, numbers + depth, depth);
  hcen_path path = shared ? previous->paths[shared - 1] : (hcen_path){0};
  previous->end = numbers + depth;
  previous->chunks = shared;
  depth -= shared * PATH_CHUNK;
  while (depth > 0) {
    uint64_t chunk[PATH_CHUNK];
    size_t count = 0;
    while (depth > 0 && count < PATH_CHUNK)
      chunk[count++] = hcen_sites_identity(series->sites, numbers[--depth]);
    path = hcen_path_extend(series->domain, path, chunk, count);
    if (count == PATH_CHUNK && previous->chunks < REMEMBERED_CHUNKS)
      previous->paths[previous->chunks++] = path;
  }
  return path;
}

static void move_pending_samples(hcen_stack_series *series,
                                 hcen_census *frame) {
  hcen_histogram *pending = &series->pending;
  previous_stack previous = {0};
  for (size_t i = 0; i < hcen_histogram_count(pending); i++) {
    hcen_counted_stack *stack = (hcen_counted_stack *)pending->stacks.start + i;
    if (!stack->samples) continue;
    if (!stack->path.key)
      stack->path =
          path_of_stack(series, &previous,
                        hcen_histogram_numbers(pending, stack), stack->depth);
    hcen_add_row(frame, &stack->path.key,
                 (uint64_t[]){stack->samples, stack->objects});
    stack->samples = stack->objects = 0;
  }
  if (pending->overflow) {
    hcen_path path = path_of_stack(series, &(previous_stack){0},
                                   &(uint32_t){HCEN_SITE_OVERFLOW}, 1);
    hcen_add_row(frame, &path.key,
                 (uint64_t[]){pending->overflow, pending->overflow_objects});
    hcen_set_flags(frame, HCEN_FRAME_OVERFLOWED);
  }
  if (pending->overflow || hcen_histogram_bytes(pending) > KEPT_STACK_BYTES)
    hcen_histogram_free(pending);
}

void hcen_stack_series_flush(hcen_stack_series *series) {
  if (!series->has_samples) return;
  series->has_samples = false;
  hcen_census *frame = hcen_begin(series->series);
  move_pending_samples(series, frame);
  hcen_end(frame);
}
