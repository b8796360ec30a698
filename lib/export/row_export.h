/* What the exports with one line for each row share: the choice of frames, and
 * text that is worked out once for each bucket instead of once for each row. */
#ifndef HCEN_EXPORT_ROW_EXPORT_H
#define HCEN_EXPORT_ROW_EXPORT_H

#include "lib/base/buffer.h"
#include "lib/export/export.h"

typedef struct hcen_row_format {
  /* Each appends to `out`. `header` may be NULL. */
  void (*header)(void *context, hcen_buffer *out);
  /* A row is the text of its frame, then of its bucket, then the rest. */
  void (*frame)(hcen_buffer *out, const hcen_frame *frame);
  void (*bucket)(hcen_buffer *out, const hcen_series_info *series,
                 const hcen_bucket *bucket);
  void (*rest)(void *context, hcen_buffer *out, const hcen_frame *frame,
               size_t row);
  void *context;
} hcen_row_format;

/* Reads the profile once to learn its names, and again to write the rows. */
hcen_status hcen_export_rows(hcen_profile *profile,
                             const hcen_selection *selection,
                             const hcen_row_format *format, FILE *out,
                             hcen_error *error);

/* The bucket's id; for a gauge, the name of the series. */
const char *hcen_row_id(const hcen_series_info *series,
                        const hcen_bucket *bucket);

#endif
