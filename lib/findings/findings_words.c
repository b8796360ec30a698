/* The verdict in plain words, and what to do for a better one. */
#include <inttypes.h>
#include <string.h>

#include "lib/findings/suspect.h"
#include "lib/profile/naming.h"
#include "lib/text/units.h"

static const char *healthy_heap(hcen_shape_kind kind) {
  switch (kind) {
    case HCEN_SHAPE_LEVEL:
      return "stays level";
    case HCEN_SHAPE_WARM_UP:
      return "warms up and then levels off";
    case HCEN_SHAPE_STEP:
      return "moves in a step, and is level before and after";
    case HCEN_SHAPE_SAWTOOTH:
      return "fills and empties in a sawtooth whose floor does not rise";
    case HCEN_SHAPE_SPIKE:
      return "rises and falls back";
    case HCEN_SHAPE_FALLING:
      return "shrinks";
    case HCEN_SHAPE_LATE_RISE:
      return "rises at the end, but has not kept growing through the run";
    case HCEN_SHAPE_WANDERING:
      return "goes up and down, and its floor does not keep rising";
    default:
      return "grows, but by too little to call a leak";
  }
}

static void append_summary(hcen_buffer *out, const hcen_findings *findings,
                           const hcen_growth *growth) {
  if (findings->verdict == HCEN_VERDICT_TOO_FEW_FRAMES) {
    hcen_buffer_printf(out,
                       "Too few frames to judge: the heap was counted %" PRIu64
                       " time%s, and it takes at least %d.",
                       findings->frames, hcen_plural(findings->frames),
                       HCEN_SHAPE_MIN_SAMPLES);
    return;
  }
  if (findings->verdict == HCEN_VERDICT_LEAK) {
    hcen_buffer_printf(out, "Leak: %zu suspect%s.", findings->suspect_count,
                       hcen_plural(findings->suspect_count));
  } else {
    hcen_buffer_printf(out, "No leak: the heap %s.",
                       healthy_heap(findings->heap_shape.kind));
  }
  hcen_statistics heap =
      hcen_timeline_statistics(growth->heap.timeline, HCEN_ALL_BANDS);
  hcen_buffer_printf(out, " In %" PRIu64 " frames, the peak was %s at %s.",
                     findings->frames, hcen_format_bytes(heap.peak).text,
                     hcen_format_time(heap.peak_time_ns).text);
}

static bool has_long_gap(const hcen_history *history) {
  const hcen_sample *samples = history->samples;
  double span = samples[history->count - 1].seconds - samples[0].seconds;
  for (size_t i = 1; i < history->count; i++) {
    if (samples[i].seconds - samples[i - 1].seconds > span / 3) return true;
  }
  return false;
}

static bool is_by_address(const hcen_series_info *heap) {
  return heap->keys && heap->keys[0].domain && heap->keys[0].domain->addresses;
}

static const char *how_to_get_frames(const hcen_series_info *heap) {
  /* Only our own adapters count objects. */
  if (!heap || hcen_find_value(heap, "objects") == heap->value_count) {
    return "Record the heap, for longer or more often. With GHC's own "
           "profiler, pass +RTS -hi -i0.02 -l; it takes no samples while a "
           "program sleeps, but `heapcensus run` does.";
  }
  if (is_by_address(heap)) {
    return "Run for longer, or count more often: HEAPCENSUS=interval=20ms. In "
           "Haskell, a loop that does not allocate is never counted unless it "
           "is compiled with -fno-omit-yields.";
  }
  return "Run for longer, or count more often: HEAPCENSUS=interval=20ms.";
}

static const char *advice_for(const hcen_findings *findings,
                              const hcen_growth *growth) {
  if (findings->verdict == HCEN_VERDICT_TOO_FEW_FRAMES) {
    return how_to_get_frames(growth->heap.series);
  }
  if (has_long_gap(&growth->total)) {
    return "This verdict is unsure: over a third of the run has no frame. "
           "Count more often, as with HEAPCENSUS=interval=50ms.";
  }
  if (findings->verdict == HCEN_VERDICT_NO_LEAK) {
    return findings->heap_shape.kind == HCEN_SHAPE_LATE_RISE
               ? "Run for longer to see whether the last rise goes on."
               : NULL;
  }
  if (strncmp(findings->suspects[0].subject.name, "0x", 2) == 0) {
    return "An address is all that the profile has for it. Read the run's "
           ".eventlog, built with -finfo-table-map, or pass --exe PROGRAM.";
  }
  if (!growth->holders.timeline) {
    return "To learn who holds it in Haskell or Lua, record with `heapcensus "
           "run`, or with holders=on in HEAPCENSUS.";
  }
  if (findings->suspects[0].subject.site_count == 0 &&
      is_by_address(growth->heap.series)) {
    return "The profile has no source lines for it. In Haskell, build with "
           "`heapcensus ghc` or -finfo-table-map, on GHC 9.2 or later.";
  }
  return NULL;
}

bool hcen_word_findings(hcen_findings *findings, const hcen_growth *growth) {
  hcen_buffer summary = {0};
  append_summary(&summary, findings, growth);
  findings->summary = hcen_take_text(&summary);
  const char *advice = advice_for(findings, growth);
  findings->advice = advice ? strdup(advice) : NULL;
  return findings->summary != NULL;
}
