/* Spans, and the samples that their timer asks for. */
#include "lib/base/error.h"
#include "lib/base/memory.h"
#include "lib/sampler/family.h"

enum { SHORTEST_INTERVAL_NS = 50000 };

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

static void *refuse_span(hcen_error *error, hcen_status status,
                         const char *message) {
  hcen_fail(error, status, "%s", message);
  return NULL;
}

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
  if (!sampler || !hcen_copy_sized(&own, sizeof own, config))
    return refuse_span(
        error, HCEN_ERROR_ARGUMENT,
        "hcen_span_begin: give a sampler, and set the config's size");
  if (own.interval_ns && own.interval_ns < SHORTEST_INTERVAL_NS)
    own.interval_ns = SHORTEST_INTERVAL_NS;
  if (own.interval_ns > LONGEST_INTERVAL_NS)
    own.interval_ns = LONGEST_INTERVAL_NS;

  hcen_span *span =
      hcen_allocate(&sampler->family->config.allocator, sizeof *span);
  if (!span)
    return refuse_span(error, HCEN_ERROR_MEMORY,
                       "out of memory for the sampler");
  *span = (hcen_span){.sampler = sampler,
                      .outer = sampler->innermost,
                      .config = own,
                      .histogram.allocator = &sampler->family->capped};
  if (own.interval_ns &&
      hcen_timer_run(&sampler->timer, shortest_interval(span),
                     own.wall_clock) != 0) {
    hcen_release(&sampler->family->config.allocator, span, sizeof *span);
    return refuse_span(error, HCEN_ERROR_LIMIT,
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
  if (!sampler->innermost) hcen_family_end_span(sampler);

  hcen_histogram_free(&span->histogram);
  hcen_region_free(&span->text, &sampler->family->config.allocator);
  hcen_release(&sampler->family->config.allocator, span, sizeof *span);
}

uint64_t hcen_span_samples(const hcen_span *span) {
  return span ? span->samples : 0;
}

const char *hcen_span_histogram(hcen_span *span, unsigned flags) {
  if (!span ||
      !hcen_histogram_print(&span->histogram, &span->sampler->family->sites,
                            flags, &span->text))
    return NULL;
  return span->text.start;
}

/* ---- Taking a sample ---- */

uint64_t *hcen_sample_begin(hcen_sampler *sampler, size_t *capacity) {
  *capacity = 0;
  if (!sampler || !sampler->innermost) return NULL;
  sampler->weight = hcen_timer_pause(&sampler->timer);
  for (hcen_span *span = sampler->innermost; span; span = span->outer)
    span->reach = SIZE_MAX;
  return hcen_sampler_room(sampler, capacity);
}

void hcen_sample_reach(hcen_span *span, size_t count) {
  if (span) span->reach = count;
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
  size_t depth = hcen_number_stack(sampler, sampler->addresses,
                                   span->reach < count ? span->reach : count);
  hcen_histogram_add(&span->histogram, sampler->numbers, depth, share, 0);
}

void hcen_sample_end(hcen_sampler *sampler, size_t count) {
  if (!sampler || !sampler->weight) return;
  hcen_family_enter(sampler);
  for (hcen_span *span = sampler->innermost; span; span = span->outer)
    count_in_span(span, count);
  hcen_record_ticks(sampler, sampler->addresses, count, sampler->weight);
  hcen_family_leave(sampler);
  sampler->weight = 0;
  hcen_timer_resume(&sampler->timer);
}

void hcen_sampler_drop_ticks(hcen_sampler *sampler) {
  if (sampler) hcen_timer_drop_ticks(&sampler->timer);
}
