#include "lib/import/folded_survey.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/decimal.h"
#include "lib/base/hash.h"
#include "lib/import/folded_lines.h"

enum {
  /* Of the tree that the stacks make. A compressed file gets the first two
   * limits' larger, so that a few kilobytes cannot ask for gigabytes. */
  FREE_NODES = 2000000,
  NODES_PER_BYTE = 8,
  MOST_NODES = 10000000,
  NODE_HASH_BITS = 27,
  MOST_PLACES = 9
};

/* Up to here, a reader that keeps numbers as doubles is exact. */
static const double LARGEST_SUM = 0x1p53;

typedef struct column {
  size_t places;
  double sum;
} column;

typedef struct survey {
  column last, before_last;
  uint64_t lines, lines_with_two_counts;
  /* A bit for the hash of each node, so the count can only be too low. */
  uint8_t *node_bits;
  uint64_t nodes;
} survey;

static void add_count(column *counts, hcen_slice count) {
  uint64_t whole = 0;
  hcen_scale_decimal(count.at, count.length, 1, &whole);
  counts->sum += (double)whole;
  size_t point = 0, end = count.length;
  while (point < end && count.at[point] >= '0') point++;
  while (end > point && count.at[end - 1] == '0') end--;
  if (end > point + 1 + counts->places) counts->places = end - point - 1;
}

static void add_nodes(survey *seen, hcen_slice stack) {
  uint64_t hash = 0;
  for (hcen_slice frame; hcen_folded_take_frame(&stack, &frame);) {
    hash = hcen_hash(frame.at, frame.length, hash);
    uint64_t bit = hash >> (64 - NODE_HASH_BITS);
    uint8_t *byte = &seen->node_bits[bit / 8];
    seen->nodes += !(*byte >> bit % 8 & 1);
    *byte |= (uint8_t)(1 << bit % 8);
  }
}

static void add_line(survey *seen, hcen_slice line) {
  hcen_slice count;
  if (hcen_folded_is_filler(line) || !hcen_folded_take_count(&line, &count)) {
    return;
  }
  seen->lines++;
  add_count(&seen->last, count);
  if (hcen_folded_take_count(&line, &count)) {
    seen->lines_with_two_counts++;
    add_count(&seen->before_last, count);
  }
  if (seen->node_bits) add_nodes(seen, line);
}

static hcen_folded_form form_of(const survey *seen) {
  hcen_folded_form form = {
      .has_two_counts =
          seen->lines > 0 && seen->lines_with_two_counts == seen->lines,
      .scale = 1};
  column all = seen->last;
  if (form.has_two_counts) {
    all.sum += seen->before_last.sum;
    if (seen->before_last.places > all.places) {
      all.places = seen->before_last.places;
    }
  }
  size_t places = 0;
  for (; places < all.places && places < MOST_PLACES &&
         all.sum * (double)form.scale * 10 < LARGEST_SUM;
       places++) {
    form.scale *= 10;
  }
  form.is_rounded = places < all.places;
  return form;
}

hcen_folded_form hcen_survey_folded(hcen_import *import) {
  const hcen_stream *stream = &import->stream;
  uint64_t limit = stream->file.size * NODES_PER_BYTE;
  if (limit < FREE_NODES) limit = FREE_NODES;
  if (limit > MOST_NODES) limit = MOST_NODES;

  survey seen = {0};
  /* In a plain file, a node takes at least two bytes. */
  if (stream->is_compressed || stream->file.size / 2 > limit) {
    seen.node_bits = calloc(1 << NODE_HASH_BITS >> 3, 1);
    hcen_import_allocated(import, seen.node_bits != NULL);
  }
  hcen_lines lines = {0};
  for (hcen_slice line;
       !hcen_import_failed(import) && hcen_next_line(import, &lines, &line);) {
    add_line(&seen, line);
    if (seen.nodes > limit) {
      hcen_import_fail(import, HCEN_ERROR_LIMIT,
                       "the tree of stacks passes the limit of %" PRIu64
                       " frames; %s",
                       limit,
                       limit < MOST_NODES
                           ? "if it is a real profile, decompress it first"
                           : "cut the stacks shorter, or leave rare ones out");
    }
  }
  free(seen.node_bits);
  hcen_stream_restart(&import->stream);
  import->place = 0;
  return form_of(&seen);
}
