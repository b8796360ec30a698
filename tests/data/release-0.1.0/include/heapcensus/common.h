/* heapcensus: the vocabulary that record.h and read.h share. */
#ifndef HEAPCENSUS_COMMON_H
#define HEAPCENSUS_COMMON_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Define HCEN_API as empty to keep an embedded copy out of your exports. */
#ifndef HCEN_API
#if defined(__GNUC__)
#define HCEN_API __attribute__((visibility("default")))
#else
#define HCEN_API
#endif
#endif

#define HCEN_VERSION "0.1.0"

/* The HCEN_VERSION of the library that is linked in. */
HCEN_API const char *hcen_version(void);

/* Limits of the format, which writers keep and readers enforce. */
enum {
  HCEN_MAX_TEXT = 65535,          /* bytes in a name, field or marker */
  HCEN_MAX_FIELDS = 64,           /* provenance fields of one identity */
  HCEN_MAX_KEY_COLUMNS = 4,       /* of one series */
  HCEN_MAX_VALUE_COLUMNS = 16,    /* of one series */
  HCEN_MAX_DECLARATIONS = 1024,   /* domains, series or note keys, each */
  HCEN_MAX_IDENTITIES = 16777216, /* identities, paths or buckets, each */
  HCEN_MAX_PATH_DEPTH = 65535
};

/* Later versions may add errors. */
typedef enum hcen_status {
  HCEN_OK = 0,
  HCEN_ERROR_ARGUMENT = 1, /* a misused call or a bad option */
  HCEN_ERROR_MEMORY = 2,
  HCEN_ERROR_IO = 3,
  HCEN_ERROR_FORMAT = 4, /* not a file that this version can read */
  HCEN_ERROR_LIMIT = 5,
  HCEN_ERROR_FORKED = 6 /* the recorder belongs to the parent process */
} hcen_status;

/* `message` is one line that names the cause and the place. */
typedef struct hcen_error {
  hcen_status status;
  char message[508];
} hcen_error;

/* `resize` behaves like realloc, and is told the old size. A NULL `block`
 * allocates; a `new_size` of zero frees and returns NULL. A NULL `resize`
 * selects the C library's allocator. */
typedef struct hcen_allocator {
  void *(*resize)(void *context, void *block, size_t old_size, size_t new_size);
  void *context;
} hcen_allocator;

/* The three answers of a provenance lookup. */
typedef enum hcen_lookup {
  HCEN_FOUND = 0,
  HCEN_MISSING = 1, /* there is a map, and this identity is not in it */
  HCEN_NO_MAP = 2
} hcen_lookup;

typedef enum hcen_value_kind {
  HCEN_LEVEL = 0,     /* true at the frame's time, like live bytes */
  HCEN_DELTA = 1,     /* since the previous frame, like samples */
  HCEN_CUMULATIVE = 2 /* since the run began, like allocation */
} hcen_value_kind;

typedef struct hcen_value_column {
  const char *name;
  const char *unit; /* "bytes", "count" or "nanoseconds" */
  hcen_value_kind kind;
} hcen_value_column;

/* A frame without flags is exact. */
enum {
  HCEN_FRAME_ESTIMATED = 1,  /* the host's sizes or liveness are guesses */
  HCEN_FRAME_INCOMPLETE = 2, /* some of the heap was not reached */
  HCEN_FRAME_OVERFLOWED = 4, /* totals hold, but some detail did not fit */
  HCEN_FRAME_OVERCOUNTED = 8 /* more was counted than the host says is live */
};

#ifdef __cplusplus
}
#endif

#endif
