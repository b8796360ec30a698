#include "adapters/ghc/sampling/samples.h"

#include <inttypes.h>
#include <stdio.h>

#include "adapters/ghc/sampling/allocations.h"
#include "adapters/ghc/sampling/ticks.h"

static struct {
  hcen_monitor *monitor;
  hcen_recorder *recorder;
  hcen_sampler *sampler; /* NULL unless we sample. */
} samples;

/* stack.c knows how one processor's Haskell code uses its registers. */
bool hcen_ghc_can_sample(void) {
#if defined(__x86_64__)
  return hcen_ghc_is_wrapped() && hcen_ghc_find_code();
#else
  return false;
#endif
}

bool hcen_ghc_is_sampling(void) { return samples.sampler; }

/* Gives the sampler's room for a stack, with the recorder locked. */
static bool begin_sample(hcen_ghc_stack *stack) {
  hcen_lock(samples.recorder);
  if (!hcen_monitor_is_recording(samples.monitor)) {
    hcen_unlock(samples.recorder);
    return false;
  }
  *stack = (hcen_ghc_stack){0};
  stack->addresses = hcen_sampler_room(samples.sampler, &stack->capacity);
  return true;
}

static void set_label(hcen_ghc_label_text label) {
  label = hcen_ghc_shown_label(label);
  hcen_sampler_label(samples.sampler, label.text[0] ? label.text : NULL);
}

void hcen_ghc_record_allocation(const StgTSO *thread,
                                const hcen_ghc_context *context,
                                uint64_t weight) {
  hcen_ghc_stack stack;
  if (!begin_sample(&stack)) return;
  if (context) {
    hcen_ghc_read_running(&stack, context);
  } else if (thread) {
    hcen_ghc_read_stopped(&stack, thread);
  } else {
    hcen_ghc_push(&stack, HCEN_GHC_IN_SCHEDULER);
  }
  set_label(hcen_ghc_label_of(thread));
  hcen_sample_allocation(samples.sampler, stack.addresses, stack.count,
                         &(hcen_allocation){.weight = weight});
  hcen_unlock(samples.recorder);
}

void hcen_ghc_record_foreign_call(const StgTSO *thread, uint64_t ticks) {
  hcen_ghc_stack stack;
  if (!begin_sample(&stack)) return;
  hcen_ghc_push(&stack, HCEN_GHC_IN_FOREIGN_CALL);
  if (thread) hcen_ghc_read_stopped(&stack, thread);
  set_label(hcen_ghc_label_of(thread));
  hcen_sample_add(samples.sampler, stack.addresses, stack.count, ticks);
  hcen_unlock(samples.recorder);
}

static void record_tick(const hcen_ghc_tick *tick) {
  set_label(tick->label);
  hcen_sample_add(samples.sampler, tick->addresses, tick->count, tick->weight);
}

void hcen_ghc_record_ticks(void) {
  hcen_ghc_stack unused;
  if (!hcen_ghc_has_ticks() || !begin_sample(&unused)) return;
  hcen_ghc_take_ticks(record_tick);
  hcen_unlock(samples.recorder);
}

static bool start_time(uint64_t period_ns) {
  hcen_ghc_stack room;
  if (!begin_sample(&room)) return false;
  char period[24];
  snprintf(period, sizeof period, "%" PRIu64, period_ns);
  hcen_note(samples.recorder, "sample_period_ns", period);
  hcen_unlock(samples.recorder);
  return hcen_ghc_start_ticks(samples.monitor, period_ns, room.capacity);
}

void hcen_ghc_start_samples(hcen_monitor *monitor) {
  const hcen_options *options = hcen_monitor_options(monitor);
  samples.monitor = monitor;
  samples.recorder = hcen_monitor_recorder(monitor);
  samples.sampler = hcen_monitor_sampler(monitor);
  if (samples.sampler || options->holders || options->signal) {
    hcen_ghc_keep_labels(monitor);
  }
  if (!samples.sampler) return;
  if (options->allocations) hcen_ghc_start_allocations();
  if (options->sample_ns && !start_time(options->sample_ns)) {
    hcen_monitor_missed(
        monitor, "stacks.memory",
        "There was no memory to sample stacks with. Raise memory=.");
  }
}

void hcen_ghc_finish_samples(void) {
  uint64_t in_endless_calls = hcen_ghc_stop_ticks();
  if (in_endless_calls) hcen_ghc_record_foreign_call(NULL, in_endless_calls);
  hcen_ghc_record_ticks();
}
