/* What keeps growing in a profile, and who holds it. docs/leaks.md gives the
 * method. Feed every event to a finder, then ask for its findings. */
#ifndef HCEN_FINDINGS_LEAKS_H
#define HCEN_FINDINGS_LEAKS_H

#include "lib/findings/shape.h"
#include "lib/profile/profile.h"

enum { HCEN_MAX_SUSPECTS = 10, HCEN_MAX_SITES = 5, HCEN_MAX_MEMBERS = 5 };

typedef enum hcen_verdict {
  HCEN_VERDICT_NO_LEAK,
  HCEN_VERDICT_LEAK,
  HCEN_VERDICT_TOO_FEW_FRAMES
} hcen_verdict;

typedef enum hcen_site_role {
  HCEN_SITE_ALLOCATES,
  HCEN_SITE_HOLDS
} hcen_site_role;

typedef struct hcen_site {
  hcen_site_role role;
  char *name;
  char *file;
  uint64_t line;
  char *source;  /* The line's text, or NULL if the file is not at hand. */
  bool inferred; /* Found by reading the source, not stated by the runtime. */
} hcen_site;

/* One kind of object that grows with a suspect. */
typedef struct hcen_member {
  const hcen_bucket *bucket; /* Of the series "heap". */
  char *name;
  double rise_bytes;
} hcen_member;

typedef struct hcen_suspect {
  char *name;
  char *summary; /* Sentences for a person. */
  hcen_shape shape;
  bool thunk_chain;
  bool threads;                          /* What piles up is threads, */
  bool deep_stack;                       /* or the frames of one. */
  hcen_member members[HCEN_MAX_MEMBERS]; /* The largest, in order. */
  size_t member_count;
  char **holders; /* Names along the chain, root first. */
  size_t holder_count;
  hcen_site sites[HCEN_MAX_SITES];
  size_t site_count;
  const char *variable; /* A site's name, if only one cell can be the holder. */
} hcen_suspect;

/* Its text comes from the profile and from source files, and is not escaped. */
typedef struct hcen_findings {
  hcen_verdict verdict;
  char *summary;
  const char *advice; /* How to get a better answer, or NULL. */
  uint64_t frames;
  hcen_shape heap_shape;
  hcen_suspect suspects[HCEN_MAX_SUSPECTS]; /* Worst first. */
  size_t suspect_count;
} hcen_findings;

typedef struct hcen_leak_options {
  /* Source files are looked for in `source_folder` first, and beside the
   * profile last. Either may be NULL. */
  const char *source_folder;
  const char *profile_path;
} hcen_leak_options;

typedef struct hcen_leak_finder hcen_leak_finder;

/* Returns NULL without memory. */
hcen_leak_finder *hcen_leak_finder_new(void);
void hcen_leak_finder_free(hcen_leak_finder *finder);

/* Takes an event of any kind. Returns false without memory. */
bool hcen_leak_finder_add(hcen_leak_finder *finder, const hcen_event *event);

/* Call it after the last event, while the profile is open. `options` may be
 * NULL. Returns NULL without memory. */
hcen_findings *hcen_find_leaks(const hcen_leak_finder *finder,
                               const hcen_leak_options *options);
void hcen_findings_free(hcen_findings *findings);

/* All of the above, in one pass over a profile. `source_folder` may be NULL. */
hcen_status hcen_find_leaks_in(hcen_profile *profile, const char *source_folder,
                               hcen_findings **findings, hcen_error *error);

/* "leak", "no-leak" or "too-few-frames". */
const char *hcen_verdict_word(hcen_verdict verdict);

#endif
