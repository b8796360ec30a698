#include <heapcensus/sampler.h>
#include <stdatomic.h>
#include <stdio.h>

static void request(void *due) { atomic_store((atomic_bool *)due, true); }

static void describe(void *context, uint64_t address, hcen_call_site *site) {
  (void)context;
  site->name = address == 1 ? "main" : "work";
}

int main(void) {
  atomic_bool due = false;
  hcen_sampler_config config = {.size = sizeof config,
                                .request = request,
                                .describe = describe,
                                .context = &due};
  hcen_sampler *sampler = hcen_sampler_open(&config, NULL);
  hcen_span_config rate = {.size = sizeof rate, .interval_ns = 1000000};
  hcen_span *span = hcen_span_begin(sampler, &rate, NULL);

  while (span && hcen_span_samples(span) < 50) {
    if (!atomic_exchange(&due, false)) continue; /* A safe point. */
    size_t capacity, count = 0;
    uint64_t *addresses = hcen_sample_begin(sampler, &capacity);
    for (uint64_t frame = 2; frame > 0 && count < capacity; frame--)
      addresses[count++] = frame;
    hcen_sample_end(sampler, count);
  }

  const char *histogram = hcen_span_histogram(span, 0);
  if (histogram) fputs(histogram, stdout);
  hcen_sampler_close(sampler);
  return histogram ? 0 : 1;
}
