#include "adapters/ghc/sampling/constants.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
  MOST_SEGMENTS = 256,
  MOST_KNOWN = 256,
  REMEMBERED_TEXTS = 1024,
  /* A shorter start of a text may match some constant by chance. */
  SHORTEST_PREFIX = 4,
  /* A program may make a new text for each request. Past this much searching,
   * only the constants that are known by then are matched. */
  MOST_BYTES_SEARCHED = 1 << 30
};

typedef struct span {
  const char *start;
  size_t length;
} span;

static struct {
  span segments[MOST_SEGMENTS], known[MOST_KNOWN];
  size_t segment_count, known_count;
  uint64_t bytes_searched;
  uint64_t searched_for[REMEMBERED_TEXTS];
} constants;

/* A library of C may be unloaded, and has no label of a Haskell thread. */
static int add_segments(struct dl_phdr_info *object, size_t size,
                        void *unused) {
  (void)size, (void)unused;
  if (*object->dlpi_name && !strstr(object->dlpi_name, "libHS")) return 0;
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const ElfW(Phdr) *header = &object->dlpi_phdr[i];
    if (header->p_type == PT_LOAD &&
        (header->p_flags & (PF_R | PF_W)) == PF_R &&
        constants.segment_count < MOST_SEGMENTS) {
      constants.segments[constants.segment_count++] =
          (span){(const char *)(object->dlpi_addr + header->p_vaddr),
                 header->p_filesz};
    }
  }
  return 0;
}

void hcen_ghc_find_constants(void) { dl_iterate_phdr(add_segments, NULL); }

static span longer(span a, span b) { return b.length > a.length ? b : a; }

/* The linker lets a constant share the end of another, so only a mere prefix
 * must also start where a string does. */
__attribute__((no_sanitize_address)) static span search_segment(span segment,
                                                                span text) {
  size_t least = text.length < SHORTEST_PREFIX ? text.length : SHORTEST_PREFIX;
  const char *end = segment.start + segment.length;
  span best = {0};
  for (const char *at = segment.start; at < end; at++) {
    if (*at != *text.start) continue;
    size_t same = 1;
    while (same < text.length && at + same < end &&
           at[same] == text.start[same]) {
      same++;
    }
    if (same >= least && at + same < end && !at[same] &&
        (same == text.length || at == segment.start || !at[-1])) {
      best = longer(best, (span){at, same});
    }
  }
  return best;
}

static span search_known(span text) {
  span best = {0};
  for (size_t i = 0; i < constants.known_count; i++) {
    span known = constants.known[i];
    bool is_enough =
        known.length == text.length || known.length >= SHORTEST_PREFIX;
    if (is_enough && strncmp(known.start, text.start, known.length) == 0) {
      best = longer(best, known);
    }
  }
  return best;
}

/* Texts that differ only in their digits count as one. */
static bool is_new(span text) {
  uint64_t hash = 1;
  for (size_t i = 0; i < text.length; i++) {
    unsigned char byte = (unsigned char)text.start[i];
    if (byte < '0' || byte > '9') hash = (hash ^ byte) * 0x100000001b3U;
  }
  uint64_t *slot = &constants.searched_for[hash % REMEMBERED_TEXTS];
  bool was_absent = *slot != hash;
  *slot = hash;
  return was_absent;
}

size_t hcen_ghc_constant_prefix(const char *text) {
  span whole = {text, strlen(text)};
  span known = search_known(whole), best = known;
  if (known.length == whole.length || constants.known_count == MOST_KNOWN ||
      constants.bytes_searched > MOST_BYTES_SEARCHED || !is_new(whole)) {
    return known.length;
  }
  for (size_t i = 0; i < constants.segment_count; i++) {
    best = longer(best, search_segment(constants.segments[i], whole));
    constants.bytes_searched += constants.segments[i].length;
  }
  if (best.length > known.length)
    constants.known[constants.known_count++] = best;
  return best.length;
}
