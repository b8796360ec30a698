/* What to call identities, paths and buckets. The text is not yet escaped, and
 * is final only once a pass has ended. */
#ifndef HCEN_PROFILE_NAMING_H
#define HCEN_PROFILE_NAMING_H

#include "heapcensus/read.h"
#include "lib/base/buffer.h"

/* Its name, or else its label, its kind or its id. NULL, which is the empty
 * path, is "(root)". */
const char *hcen_identity_name(const hcen_identity *identity);

/* The name of its identity; for a gauge, that of the series. */
const char *hcen_bucket_name(const hcen_series_info *series,
                             const hcen_bucket *bucket);

/* Whether an address is all there is to call it by. */
bool hcen_is_bare_address(const hcen_identity *identity);

/* 0 if unknown. Here and below, `identity` may be NULL. */
uint64_t hcen_identity_line(const hcen_identity *identity);

/* Appends "Main.hs:12", or only the file if that is all that is known. Returns
 * false, with nothing appended, if there is no file. */
bool hcen_append_location(hcen_buffer *out, const hcen_identity *identity);

/* Appends "name (Main.hs:12)", or only the name. */
void hcen_append_site(hcen_buffer *out, const hcen_identity *identity);

/* A path as an array, outermost first. Zero it, load it any number of times,
 * and free `identities`. */
typedef struct hcen_stack {
  const hcen_identity **identities;
  size_t depth;
  size_t capacity;
} hcen_stack;

/* False if memory ran out. */
bool hcen_stack_load(hcen_stack *stack, const hcen_path_node *path);

/* Whether it is a step such as ".cache" or "[*]", which means something only
 * when joined to the steps before it. */
bool hcen_is_path_piece(const hcen_identity *identity);

/* Appends the run of such steps that ends at `path`: "_G.cache[*]". */
void hcen_append_pieces(hcen_buffer *out, const hcen_path_node *path);

/* Appends the names in a path, outermost first. */
void hcen_append_path(hcen_buffer *out, const hcen_path_node *path,
                      const char *separator);

/* The words for the HCEN_FRAME_ flags. The list ends with a zero `bit`. */
typedef struct hcen_frame_flag {
  unsigned bit;
  const char *word;
  const char *meaning;
} hcen_frame_flag;

extern const hcen_frame_flag hcen_frame_flags[];

bool hcen_series_has_paths(const hcen_series_info *series);

/* Whether its buckets are stacks: paths with no identity key beside them. */
bool hcen_series_is_stacks(const hcen_series_info *series);

/* The place of a value column, or `series->value_count` if there is none. */
size_t hcen_find_value(const hcen_series_info *series, const char *name);

#endif
