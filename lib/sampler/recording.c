/* Puts stacks in the recorder, and decides when they make a frame. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/count/random.h"
#include "lib/sampler/family.h"

/* A frame lasts a hundredth of the run so far, within these bounds. A month
 * then has under 2,000, and a killed run loses at most that hundredth. */
enum { FRAMES_PER_RUN = 100, SHORTEST_FRAME_NS = 200000000 };
#define LONGEST_FRAME_NS UINT64_C(3600000000000)

void hcen_family_enter(hcen_sampler *sampler) {
  hcen_family *family = sampler->family;
  hcen_lock(family->config.recorder);
  sampler->numbered = SIZE_MAX;
  pid_t process = getpid();
  if (family->process && family->process != process) {
    /* They are the parent's to record. */
    hcen_stack_series_drop(&family->stacks);
    hcen_stack_series_drop(&family->allocations);
    family->ticker.elapsed_ns = family->ticker.samples = 0;
    family->next_frame_ns = 0;
  }
  family->process = process;
}

void hcen_family_leave(hcen_sampler *sampler) {
  hcen_unlock(sampler->family->config.recorder);
}

uint64_t *hcen_sampler_room(hcen_sampler *sampler, size_t *capacity) {
  *capacity = sampler ? sampler->family->config.depth + 1 : 0;
  return sampler ? sampler->addresses : NULL;
}

void hcen_sampler_label(hcen_sampler *sampler, const char *label) {
  if (!sampler) return;
  hcen_family_enter(sampler);
  sampler->label = label && label[0]
                       ? hcen_sites_add_label(&sampler->family->sites, label)
                       : 0;
  hcen_family_leave(sampler);
}

size_t hcen_number_stack(hcen_sampler *sampler, const uint64_t *addresses,
                         size_t count) {
  if (count == sampler->numbered) return sampler->depth;
  hcen_family *family = sampler->family;
  bool is_cut = count > family->config.depth;
  size_t depth = hcen_sites_translate(&family->sites, addresses,
                                      is_cut ? family->config.depth : count,
                                      sampler->numbers);
  if (is_cut) sampler->numbers[depth++] = HCEN_SITE_TRUNCATED;
  if (depth == 0) sampler->numbers[depth++] = HCEN_SITE_NO_FRAMES;
  sampler->numbered = count;
  return sampler->depth = depth;
}

/* ---- Frames ---- */

static void note_real_period(hcen_family *family) {
  for (hcen_sampler *at = family->members; at; at = at->next_member) {
    hcen_timer_read(&at->timer);
  }
  const hcen_ticker *ticker = &family->ticker;
  if (!ticker->samples || ticker->elapsed_ns < ticker->samples) return;
  char digits[24];
  (void)snprintf(digits, sizeof digits, "%" PRIu64,
                 ticker->elapsed_ns / ticker->samples);
  hcen_note(family->config.recorder, "sample_period_ns", digits);
}

static bool is_ready(const hcen_stack_series *series, bool is_asked) {
  return series->has_samples && (is_asked || hcen_has_room(series->series));
}

static void write_frames(hcen_family *family, bool is_asked) {
  bool stacks = is_ready(&family->stacks, is_asked);
  bool allocations = is_ready(&family->allocations, is_asked);
  if (stacks) {
    note_real_period(family);
    hcen_stack_series_flush(&family->stacks);
  }
  if (allocations) hcen_stack_series_flush(&family->allocations);
  if (stacks || allocations) hcen_flush(family->config.recorder);
}

static void write_frames_if_due(hcen_family *family) {
  uint64_t now = hcen_now(family->config.recorder);
  if (now < family->next_frame_ns) return;
  if (family->next_frame_ns) write_frames(family, false);
  uint64_t length = now / FRAMES_PER_RUN;
  if (length < SHORTEST_FRAME_NS) length = SHORTEST_FRAME_NS;
  if (length > LONGEST_FRAME_NS) length = LONGEST_FRAME_NS;
  family->next_frame_ns = now + length;
}

void hcen_sampler_flush(hcen_sampler *sampler) {
  if (!sampler) return;
  hcen_family_enter(sampler);
  write_frames(sampler->family, true);
  hcen_family_leave(sampler);
}

/* Threads that come and go must not each cost a frame. */
void hcen_family_end_span(hcen_sampler *sampler) {
  hcen_family_enter(sampler);
  const hcen_sampler *other = sampler->family->members;
  while (other && !other->innermost) other = other->next_member;
  if (!other) write_frames(sampler->family, true);
  hcen_family_leave(sampler);
}

/* ---- Stacks ---- */

static void add_labelled(hcen_sampler *sampler, hcen_stack_series *series,
                         size_t depth, uint64_t samples, uint64_t objects) {
  if (sampler->label) sampler->numbers[depth++] = sampler->label;
  hcen_stack_series_add(series, sampler->numbers, depth, samples, objects);
  write_frames_if_due(sampler->family);
}

void hcen_record_ticks(hcen_sampler *sampler, const uint64_t *addresses,
                       size_t count, uint64_t ticks) {
  if (!sampler->family->config.recorder) return;
  add_labelled(sampler, &sampler->family->stacks,
               hcen_number_stack(sampler, addresses, count), ticks, 0);
}

void hcen_sample_add(hcen_sampler *sampler, const uint64_t *addresses,
                     size_t count, uint64_t ticks) {
  if (!sampler || !ticks) return;
  hcen_family_enter(sampler);
  hcen_record_ticks(sampler, addresses, addresses ? count : 0, ticks);
  hcen_family_leave(sampler);
}

void hcen_sample_allocation(hcen_sampler *sampler, const uint64_t *addresses,
                            size_t count, const hcen_allocation *allocation) {
  static const hcen_value_column values[] = {
      {"allocated_bytes", "bytes", HCEN_DELTA},
      {"objects", "count", HCEN_DELTA}};
  if (!sampler || !allocation || !allocation->weight) return;
  hcen_family *family = sampler->family;
  if (!family->config.recorder) return;
  hcen_family_enter(sampler);
  if (!family->allocations.sites) {
    hcen_stack_series_open(&family->allocations, &family->sites, family->domain,
                           "allocations", values, 2);
  }
  size_t depth = hcen_number_stack(sampler, addresses, addresses ? count : 0);
  if (family->config.survivors && allocation->object) {
    hcen_survivors_add(
        family->config.survivors,
        hcen_sites_blame(&family->sites, sampler->numbers, depth), allocation);
  }
  /* Rounded at random, or objects larger than the period would be miscounted.
   */
  uint64_t bytes = allocation->bytes;
  uint64_t objects =
      bytes
          ? (allocation->weight + hcen_random(&family->random) % bytes) / bytes
          : 0;
  add_labelled(sampler, &family->allocations, depth, allocation->weight,
               objects);
  hcen_family_leave(sampler);
}
