/* The verdict in plain words, how sure it is, and what would give a better. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/findings/advice.h"
#include "lib/findings/holder_names.h"
#include "lib/findings/inquiry.h"
#include "lib/text/units.h"

/* The collector's reserve gets advice from this size, and half the process. */
enum { LEAST_RESERVE = 32 << 20 };

static void say(hcen_buffer *out, const char *sentences) {
  if (sentences)
    hcen_buffer_printf(out, "%s%s", out->length ? " " : "", sentences);
}

static const char *what_would_tell(hcen_doubt doubt) {
  static const char *const words[] = {
      [HCEN_DOUBT_NOISE] =
          "rises by little more than it wavers. A longer run would tell.",
      [HCEN_DOUBT_FEW] =
          "was seen to rise in only a few frames. A longer run would tell.",
      [HCEN_DOUBT_SLOWING] =
          "still rises, but ever more slowly, as a cache does while it fills. "
          "A longer run would tell.",
      [HCEN_DOUBT_RECENT] =
          "began to rise only lately. A longer run would tell, or --from, to "
          "judge that part alone.",
      [HCEN_DOUBT_FREED] =
          "was being freed at the end, so it may be a result that was being "
          "built. A "
          "longer run would tell.",
      [HCEN_DOUBT_RESTED] =
          "grew only while the program was busy, early in the run. A longer "
          "spell of load would tell.",
      [HCEN_DOUBT_DRAINING] =
          "was still shrinking when the spell without load ended. A longer "
          "spell would tell.",
      [HCEN_DOUBT_SCATTERED] =
          "grows, though under no one holder. A longer run would tell.",
      [HCEN_DOUBT_TRADED] =
          "grows while something else shrinks, and may only take its place. A "
          "run that outlasts the shrinking would tell."};
  return words[doubt];
}

static void say_doubt(hcen_buffer *out, const char *name, hcen_doubt doubt) {
  say(out, "Not sure:");
  hcen_buffer_printf(out, " `%s` %s", name, what_would_tell(doubt));
}

static bool spoils_the_verdict(const char *note) {
  static const char *const prefixes[] = {"missed.heap.", "missed.holders.",
                                         "missed.process."};
  for (size_t i = 0; i < HCEN_COUNT_OF(prefixes); i++) {
    if (strncmp(note, prefixes[i], strlen(prefixes[i])) == 0) return true;
  }
  return false;
}

static void say_what_was_missed(hcen_buffer *out,
                                const hcen_evidence *evidence) {
  size_t count;
  const hcen_field *notes = hcen_profile_notes(evidence->profile, &count);
  for (size_t i = 0; i < count; i++) {
    if (!spoils_the_verdict(notes[i].key)) continue;
    const char *text = notes[i].value;
    say(out, "Not all was recorded:");
    hcen_buffer_printf(out, " %s%s", text,
                       *text && text[strlen(text) - 1] == '.' ? "" : ".");
  }
  const hcen_selection *window = &evidence->window;
  uint64_t last_ns = 0;
  for (size_t i = 0; i < HCEN_SOURCE_COUNT; i++) {
    if (evidence->outlines[i].last_ns > last_ns)
      last_ns = evidence->outlines[i].last_ns;
  }
  if (hcen_profile_stops_early(evidence->profile) && !window->to_last &&
      !(window->has_end && (evidence->goes_on || window->to_ns <= last_ns))) {
    say(out,
        "The profile stops before the run did. To judge it as far as it goes, "
        "add --to last.");
  }
}

/* A gap matters only if the heap rose in it. */
static bool has_long_gap(const hcen_judge *judge) {
  const hcen_history *heap = &judge->heap;
  for (size_t i = 1; i < heap->count; i++) {
    const hcen_sample *at = &heap->samples[i];
    if (at[-1].seconds < judge->rest_seconds &&
        at->bytes - at[-1].bytes > hcen_least_rise(judge) &&
        at->seconds - at[-1].seconds > hcen_history_span(heap) / 2) {
      return true;
    }
  }
  return false;
}

/* Whether the run went on after its last census, and the resident size there
 * does not bear the verdict out. */
static bool ends_uncounted(const hcen_inquiry *inquiry) {
  const hcen_judge *judge = &inquiry->search.judge;
  hcen_history resident;
  hcen_track_history(&inquiry->evidence.parts, HCEN_RESIDENT_TRACK, &resident);
  hcen_sample end = hcen_history_last(&resident);
  double counted = hcen_history_last(&judge->heap).seconds;
  bool rose = end.bytes > 1.1 * hcen_history_value(&resident, counted);
  return counted < judge->rest_seconds &&
         end.seconds - counted > hcen_history_span(&judge->heap) / 4 &&
         rose != (inquiry->findings->suspect_count > 0);
}

static bool is_imported(const hcen_evidence *evidence) {
  return strcmp(hcen_profile_format(evidence->profile), "census") != 0;
}

