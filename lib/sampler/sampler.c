#include "heapcensus/sampler.h"

#include <stdio.h>
#include <string.h>

#include "lib/sampler/stack_series.h"
#include "lib/sampler/timer.h"

enum {
  DEFAULT_SAMPLE_DEPTH = 1000,
  DEFAULT_HISTOGRAM_BYTES = 64 << 20,
  SHORTEST_INTERVAL_NS = 50000,
  STACK_FRAME_INTERVAL_NS = 200000000
};

/* A year, which keeps sums of times far from overflow. */
#define LONGEST_INTERVAL_NS UINT64_C(31536000000000000)

struct hcen_span {
  hcen_sampler *sampler;
  hcen_span *outer;
  hcen_span_config config;
  hcen_histogram histogram;
  hcen_region text;
  uint64_t samples;
  uint64_t credit_ns; /* Ticks that do not yet add up to its interval. */
  size_t reach;       /* How much of the present sample is its own. */
};

struct hcen_sampler {
  hcen_sampler_config config;
  hcen_sites sites;
  hcen_stack_series series;
  hcen_timer timer;
  hcen_span *innermost;
  uint64_t next_frame_ns;

  /* The present sample. */
  uint64_t weight; /* Zero between samples. */
  size_t numbered; /* How many addresses `numbers` stands for. */
  size_t depth;    /* Of `numbers`. */
  uint32_t *numbers;
  uint64_t addresses[]; /* Both have room for the depth limit and one more. */
};

static void *refuse_sampling(hcen_error *error, hcen_status status,
                             const char *message) {
  if (error) {
    error->status = status;
    (void)snprintf(error->message, sizeof error->message, "%s", message);
  }
  return NULL;
}

/* The caller's version of a struct may be shorter or longer than ours. */
static bool read_config(void *ours, size_t size, const void *theirs) {
  size_t given = theirs ? *(const size_t *)theirs : 0;
  if (given <= sizeof given) return false;
  memcpy(ours, theirs, given < size ? given : size);
  return true;
}

static void *new_zeroed(const hcen_allocator *allocator, size_t size) {
  void *block = hcen_region_extend(&(hcen_region){0}, allocator, size);
  return block ? memset(block, 0, size) : NULL;
}

static void free_block(hcen_allocator allocator, void *block, size_t size) {
  hcen_region_free(&(hcen_region){block, size, size}, &allocator);
}

static size_t sampler_bytes(size_t depth) {
  return sizeof(hcen_sampler) +
         (depth + 1) * (sizeof(uint64_t) + sizeof(uint32_t));
}

hcen_sampler *hcen_sampler_open(const hcen_sampler_config *config,
                                hcen_error *error) {
  hcen_sampler_config own = {0};
  if (!read_config(&own, sizeof own, config))
    return refuse_sampling(error, HCEN_ERROR_ARGUMENT,
                           "hcen_sampler_open: set the config's size");
  if (!own.memory_limit) own.memory_limit = DEFAULT_HISTOGRAM_BYTES;
  if (!own.depth) own.depth = DEFAULT_SAMPLE_DEPTH;
  if (own.depth >= HCEN_MAX_PATH_DEPTH) own.depth = HCEN_MAX_PATH_DEPTH - 1;

  hcen_sampler *sampler = new_zeroed(&own.allocator, sampler_bytes(own.depth));
  if (!sampler)
    return refuse_sampling(error, HCEN_ERROR_MEMORY,
                           "out of memory for the sampler");
  sampler->config = own;
  sampler->sites.config = sampler->timer.config = &sampler->config;
  sampler->numbers = (uint32_t *)(sampler->addresses + own.depth + 1);
  if (hcen_stack_series_open(&sampler->series, &sampler->sites)) return sampler;

  hcen_sampler_close(sampler);
  if (error) *error = *hcen_last_error(own.recorder);
  return NULL;
}

void hcen_sampler_close(hcen_sampler *sampler) {
  if (!sampler) return;
  while (sampler->innermost) hcen_span_end(sampler->innermost);
  hcen_histogram_free(&sampler->series.pending);
  hcen_sites_free(&sampler->sites);
  free_block(sampler->config.allocator, sampler,
             sampler_bytes(sampler->config.depth));
}

void hcen_sampler_relocate(hcen_sampler *sampler,
                           bool (*update)(void *context, uint64_t *address),
                           void *context) {
  if (sampler) hcen_sites_relocate(&sampler->sites, update, context);
}

void hcen_sampler_drop_ticks(hcen_sampler *sampler) {
  if (sampler) hcen_timer_drop_ticks(&sampler->timer);
}

static void flush_samples(hcen_sampler *sampler) {
  if (!sampler->series.has_samples) return;
  hcen_stack_series_flush(&sampler->series,
                          hcen_timer_real_period(&sampler->timer));
}

/* ---- Spans ---- */

static uint64_t shortest_interval(const hcen_span *span) {
  uint64_t shortest = 0;
  for (; span; span = span->outer) {
    uint64_t interval = span->config.interval_ns;
    if (interval && (!shortest || interval < shortest)) shortest = interval;
  }
  return shortest;
}

