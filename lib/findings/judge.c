#include "lib/findings/judge.h"

#include <math.h>

#include "lib/text/units.h"

/* A leak has these bytes and this share of the heap, or else is half of a heap
 * that is small. It may be made of this many parts that each have less. */
static const double LEAST_BYTES = 64 << 10;
static const double LEAST_SHARE_OF_HEAP = 0.001;
static const double LEAST_BYTES_OF_SMALL_HEAP = 4 << 10;
static const double PARTS = 16;
/* Of the heap, for a rise that is in doubt. */
static const double LEAST_DOUBTFUL_SHARE = 0.02;

/* Without load, a program allocates at less than this share of its rate. */
static const double IDLE_SHARE = 0.02;
/* Of the run. Growth that ends sooner than the second is a warm-up. */
static const double SHORTEST_REST = 0.1;
static const double SHORTEST_LOAD = 0.3;
/* Of its gain, what a leak that slows its program has in the last third. */
static const double LEAST_LATE_SHARE = 0.1;
/* A container may keep this share of what has left it. */
static const double SPARE_ROOM = 0.25;

static double find_rest(const hcen_history *allocated) {
  hcen_sample start = allocated->samples[0];
  hcen_sample end = hcen_history_last(allocated);
  double latest = hcen_history_seconds(allocated, 1 - SHORTEST_REST);
  for (size_t i = 1; i < allocated->count; i++) {
    hcen_sample at = allocated->samples[i];
    if (at.seconds > latest) break;
    double rate = (at.bytes - start.bytes) / (at.seconds - start.seconds);
    if (end.bytes - at.bytes < IDLE_SHARE * rate * (end.seconds - at.seconds)) {
      return at.seconds;
    }
  }
  return INFINITY;
}

static size_t count_rivals(const hcen_judge *judge, const hcen_tree *tree) {
  size_t count = 0;
  for (size_t i = 0; i < tree->tracked_count; i++) {
    hcen_history history;
    hcen_track_history(&tree->bytes, i, &history);
    size_t end = hcen_count_before_exit(&history);
    count +=
        tree->tracked[i]->bucket &&
        hcen_history_deepest_fall(&history, 0, end) >= hcen_least_rise(judge);
  }
  return count;
}

static bool has_stood_still(const hcen_evidence *evidence, double end_seconds) {
  static const double LEAST_SECONDS = 0.25;
  const char *note = hcen_profile_note(evidence->profile, "last_allocation_ns");
  uint64_t stopped_ns;
  return note && hcen_parse_count(note, &stopped_ns) &&
         end_seconds > 2 * (double)stopped_ns / 1e9 + LEAST_SECONDS;
}

void hcen_judge_init(hcen_judge *judge, const hcen_evidence *evidence) {
  hcen_track_history(&evidence->heap.bytes, 0, &judge->heap);
  double sizes[HCEN_HISTORY_CAPACITY];
  for (size_t i = 0; i < judge->heap.count; i++) {
    sizes[i] = judge->heap.samples[i].bytes;
  }
  judge->heap_bytes = hcen_quantile(sizes, judge->heap.count, 0.5);
  hcen_track_history(&evidence->allocated, 0, &judge->allocated);
  judge->rest_seconds = find_rest(&judge->allocated);
  judge->end_seconds = (double)evidence->resident.last.time_ns / 1e9;
  judge->has_stood_still = has_stood_still(evidence, judge->end_seconds);
  hcen_shape whole = hcen_shape_of(&judge->heap, 1);
  bool is_clear = hcen_shape_leaks(whole.kind) && !whole.doubt;
  judge->exit_seconds = is_clear ? whole.to_seconds : INFINITY;
  size_t bands = count_rivals(judge, &evidence->heap);
  size_t strands = count_rivals(judge, &evidence->holders);
  judge->rivals = bands > strands ? bands : strands;
}

double hcen_least_rise(const hcen_judge *judge) {
  return fmin(fmax(LEAST_BYTES, LEAST_SHARE_OF_HEAP * judge->heap_bytes),
              fmax(LEAST_BYTES_OF_SMALL_HEAP, judge->heap_bytes));
}

hcen_shape hcen_share_of_shape(hcen_shape shape, double share) {
  shape.rise_bytes *= share;
  shape.bytes_per_second *= share;
  return shape;
}

/* What grew under load leaks as far as it outlasts the spell without. */
static hcen_shape judge_by_rest(const hcen_judge *judge,
                                const hcen_history *history, hcen_shape whole) {
  hcen_history loaded = *history;
  loaded.count = hcen_history_find(history, judge->rest_seconds) + 1;
  if (loaded.count == history->count) return whole;
  hcen_shape shape = hcen_shape_of(&loaded, judge->rivals);
  if (!hcen_shape_leaks(shape.kind)) return whole;

  /* The last frame may come after the program has dropped everything. */
  size_t end = history->count - (history->count - loaded.count > 1);
  double top = hcen_history_value(history, shape.to_seconds);
  double fall = top - hcen_history_least(history, loaded.count - 1, end);
  double surviving = 1 - fmax(fall, 0) / shape.rise_bytes;
  if (surviving < SPARE_ROOM) return (hcen_shape){.kind = HCEN_SHAPE_SPIKE};
  shape = hcen_share_of_shape(shape, surviving);
  double late_fall = hcen_history_deepest_fall(history, end - 2, end);
  if (late_fall > shape.rise_bytes / 50) {
    shape.doubt = HCEN_DOUBT_DRAINING;
  } else if (judge->rest_seconds < hcen_history_seconds(history, 0.5)) {
    shape.doubt = HCEN_DOUBT_RESTED;
  }
  return shape;
}

