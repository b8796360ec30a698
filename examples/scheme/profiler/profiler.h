/* All that the interpreter knows of heapcensus. disabled.c gives the same
 * calls to a build without it. */
#ifndef SCHEME_PROFILER_PROFILER_H
#define SCHEME_PROFILER_PROFILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Begins a recording, if the HEAPCENSUS variable asks for one. */
void profiler_start(const char *script);

/* At a safe point: takes the last census and closes the recording. */
void profiler_stop(void);

/* Closes the recording without looking at the heap. */
void profiler_abandon(void);

/* Takes a sample if the timer has asked for one, and does what else is due. */
void profiler_at_safe_point(void);

/* Go around a wait for input. A census moves nothing, so another thread may
 * take one in between. */
void profiler_begin_wait(void);
void profiler_end_wait(void);

/* Takes a census if one is due. */
void profiler_after_collection(void);

/* Takes one now. Nothing may have been allocated since the last collection. */
void profiler_take_census(void);

/* Is given the allocation that ends the heap's `unwatched_bytes`, and returns
 * how many more may pass: none, if the heap is under stress. */
int64_t profiler_watch_allocation(size_t bytes);

void profiler_marker(const char *text);

void profiler_take_sample(void);

/* Begins a histogram of the frames deeper than `floor`. With an interval of
 * zero it starts no timer. Histograms nest; the calls below are for the
 * innermost. */
void profiler_begin_sampling(uint64_t interval_ns, size_t floor);
const char *profiler_histogram(bool shows_expressions);
void profiler_end_sampling(void);

#endif