static void say_doubts(hcen_buffer *out, const hcen_inquiry *inquiry) {
  const hcen_findings *findings = inquiry->findings;
  const hcen_evidence *evidence = &inquiry->evidence;
  if (findings->verdict == HCEN_VERDICT_TOO_FEW_FRAMES) {
    say(out,
        hcen_advice_on(evidence->profile,
                       is_imported(evidence) ? "imported-frames" : "frames"));
    return;
  }
  if (findings->frames >= HCEN_SHAPE_MIN_SAMPLES &&
      has_long_gap(&inquiry->search.judge)) {
    say(out,
        "This verdict is unsure: over half of the run has no frame. Count "
        "more often, as with HEAPCENSUS=interval=50ms.");
  }
  if (findings->frames >= HCEN_SHAPE_MIN_SAMPLES && ends_uncounted(inquiry)) {
    say(out,
        "Not sure: the heap was not counted in the last fifth of the run. "
        "Count more often, as with HEAPCENSUS=interval=50ms.");
  }
  if (findings->suspect_count) {
    for (size_t i = 0; i < findings->suspect_count; i++) {
      if (!findings->suspects[i].shape.doubt) return;
    }
    say_doubt(out, findings->suspects[0].subject.name,
              findings->suspects[0].shape.doubt);
    return;
  }
  if (inquiry->doubted_name)
    say_doubt(out, inquiry->doubted_name, inquiry->doubted.doubt);
  bool is_traced =
      hcen_tree_samples(&evidence->holders) >= HCEN_SHAPE_MIN_SAMPLES;
  if (!inquiry->doubted_name && !is_traced && !findings->ignored_count &&
      hcen_is_leak(&inquiry->search.judge, &findings->heap_shape)) {
    say(out,
        "Not sure: the whole grows, though each of its parts has stopped. A "
        "longer run, with holders, would tell.");
  }
  if (!findings->frames) {
    say(out,
        "Only the resident size was recorded, which can hide a leak for long. "
        "The program needs an adapter to have its heap counted.");
  }
  if (evidence->heap.outline->flags & HCEN_FRAME_INCOMPLETE) {
    say(out,
        "Some frames did not reach all of the heap: raise memory= in "
        "HEAPCENSUS.");
  }
  if (hcen_profile_note(evidence->profile, "filter")) {
    say(out,
        "The profile has only the part of the heap that a filter chose: record "
        "it with none.");
  }
}

/* The topic on what the first suspect lacks, or NULL. */
static const char *lacking(const hcen_inquiry *inquiry) {
  const hcen_evidence *evidence = &inquiry->evidence;
  const hcen_suspect *suspect = &inquiry->findings->suspects[0];
  const hcen_subject *subject = &suspect->subject;
  if (suspect->memory == HCEN_MEMORY_NATIVE) return NULL;
  if (evidence->heap.outline == &evidence->outlines[HCEN_OF_LIVE])
    return "census";
  if (strncmp(subject->name, "0x", 2) == 0) return "addresses";
  if (!evidence->holders.outline->frames) {
    return is_imported(evidence) ? "imported-holders" : "holders";
  }
  if (hcen_guilty_site(subject) || inquiry->first_pattern == HCEN_UNATTRIBUTED)
    return NULL;
  return evidence->meanings.has_lines ? "library-lines" : "lines";
}

static void say_hints(hcen_buffer *out, const hcen_inquiry *inquiry) {
  const hcen_findings *findings = inquiry->findings;
  const hcen_evidence *evidence = &inquiry->evidence;
  const char *topic = findings->suspect_count ? lacking(inquiry) : NULL;
  if (topic) say(out, hcen_advice_on(evidence->profile, topic));
  bool may_expire = inquiry->first_pattern == HCEN_PLAIN_GROWTH ||
                    inquiry->first_pattern == HCEN_PILED_THREADS;
  if (findings->suspect_count && may_expire &&
      isinf(inquiry->search.judge.rest_seconds)) {
    say(out,
        "If it only waits for timeouts, a spell without load would tell: end "
        "the run with one that outlasts them.");
  }
  if (findings->ignored_count && evidence->holders.outline->frames &&
      !evidence->outlines[HCEN_OF_SHARED].frames) {
    say(out, "This profile does not say whether others hold what was ignored.");
  }
  if (inquiry->sources.changed) {
    say(out, inquiry->sources.changed);
    hcen_buffer_append_text(
        out,
        " has changed since the program was built or run, so it is not quoted. "
        "Give the old version with --source.");
  }
  const hcen_resident_frame *peak = &findings->resident.peak;
  uint64_t reserve = hcen_sum(peak->parts[HCEN_PART_COLLECTOR_FREE],
                              peak->parts[HCEN_PART_GARBAGE]);
  bool is_waste = findings->waste_bytes > reserve / 2;
  if (!findings->suspect_count && !is_waste && reserve >= LEAST_RESERVE &&
      reserve > peak->bytes / 2) {
    say(out, hcen_advice_on(evidence->profile, "reserve"));
  }
}

