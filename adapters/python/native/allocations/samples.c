#include "adapters/python/native/allocations/samples.h"

#include "adapters/python/native/program/names.h"

static origin origin_of_place(samples *taken, place at) {
  return origin_of_file(taken->known, at.code->co_filename);
}

/* Not the code's own address, which another could have after it is freed. All
 * loaded code is one, or a program that compiles much would fill the tables. */
static uint64_t address_of(samples *taken, place at) {
  if (origin_of_place(taken, at) == LOADED) return 1;
  uint64_t function = key_of_pair(hash_of_string(at.code->co_filename),
                                  hash_of_string(at.code->co_qualname));
  return key_of_pair(
      function, (uint64_t)at.code->co_firstlineno << 32 | (uint32_t)at.offset);
}

/* Its text lasts until the next call. */
static hcen_call_site describe_place(samples *taken, place at) {
  static text name, file;
  origin source = origin_of_place(taken, at);
  hcen_call_site site = {.name = "<loaded code>",
                         .origin = name_of_origin(source),
                         .hidden = source == OURS};
  if (source == LOADED) return site;
  text_set(&name, "");
  text_set(&file, "");
  site.name = add_function_name(&name, taken->known, at.code);
  int line = PyCode_Addr2Line(at.code, at.offset);
  bool is_frozen = text_add_string(&file, at.code->co_filename)[0] == '<';
  if (!is_frozen && line > 0) {
    site.file = file.bytes;
    site.line = (uint64_t)line;
  }
  return site;
}

static void describe(void *context, uint64_t address, hcen_call_site *out) {
  samples *taken = context;
  for (size_t i = 0; i < taken->recording->count; i++) {
    place at = taken->recording->places[i];
    if (address_of(taken, at) != address) continue;
    *out = describe_place(taken, at);
    return;
  }
}

static void resize(samples *taken, stack *room, size_t from, size_t to) {
  if (!room->places && !to) return;
  room->places =
      taken->allocator.resize(taken->allocator.context, room->places,
                              from * sizeof(place), to * sizeof(place));
}

bool samples_open(samples *taken, hcen_monitor *monitor, program *known) {
  const hcen_options *options = hcen_monitor_options(monitor);
  *taken = (samples){.recorder = hcen_monitor_recorder(monitor),
                     .allocator = hcen_monitor_allocator(monitor),
                     .known = known,
                     .depth = 1};
  taken->sites.allocator = taken->allocator;
  hcen_lock(taken->recorder);
  if (options->holders) taken->survivors = hcen_survivors_open(taken->recorder);
  if (options->allocations) {
    hcen_sampler_config config = {.size = sizeof config,
                                  .recorder = taken->recorder,
                                  .describe = describe,
                                  .context = taken,
                                  .depth = (size_t)options->depth};
    taken->sampler = hcen_sampler_open(&config, NULL);
    if (taken->sampler) hcen_sampler_room(taken->sampler, &taken->depth);
  }
  hcen_unlock(taken->recorder);
  resize(taken, &taken->now, 0, taken->depth);
  resize(taken, &taken->kept, 0, taken->depth);
  return (taken->survivors || taken->sampler) && taken->now.places &&
         taken->kept.places;
}

void samples_close(samples *taken) {
  hcen_sampler_close(taken->sampler);
  hcen_survivors_close(taken->survivors);
  resize(taken, &taken->now, taken->depth, 0);
  resize(taken, &taken->kept, taken->depth, 0);
  table_clear(&taken->sites);
  *taken = (samples){0};
}

/* The line to blame is the user's innermost, or else a library's. */
static bool is_better_site(samples *taken, place candidate, place best) {
  return origin_of_place(taken, candidate) > origin_of_place(taken, best);
}

void read_stack(samples *taken, stack *out) {
  enum { FARTHEST_SITE = 128 };
  size_t limit = taken->sampler ? taken->depth : FARTHEST_SITE;
  out->count = 0;
  for (python_frame *frame = innermost_frame(current_thread());
       limit-- > 0 && (frame = running_frame_from(frame));
       frame = frame->previous) {
    place at = {code_of_frame(frame), offset_of_frame(frame)};
    if (taken->sampler || out->count == 0) {
      out->places[out->count++] = at;
    } else if (is_better_site(taken, at, out->places[0])) {
      out->places[0] = at;
    }
    if (!taken->sampler && origin_of_place(taken, at) == USER) break;
  }
}

static uint64_t site_of(samples *taken, const stack *where) {
  place best = where->places[0];
  for (size_t i = 1; i < where->count; i++) {
    if (is_better_site(taken, where->places[i], best)) best = where->places[i];
  }
  uint64_t address = address_of(taken, best);
  uint64_t identity = table_get(&taken->sites, address);
  if (identity) return identity;
  hcen_call_site site = describe_place(taken, best);
  hcen_name name = {.size = sizeof name,
                    .name = site.name,
                    .origin = site.origin,
                    .file = site.file,
                    .line = site.line};
  identity = hcen_intern(taken->recorder, &name);
  table_put(&taken->sites, address, identity);
  return identity;
}

void record_sample(samples *taken, const stack *where,
                   const hcen_allocation *allocation) {
  if (where->count == 0) return;
  hcen_lock(taken->recorder);
  if (taken->survivors && allocation->object) {
    hcen_survivors_add(taken->survivors, site_of(taken, where), allocation);
  }
  if (taken->sampler) {
    size_t capacity;
    uint64_t *addresses = hcen_sampler_room(taken->sampler, &capacity);
    for (size_t i = 0; i < where->count; i++) {
      addresses[i] = address_of(taken, where->places[i]);
    }
    taken->recording = where;
    hcen_sample_allocation(taken->sampler, addresses, where->count, allocation);
  }
  hcen_unlock(taken->recorder);
}
