/* heapcensus: a stack sampler for any runtime, built on record.h.
 *
 * A timer asks for a sample through `request`. At its next safe point the host
 * hands over its return addresses, innermost first:
 *
 *   size_t capacity, count = 0;
 *   uint64_t *addresses = hcen_sample_begin(sampler, &capacity);
 *   for (frame = top; frame && count < capacity; frame = frame->caller)
 *     addresses[count++] = frame->return_address;
 *   hcen_sample_end(sampler, count);
 *
 * Samples are taken while a span is open: a whole run, or one call of
 * with-stack-sampling. Spans nest. Each has its own interval and histogram,
 * and every sample reaches the recorder's series "stacks" once.
 *
 * The rules of record.h hold here too; a NULL sampler or span makes a call do
 * nothing. A sample that finds no memory is counted under "[overflow]". */
#ifndef HEAPCENSUS_SAMPLER_H
#define HEAPCENSUS_SAMPLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "heapcensus/record.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hcen_sampler hcen_sampler;
typedef struct hcen_span hcen_span;

/* What a return address stands for. It arrives zeroed, and any field may stay
 * so. The sampler copies the strings as soon as `describe` has returned.
 * Addresses that are described alike count as one. */
typedef struct hcen_call_site {
  const char *name;          /* The procedure. */
  const char *environment;   /* What encloses it, outermost first: "f loop". */
  const char *expression;    /* What is being evaluated. */
  const char *subexpression; /* The part of it that is waited for. */
  const char *module;
  const char *file;
  uint64_t line;
  uint64_t column;
  bool hidden; /* The runtime's own glue: leave it out of stacks. */
} hcen_call_site;

typedef struct hcen_sampler_config {
  size_t size;
  /* Gets the domain "return-address", the series "stacks" and the note
   * "sample_period_ns". Close it after the sampler. NULL records nothing. */
  hcen_recorder *recorder;
  /* Asks for a sample, as by setting an atomic flag. Runs on the timer's
   * thread at each tick, even if the last request still waits. It must not
   * block or call the sampler. NULL: the host keeps time itself. */
  void (*request)(void *context);
  /* Called once for each address, inside the hcen_sample_end that first sees
   * it. It must return, and must not call the sampler or move code. */
  void (*describe)(void *context, uint64_t address, hcen_call_site *out);
  void *context; /* For `request` and `describe`. */
  hcen_allocator allocator;
  /* A deeper stack keeps this many innermost frames, under "[truncated]".
   * The default is 1000. */
  size_t depth;
  /* Caps each histogram, in bytes (default 64 MiB). Past the cap, new stacks
   * are counted under "[overflow]". */
  size_t memory_limit;
} hcen_sampler_config;

/* Makes a sampler for one thread of a runtime. Returns NULL on failure, with
 * the cause in `error` unless that is NULL. */
HCEN_API hcen_sampler *hcen_sampler_open(const hcen_sampler_config *config,
                                         hcen_error *error);

/* Ends the spans still open and frees the sampler. `request` is not called
 * after this. Writes. */
HCEN_API void hcen_sampler_close(hcen_sampler *sampler);

/* ---- Spans ---- */

typedef struct hcen_span_config {
  size_t size;
  /* The timer ticks at the shortest interval of the open spans, at least 50
   * microseconds, and each span takes its share. Zero asks for no timer and
   * takes every sample, so that a test can drive the sampler by hand. */
  uint64_t interval_ns;
  /* Count wall time, not the calling thread's CPU time. A span that begins
   * while the timer runs follows the clock already in use. */
  bool wall_clock;
  bool no_histogram; /* Only feed the recorder, as a whole run does. */
} hcen_span_config;

/* Starts sampling. The timer is a thread that blocks all signals and sends
 * none; in a forked child it is silent until a span begins there. Returns NULL
 * on failure, with the cause in `error` unless that is NULL. */
HCEN_API hcen_span *hcen_span_begin(hcen_sampler *sampler,
                                    const hcen_span_config *config,
                                    hcen_error *error);

/* Frees the span; spans may end in any order. Ending the last one stops the
 * timer and flushes the samples. Writes. */
HCEN_API void hcen_span_end(hcen_span *span);

/* How many samples the span has counted. */
HCEN_API uint64_t hcen_span_samples(const hcen_span *span);

enum { HCEN_HIDE_EXPRESSIONS = 1 };

/* The histogram as lines of text: the stacks, rarest first, each from its
 * outermost frame in, with its count. The span owns the text until this is
 * called again. NULL if memory runs out. */
HCEN_API const char *hcen_span_histogram(hcen_span *span, unsigned flags);

/* ---- Taking a sample ---- */

/* Returns room for `*capacity` addresses; filling all of it marks the stack as
 * cut. With no span open it returns NULL and a capacity of zero. Any value may
 * serve as an address. */
HCEN_API uint64_t *hcen_sample_begin(hcen_sampler *sampler, size_t *capacity);

/* Says that the walk has come to the span's own frame after `count` addresses,
 * so that its histogram holds no more of this stack. The walk goes on if there
 * is an outer span. */
HCEN_API void hcen_sample_reach(hcen_span *span, size_t count);

/* Counts the stack, once for each tick that waited for it and at least once.
 * The timer then rests for as long as recent samples took, so the program
 * always gets on. A few times a second this also flushes a frame. Writes. */
HCEN_API void hcen_sample_end(hcen_sampler *sampler, size_t count);

/* Drops the ticks that wait for a sample. Call it after work that is not the
 * program's, such as a heap census, so that no stack is charged for it. */
HCEN_API void hcen_sampler_drop_ticks(hcen_sampler *sampler);

/* For a collector that moves or frees code; call it outside a sample. `update`
 * is given each known address, and either stores where it now is and returns
 * true, or returns false if the code is dead. Counts are kept either way.
 * Never allocates, and is fit for a collector's pause. */
HCEN_API void hcen_sampler_relocate(hcen_sampler *sampler,
                                    bool (*update)(void *context,
                                                   uint64_t *address),
                                    void *context);

#ifdef __cplusplus
}
#endif

#endif
