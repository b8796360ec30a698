/* The heap series as GHC's tools see one: bytes by label, where no two buckets
 * share a label. */
#ifndef HCEN_GHC_EXPORT_BAND_LABELS_H
#define HCEN_GHC_EXPORT_BAND_LABELS_H

#include "lib/read/catalog.h"

typedef struct hcen_label hcen_label;

typedef struct hcen_heap_bands {
  const hcen_series_info *series; /* NULL if there is no heap. */
  size_t bytes_column;
  const char **labels; /* By bucket, once they are made. */
  hcen_label *table;
} hcen_heap_bands;

typedef enum hcen_label_style {
  HCEN_LABELS_FOR_EVENTLOG, /* Any valid UTF-8. */
  HCEN_LABELS_FOR_HP        /* One word that hp2ps takes for a name. */
} hcen_label_style;

/* The catalog must be complete. */
hcen_heap_bands hcen_find_heap(const hcen_catalog *catalog);

/* A label is the bucket's name and then its stack, innermost first. Where that
 * is not enough, "@file:line" and then "#2" are added. False without memory. */
bool hcen_label_bands(hcen_heap_bands *heap, hcen_label_style style);
void hcen_free_labels(hcen_heap_bands *heap);

static inline uint64_t hcen_band_bytes(const hcen_heap_bands *heap,
                                       const hcen_frame *frame, size_t row) {
  return frame->values[row * heap->series->value_count + heap->bytes_column];
}

#endif
