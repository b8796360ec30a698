/* What keeps growing in a profile, who holds it, and what else makes the
 * process large. docs/reference/leaks.md gives the method. All text comes from
 * the profile and from source files, and is not escaped. */
#ifndef HCEN_FINDINGS_FINDINGS_H
#define HCEN_FINDINGS_FINDINGS_H

#include "lib/findings/request.h"
#include "lib/findings/resident.h"
#include "lib/findings/shape.h"

enum {
  HCEN_MAX_SUSPECTS = 10,
  HCEN_MAX_FINDINGS = 10,
  HCEN_MAX_GROWERS = 5,
  HCEN_MAX_SITES = 6,
  HCEN_MAX_MEMBERS = 5,
  HCEN_MAX_OTHER_HOLDERS = 5
};

typedef enum hcen_verdict {
  HCEN_VERDICT_NO_LEAK,
  HCEN_VERDICT_LEAK,
  HCEN_VERDICT_TOO_FEW_FRAMES
} hcen_verdict;

typedef enum hcen_memory { HCEN_MEMORY_HEAP, HCEN_MEMORY_NATIVE } hcen_memory;

typedef enum hcen_site_role {
  HCEN_SITE_ALLOCATES,
  HCEN_SITE_HOLDS,  /* Declares or creates the holder. */
  HCEN_SITE_WRITES, /* Puts the data into the holder. */
  HCEN_SITE_STARTS, /* Starts the threads. */
  HCEN_SITE_RECURSES
} hcen_site_role;

typedef struct hcen_site {
  hcen_site_role role;
  char *name;
  char *file;
  uint64_t line;
  char *source; /* The line's text, or NULL if it may not be quoted. */
} hcen_site;

/* One kind of object, and its part of a subject's bytes. */
typedef struct hcen_member {
  const hcen_bucket *bucket; /* Of the series "heap", where there is one. */
  char *name;
  double bytes;
} hcen_member;

/* What a suspect or a finding is about. */
typedef struct hcen_subject {
  char *name;
  char *summary; /* Sentences for a person. */
  char *aside;   /* Such as "the IORef made at Env.hs:21"; or NULL. */
  hcen_member members[HCEN_MAX_MEMBERS]; /* The largest, in order. */
  size_t member_count;
  char **holders; /* Names along the chain, root first. */
  size_t holder_count;
  hcen_site sites[HCEN_MAX_SITES]; /* The line to blame is the first. */
  size_t site_count;
} hcen_subject;

/* Another holder of some of a suspect's objects. */
typedef struct hcen_other_holder {
  char *name;
  uint64_t bytes;
} hcen_other_holder;

typedef struct hcen_suspect {
  hcen_subject subject;
  hcen_memory memory;
  hcen_shape shape; /* The one rise and rate that every view shows. */
  bool thunk_chain;
  /* In its last frame: what no other holder keeps, and what others keep too. */
  uint64_t alone_bytes;
  uint64_t shared_bytes;
  hcen_other_holder other_holders[HCEN_MAX_OTHER_HOLDERS];
  size_t other_holder_count;
  /* All that it keeps: the history that was judged, and its buckets. */
  hcen_history history;
  const hcen_series_info *series;
  const hcen_bucket **buckets;
  size_t bucket_count;
} hcen_suspect;

/* A holder, or without holders a bucket, that ends larger than it began. */
typedef struct hcen_grower {
  char *name;
  uint64_t first_bytes;
  uint64_t last_bytes;
  hcen_shape_kind shape;
} hcen_grower;

typedef enum hcen_finding_kind {
  HCEN_FINDING_PEAK,
  HCEN_FINDING_WASTE,
  HCEN_FINDING_LIMIT /* The process is on its way to its memory limit. */
} hcen_finding_kind;

/* What is worth knowing, and is not a leak. */
typedef struct hcen_finding {
  hcen_subject subject;
  hcen_finding_kind kind;
  char *cause; /* Of waste, such as "pinned-blocks"; otherwise NULL. */
  uint64_t bytes;
  uint64_t time_ns;
} hcen_finding;

typedef struct hcen_findings {
  hcen_verdict verdict;
  bool certain;
  /* The window reaches past the end of a cut profile, or a note says that some
   * of the heap or the process was missed. Then `certain` is false too. */
  bool incomplete;
  char *summary;
  char *advice; /* What would tell, or give a better answer; or NULL. */
  uint64_t frames;
  hcen_shape heap_shape;
  hcen_suspect suspects[HCEN_MAX_SUSPECTS]; /* Worst first. */
  size_t suspect_count;
  size_t ignored_count; /* Suspects that the request set aside. */
  hcen_grower growers[HCEN_MAX_GROWERS];
  size_t grower_count;
  hcen_finding findings[HCEN_MAX_FINDINGS]; /* Largest first, then a limit. */
  size_t finding_count;
  /* The most that any frame of the series "waste" states, reported or not. */
  bool has_waste;
  uint64_t waste_bytes;
  hcen_resident resident;
} hcen_findings;

/* Reads the profile from its start, more than once. `request` may be NULL. The
 * result points into the profile, so use it before closing that. */
hcen_status hcen_find(hcen_profile *profile, const hcen_request *request,
                      hcen_findings **findings, hcen_error *error);
void hcen_findings_free(hcen_findings *findings);

/* "leak", "no-leak" or "too-few-frames". */
const char *hcen_verdict_word(hcen_verdict verdict);

#endif
