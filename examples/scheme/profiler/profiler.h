/* All that the interpreter knows of heapcensus. disabled.c gives the same
 * calls to a build without it. */
#ifndef SCHEME_PROFILER_PROFILER_H
#define SCHEME_PROFILER_PROFILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Begins a recording, if the HEAPCENSUS variable asks for one. */
void profiler_start(const char *job);

/* Closes the recording. It does not look at the heap. */
void profiler_stop(void);

bool profiler_is_recording(void);

/* Takes a sample if the timer has asked for one, and asks for a collection if
 * a census is due. */
void profiler_at_safe_point(void);

/* Takes a census if one is due. */
void profiler_after_collection(void);

/* Takes one now. Nothing may have been allocated since the last collection. */
void profiler_take_census(void);

void profiler_marker(const char *text);

void profiler_take_sample(void);

/* Begins a histogram of the frames deeper than `floor`. With an interval of
 * zero it starts no timer. Histograms nest; the calls below are for the
 * innermost. */
void profiler_begin_sampling(uint64_t interval_ns, size_t floor);
const char *profiler_histogram(bool shows_expressions);
void profiler_end_sampling(void);

#endif
