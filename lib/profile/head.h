/* What a census says of itself before its first frame, by which the files of
 * one run find each other. */
#ifndef HCEN_PROFILE_HEAD_H
#define HCEN_PROFILE_HEAD_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/base/buffer.h"

enum { HCEN_LONGEST_ID = 64 };

/* An id that the file lacks is empty. */
typedef struct hcen_head {
  char run[HCEN_LONGEST_ID + 1];
  char recording[HCEN_LONGEST_ID + 1]; /* The note "profile". */
  uint64_t part;                       /* From 1. */
} hcen_head;

/* False unless this is a regular file that holds a census. */
bool hcen_read_head(const char *path, hcen_head *head);

/* Appends text as a pattern for glob that matches only that text. */
void hcen_append_glob_literal(hcen_buffer *pattern, const char *text,
                              size_t length);

/* The same for the folder of a file, with its slash; nothing if it has none. */
void hcen_append_glob_folder(hcen_buffer *pattern, const char *path);

#endif