static const char *healthy_course(hcen_shape_kind kind) {
  static const char *const words[] = {
      [HCEN_SHAPE_UNKNOWN] = "",
      [HCEN_SHAPE_LEVEL] = "stays level",
      [HCEN_SHAPE_WARM_UP] = "warms up and then levels off",
      [HCEN_SHAPE_STEP] = "moves in steps, and is level between them",
      [HCEN_SHAPE_SAWTOOTH] =
          "fills and empties in a sawtooth whose floor does not rise",
      [HCEN_SHAPE_WANDERING] =
          "goes up and down, and its floor does not keep rising",
      [HCEN_SHAPE_SPIKE] = "rises and falls back",
      [HCEN_SHAPE_FALLING] = "shrinks",
      [HCEN_SHAPE_LATE_RISE] =
          "rises at the end, but has not kept growing through the run"};
  return hcen_shape_leaks(kind)
             ? "grows, but no part of it keeps growing by enough to count"
             : words[kind];
}

static void append_headline(hcen_buffer *out, const hcen_findings *findings) {
  const hcen_suspect *suspect = &findings->suspects[0];
  const hcen_subject *subject = &suspect->subject;
  hcen_buffer_printf(out, "%s: `%s`",
                     findings->certain ? "Leak" : "Probable leak",
                     subject->name);
  if (subject->aside) hcen_buffer_printf(out, " (%s)", subject->aside);
  hcen_buffer_printf(
      out, " grows by %s a second",
      hcen_format_bytes(hcen_whole_bytes(suspect->shape.bytes_per_second))
          .text);
  hcen_append_blame(out, subject);
  hcen_buffer_append_text(out, ".");
  size_t others = findings->suspect_count - 1;
  if (others)
    hcen_buffer_printf(
        out, " There %s %s%zu more suspect%s.", others == 1 ? "is" : "are",
        findings->suspect_count == HCEN_MAX_SUSPECTS ? "at least " : "", others,
        hcen_plural(others));
}

static void append_summary(hcen_buffer *out, const hcen_inquiry *inquiry) {
  const hcen_findings *findings = inquiry->findings;
  const hcen_outline *heap = inquiry->evidence.heap.outline;
  if (findings->verdict == HCEN_VERDICT_TOO_FEW_FRAMES) {
    hcen_buffer_printf(out,
                       "Too few frames to judge: the heap was counted %" PRIu64
                       " time%s, and it takes at least %d.",
                       findings->frames, hcen_plural(findings->frames),
                       HCEN_SHAPE_MIN_SAMPLES);
    return;
  }
  const char *title = findings->certain ? "No leak" : "Probably no leak";
  if (findings->suspect_count) {
    append_headline(out, findings);
  } else if (findings->ignored_count) {
    hcen_buffer_printf(out, "%s: nothing else keeps growing.", title);
  } else {
    hcen_buffer_printf(out, "%s: the %s %s.", title,
                       heap->frames ? "heap" : "process",
                       healthy_course(findings->heap_shape.kind));
  }
  if (findings->ignored_count) {
    hcen_buffer_printf(out, " %zu suspect%s ignored.", findings->ignored_count,
                       findings->ignored_count == 1 ? " is" : "s are");
  }
  if (!heap->frames) return;
  hcen_buffer_printf(out,
                     " In %" PRIu64 " frames, the heap's peak was %s at %s.",
                     findings->frames, hcen_format_bytes(heap->peak).text,
                     hcen_format_time(heap->peak_ns).text);
}

bool hcen_give_verdict(hcen_inquiry *inquiry) {
  hcen_findings *findings = inquiry->findings;
  const hcen_evidence *evidence = &inquiry->evidence;
  hcen_history whole = inquiry->search.judge.heap;
  findings->frames = evidence->heap.outline->frames;
  if (!hcen_catalog_find_series(hcen_profile_catalog(evidence->profile),
                                "heap") &&
      !findings->frames) {
    hcen_track_history(&evidence->parts, HCEN_RESIDENT_TRACK, &whole);
  }
  hcen_judge alone = inquiry->search.judge;
  alone.rivals = 1;
  findings->heap_shape = hcen_judge_history(&alone, &whole);
  if (!findings->heap_shape.kind && alone.has_stood_still) {
    findings->heap_shape.kind = HCEN_SHAPE_WARM_UP;
  }
  findings->verdict = findings->suspect_count     ? HCEN_VERDICT_LEAK
                      : findings->heap_shape.kind ? HCEN_VERDICT_NO_LEAK
                                                  : HCEN_VERDICT_TOO_FEW_FRAMES;
  hcen_buffer advice = {0}, summary = {0};
  say_what_was_missed(&advice, evidence);
  findings->incomplete = advice.length > 0;
  say_doubts(&advice, inquiry);
  findings->certain = advice.length == 0;
  say_hints(&advice, inquiry);
  bool has_advice = advice.length > 0 || advice.failed;
  if (has_advice) findings->advice = hcen_take_text(&advice);
  append_summary(&summary, inquiry);
  findings->summary = hcen_take_text(&summary);
  return findings->summary && (findings->advice || !has_advice);
}