hcen_span *hcen_span_begin(hcen_sampler *sampler,
                           const hcen_span_config *config, hcen_error *error) {
  hcen_span_config own = {0};
  if (!sampler || !read_config(&own, sizeof own, config))
    return refuse_sampling(
        error, HCEN_ERROR_ARGUMENT,
        "hcen_span_begin: give a sampler, and set the config's size");
  if (own.interval_ns && own.interval_ns < SHORTEST_INTERVAL_NS)
    own.interval_ns = SHORTEST_INTERVAL_NS;
  if (own.interval_ns > LONGEST_INTERVAL_NS)
    own.interval_ns = LONGEST_INTERVAL_NS;

  hcen_span *span = new_zeroed(&sampler->config.allocator, sizeof *span);
  if (!span)
    return refuse_sampling(error, HCEN_ERROR_MEMORY,
                           "out of memory for the sampler");
  *span = (hcen_span){.sampler = sampler,
                      .outer = sampler->innermost,
                      .config = own,
                      .histogram.config = &sampler->config};
  if (own.interval_ns &&
      hcen_timer_run(&sampler->timer, shortest_interval(span),
                     own.wall_clock) != 0) {
    free_block(sampler->config.allocator, span, sizeof *span);
    return refuse_sampling(error, HCEN_ERROR_LIMIT,
                           "cannot start the sampler's timer thread");
  }
  sampler->innermost = span;
  return span;
}

void hcen_span_end(hcen_span *span) {
  if (!span) return;
  hcen_sampler *sampler = span->sampler;
  hcen_span **link = &sampler->innermost;
  while (*link != span) link = &(*link)->outer;
  *link = span->outer;
  hcen_timer_set_period(&sampler->timer, shortest_interval(sampler->innermost));
  if (!sampler->innermost) flush_samples(sampler);

  hcen_histogram_free(&span->histogram);
  hcen_region_free(&span->text, &sampler->config.allocator);
  free_block(sampler->config.allocator, span, sizeof *span);
}

uint64_t hcen_span_samples(const hcen_span *span) {
  return span ? span->samples : 0;
}

const char *hcen_span_histogram(hcen_span *span, unsigned flags) {
  if (!span || !hcen_histogram_print(&span->histogram, &span->sampler->sites,
                                     flags, &span->text))
    return NULL;
  return span->text.start;
}

/* ---- Taking a sample ---- */

uint64_t *hcen_sample_begin(hcen_sampler *sampler, size_t *capacity) {
  *capacity = 0;
  if (!sampler || !sampler->innermost) return NULL;
  sampler->weight = hcen_timer_pause(&sampler->timer);
  sampler->numbered = SIZE_MAX;
  for (hcen_span *span = sampler->innermost; span; span = span->outer)
    span->reach = SIZE_MAX;
  *capacity = sampler->config.depth + 1;
  return sampler->addresses;
}

void hcen_sample_reach(hcen_span *span, size_t count) {
  if (span) span->reach = count;
}

/* Makes `numbers` the stack of the innermost `count` addresses. */
static void number_stack(hcen_sampler *sampler, size_t count) {
  if (count == sampler->numbered) return;
  bool is_cut = count > sampler->config.depth;
  size_t depth = hcen_sites_translate(&sampler->sites, sampler->addresses,
                                      is_cut ? sampler->config.depth : count,
                                      sampler->numbers);
  if (is_cut) sampler->numbers[depth++] = HCEN_SITE_TRUNCATED;
  if (depth == 0) sampler->numbers[depth++] = HCEN_SITE_NO_FRAMES;
  sampler->numbered = count;
  sampler->depth = depth;
}

static uint64_t take_share(hcen_span *span) {
  const hcen_sampler *sampler = span->sampler;
  if (!span->config.interval_ns) return sampler->weight;
  span->credit_ns += sampler->weight * sampler->timer.period_ns;
  uint64_t share = span->credit_ns / span->config.interval_ns;
  span->credit_ns %= span->config.interval_ns;
  return share;
}

static void count_in_span(hcen_span *span, size_t count) {
  hcen_sampler *sampler = span->sampler;
  uint64_t share = take_share(span);
  span->samples += share;
  if (!share || span->config.no_histogram) return;
  number_stack(sampler, span->reach < count ? span->reach : count);
  hcen_histogram_add(&span->histogram, sampler->numbers, sampler->depth, share);
}

static void count_in_file(hcen_sampler *sampler, size_t count) {
  number_stack(sampler, count);
  hcen_stack_series_add(&sampler->series, sampler->numbers, sampler->depth,
                        sampler->weight);
  uint64_t now = sampler->timer.sample_start_ns;
  if (now < sampler->next_frame_ns) return;
  if (sampler->next_frame_ns) flush_samples(sampler);
  sampler->next_frame_ns = now + STACK_FRAME_INTERVAL_NS;
}

void hcen_sample_end(hcen_sampler *sampler, size_t count) {
  if (!sampler || !sampler->weight) return;
  for (hcen_span *span = sampler->innermost; span; span = span->outer)
    count_in_span(span, count);
  if (sampler->config.recorder) count_in_file(sampler, count);
  sampler->weight = 0;
  hcen_timer_resume(&sampler->timer);
}
