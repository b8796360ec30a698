/* Opening and closing samplers. */
#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/record/recorder.h"
#include "lib/sampler/family.h"

enum {
  DEFAULT_SAMPLE_DEPTH = 1000,
  DEFAULT_SAMPLER_BYTES = 64 << 20,
  /* Of a recorder's cap, most must be left to the census. */
  RECORDERS_BYTES_PER_SAMPLER_BYTE = 4,
  EXTRA_FRAMES = 2 /* "[truncated]" and a label. */
};

static bool charge_family(hcen_family *family, size_t size) {
  if (!hcen_budget_charge(&family->own_budget, size)) return false;
  if (!family->recorders_budget ||
      hcen_budget_charge(family->recorders_budget, size)) {
    return true;
  }
  hcen_budget_refund(&family->own_budget, size);
  return false;
}

static void refund_family(hcen_family *family, size_t size) {
  hcen_budget_refund(&family->own_budget, size);
  if (family->recorders_budget) {
    hcen_budget_refund(family->recorders_budget, size);
  }
}

/* The tables only grow or are freed. */
static void *resize_capped(void *context, void *block, size_t old_size,
                           size_t new_size) {
  hcen_family *family = context;
  const hcen_allocator *allocator = &family->config.allocator;
  if (!new_size) {
    hcen_release(allocator, block, old_size);
    refund_family(family, old_size);
    return NULL;
  }
  if (!charge_family(family, new_size - old_size)) return NULL;
  void *resized = hcen_resize_block(allocator, block, old_size, new_size);
  if (!resized) refund_family(family, new_size - old_size);
  return resized;
}

static void cap_family(hcen_family *family) {
  hcen_recorder *recorder = family->config.recorder;
  size_t limit = family->config.memory_limit;
  if (recorder && recorder->config.memory_limit) {
    size_t share =
        recorder->config.memory_limit / RECORDERS_BYTES_PER_SAMPLER_BYTE + 1;
    if (!limit || limit > share) limit = share;
    family->recorders_budget = &recorder->naming_budget;
  }
  hcen_budget_init(&family->own_budget, NULL,
                   limit ? limit : DEFAULT_SAMPLER_BYTES);
  family->capped = (hcen_allocator){resize_capped, family};
}

static size_t sampler_bytes(const hcen_family *family) {
  return sizeof(hcen_sampler) + (family->config.depth + EXTRA_FRAMES) *
                                    (sizeof(uint64_t) + sizeof(uint32_t));
}

static hcen_sampler *add_member(hcen_family *family, void *context) {
  hcen_sampler *sampler =
      hcen_allocate(&family->config.allocator, sampler_bytes(family));
  if (!sampler) return NULL;
  sampler->family = family;
  sampler->timer.ticker = &family->ticker;
  sampler->timer.context = context;
  sampler->numbers =
      (uint32_t *)(sampler->addresses + family->config.depth + EXTRA_FRAMES);
  sampler->next_member = family->members;
  family->members = sampler;
  return sampler;
}

static bool declare_stacks(hcen_family *family) {
  static const hcen_value_column samples = {"samples", "count", HCEN_DELTA};
  hcen_lock(family->config.recorder);
  family->domain = family->config.domain
                       ? family->config.domain
                       : hcen_declare_site_domain(&family->sites);
  if (family->domain) {
    hcen_stack_series_open(&family->stacks, &family->sites, family->domain,
                           "stacks", &samples, 1);
  }
  hcen_unlock(family->config.recorder);
  return family->stacks.series != NULL;
}

hcen_sampler *hcen_sampler_open(const hcen_sampler_config *config,
                                hcen_error *error) {
  hcen_sampler_config own;
  if (!hcen_copy_sized(&own, sizeof own, config)) {
    hcen_fail(error, HCEN_ERROR_ARGUMENT,
              "hcen_sampler_open: set the config's size");
    return NULL;
  }
  if (!own.depth) own.depth = DEFAULT_SAMPLE_DEPTH;
  if (own.depth >= HCEN_MAX_PATH_DEPTH) own.depth = HCEN_MAX_PATH_DEPTH - 1;
  hcen_family *family = hcen_allocate(&own.allocator, sizeof *family);
  if (family) family->config = own;
  hcen_sampler *sampler = family ? add_member(family, own.context) : NULL;
  if (!sampler) {
    hcen_release(&own.allocator, family, sizeof *family);
    hcen_fail(error, HCEN_ERROR_MEMORY, "out of memory for the sampler");
    return NULL;
  }
  cap_family(family);
  family->ticker.request = own.request;
  family->sites.config = &family->config;
  family->sites.allocator = &family->capped;
  if (!own.recorder || declare_stacks(family)) return sampler;

  hcen_sampler_close(sampler);
  if (error) *error = *hcen_last_error(own.recorder);
  return NULL;
}

hcen_sampler *hcen_sampler_join(hcen_sampler *first, void *context) {
  if (!first) return NULL;
  hcen_family_enter(first);
  hcen_sampler *sampler = add_member(first->family, context);
  hcen_family_leave(first);
  return sampler;
}

void hcen_sampler_close(hcen_sampler *sampler) {
  if (!sampler) return;
  hcen_family *family = sampler->family;
  while (sampler->innermost) hcen_span_end(sampler->innermost);
  if (family->members == sampler && !sampler->next_member) {
    hcen_sampler_flush(sampler);
  }
  hcen_family_enter(sampler);
  hcen_sampler **link = &family->members;
  while (*link != sampler) link = &(*link)->next_member;
  *link = sampler->next_member;
  hcen_family_leave(sampler);

  hcen_allocator allocator = family->config.allocator;
  hcen_release(&allocator, sampler, sampler_bytes(family));
  if (family->members) return;
  hcen_stack_series_drop(&family->stacks);
  hcen_stack_series_drop(&family->allocations);
  hcen_sites_free(&family->sites);
  hcen_release(&allocator, family, sizeof *family);
}

void hcen_sampler_relocate(hcen_sampler *sampler,
                           bool (*update)(void *context, uint64_t *address),
                           void *context) {
  if (sampler) hcen_sites_relocate(&sampler->family->sites, update, context);
}