/* A program slows down as its heap grows or its machine gets busy, and its leak
 * with it. So a rise that fades is judged again, against what was allocated. */
static hcen_shape judge_by_work(const hcen_judge *judge,
                                const hcen_history *history,
                                hcen_shape by_time) {
  size_t count = hcen_count_before_exit(history);
  hcen_history by_work = {0};
  for (size_t i = 0; i < count; i++) {
    hcen_sample at = history->samples[i];
    hcen_history_append(
        &by_work,
        (hcen_sample){hcen_history_value(&judge->allocated, at.seconds),
                      at.bytes});
  }
  hcen_shape shape = hcen_shape_of(&by_work, judge->rivals);
  /* A second chance is only for what is large and hardly ever falls. */
  if (shape.kind != HCEN_SHAPE_GROWING || shape.doubt ||
      shape.rise_bytes < judge->heap_bytes / 4 ||
      hcen_history_deepest_fall(history, 0, count) > shape.rise_bytes / 20) {
    return by_time;
  }
  double from =
      history->samples[hcen_history_find(&by_work, shape.from_seconds)].seconds;
  hcen_sample to = history->samples[count - 1];
  double late = to.bytes - hcen_history_value(
                               history, to.seconds - (to.seconds - from) / 3);
  if (to.seconds <= from || late < LEAST_LATE_SHARE * shape.rise_bytes)
    return by_time;
  /* A cache that allocates only as it fills would look the same. */
  if (shape.bytes_per_second > 0.5) shape.doubt = HCEN_DOUBT_SLOWING;
  shape.from_seconds = from;
  shape.to_seconds = to.seconds;
  shape.bytes_per_second = shape.rise_bytes / (to.seconds - from);
  return shape;
}

/* A fall in a long last gap is the program's exit only if the heap does not go
 * on rising. */
static bool was_freed_early(const hcen_judge *judge,
                            const hcen_history *history,
                            const hcen_shape *shape) {
  hcen_sample end = hcen_history_last(history);
  double fall = hcen_history_value(history, shape->to_seconds) - end.bytes;
  double heaps_fall = hcen_history_value(&judge->heap, shape->to_seconds) -
                      hcen_history_last(&judge->heap).bytes;
  return shape->kind == HCEN_SHAPE_GROWING &&
         shape->to_seconds < hcen_history_seconds(history, 0.75) &&
         fall > shape->rise_bytes / 2 && heaps_fall < -fall / 4;
}

hcen_shape hcen_judge_history(const hcen_judge *judge,
                              const hcen_history *history) {
  hcen_shape shape = hcen_shape_of(history, judge->rivals);
  if (judge->has_stood_still && (hcen_shape_leaks(shape.kind) || shape.doubt) &&
      hcen_history_last(history).seconds < SHORTEST_LOAD * judge->end_seconds)
    return (hcen_shape){.kind = HCEN_SHAPE_WARM_UP};
  if (shape.kind == HCEN_SHAPE_SPIKE &&
      judge->exit_seconds < hcen_history_last(history).seconds) {
    hcen_history running = *history;
    running.count = hcen_history_find(history, judge->exit_seconds) + 1;
    hcen_shape before_exit = hcen_shape_of(&running, judge->rivals);
    if (hcen_shape_leaks(before_exit.kind)) return before_exit;
  }
  if (was_freed_early(judge, history, &shape))
    return (hcen_shape){.kind = HCEN_SHAPE_SPIKE};
  bool rests =
      judge->rest_seconds < hcen_history_last(history).seconds &&
      judge->rest_seconds >= hcen_history_seconds(history, SHORTEST_LOAD);
  if (rests) return judge_by_rest(judge, history, shape);
  bool fades = shape.kind == HCEN_SHAPE_WARM_UP ||
               shape.kind == HCEN_SHAPE_STEP ||
               shape.kind == HCEN_SHAPE_LATE_RISE;
  return fades ? judge_by_work(judge, history, shape) : shape;
}

bool hcen_is_leak(const hcen_judge *judge, const hcen_shape *shape) {
  return hcen_shape_leaks(shape->kind) && hcen_matters(judge, shape);
}

bool hcen_matters(const hcen_judge *judge, const hcen_shape *shape) {
  return shape->rise_bytes >= hcen_least_rise(judge) &&
         (!shape->doubt ||
          shape->rise_bytes >= LEAST_DOUBTFUL_SHARE * judge->heap_bytes);
}

void hcen_judge_branches(const hcen_judge *judge, hcen_tree *tree) {
  for (size_t i = 0; i < tree->tracked_count; i++) {
    hcen_history history;
    hcen_track_history(&tree->bytes, i, &history);
    bool is_small =
        hcen_history_range(&history) < hcen_least_rise(judge) / PARTS;
    if (!is_small)
      tree->tracked[i]->shape = hcen_judge_history(judge, &history);
  }
}

bool hcen_is_settled(const hcen_shape *shape) {
  return shape->kind == HCEN_SHAPE_LEVEL || shape->kind == HCEN_SHAPE_WARM_UP ||
         shape->kind == HCEN_SHAPE_STEP || shape->kind == HCEN_SHAPE_LATE_RISE;
}
