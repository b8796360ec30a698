/* A profile as a GHC eventlog: its heap, its gauges, its cost-centre totals,
 * its markers and its messages. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/export/export.h"
#include "lib/ghc/export/band_labels.h"
#include "lib/ghc/export/eventlog_definitions.h"
#include "lib/profile/naming.h"

/* Above the addresses of any process. */
static const uint64_t INVENTED_ADDRESSES = UINT64_C(1) << 60;

typedef struct identity_state {
  bool is_table;
  bool is_centre;
  bool has_bytes;
  uint64_t bytes; /* In the frame being written. */
} identity_state;

typedef struct log_export {
  hcen_log_writer writer;
  hcen_heap_bands heap;
  hcen_breakdown breakdown;
  const hcen_series_info *totals;
  const hcen_series_info *gauges;
  bool keeps_centre_numbers;
  identity_state *identities;
  uint64_t *path_frames; /* For each path: 1 + the last frame that has it. */
} log_export;

/* ---- Choosing how to write the heap ---- */

static bool any_band_has_source(const hcen_series_info *heap) {
  for (size_t i = 0; i < hcen_catalog_bucket_count(heap); i++) {
    if (hcen_identity_field(hcen_catalog_bucket_at(heap, i)->identity,
                            "file")) {
      return true;
    }
  }
  return false;
}

static bool every_band(const hcen_series_info *heap,
                       bool (*test)(const hcen_bucket *)) {
  for (size_t i = 0; i < hcen_catalog_bucket_count(heap); i++) {
    if (!test(hcen_catalog_bucket_at(heap, i))) return false;
  }
  return true;
}

static bool has_identity(const hcen_bucket *bucket) {
  return bucket->identity != NULL;
}

static bool is_stack(const hcen_bucket *bucket) {
  return bucket->path && bucket->path->identity == bucket->identity;
}

static bool has_address(const hcen_bucket *bucket) {
  const hcen_domain_info *domain = bucket->identity->domain;
  return !domain || domain->addresses;
}

/* Only -hc and -hi can carry source locations. Bands that have none keep
 * their names, and their breakdown if every ghc-events knows it. */
static hcen_breakdown choose_breakdown(const hcen_profile *profile,
                                       const hcen_series_info *heap) {
  if (every_band(heap, is_stack)) return HCEN_BREAKDOWN_COST_CENTRE;
  if (every_band(heap, has_identity) &&
      (every_band(heap, has_address) || any_band_has_source(heap))) {
    return HCEN_BREAKDOWN_INFO_TABLE;
  }
  const char *flag = hcen_profile_note(profile, "breakdown");
  hcen_breakdown noted =
      flag ? hcen_breakdown_of_flag(flag) : HCEN_BREAKDOWN_UNKNOWN;
  return noted > HCEN_BREAKDOWN_UNKNOWN && noted < HCEN_BREAKDOWN_CLOSURE_TYPE
             ? noted
             : HCEN_BREAKDOWN_CLOSURE_TYPE;
}

static uint64_t address_of(const hcen_identity *identity) {
  bool is_real = identity->domain && identity->domain->addresses &&
                 identity->generation == 0;
  return is_real ? identity->value : INVENTED_ADDRESSES + identity->index;
}

static uint32_t centre_number(const log_export *export,
                              const hcen_identity *identity) {
  return (uint32_t)(export->keeps_centre_numbers ? identity->value
                                                 : identity->index + 1);
}

/* ---- Definitions ---- */

static void mark_centres(log_export *export, const hcen_series_info *series) {
  for (size_t i = 0; series && i < hcen_catalog_bucket_count(series); i++) {
    for (const hcen_path_node *node = hcen_catalog_bucket_at(series, i)->path;
         node; node = node->parent) {
      const hcen_identity *centre = node->identity;
      export->identities[centre->index].is_centre = true;
      export->keeps_centre_numbers &=
          centre->domain && strcmp(centre->domain->name, "cost-centre") == 0 &&
          centre->value <= UINT32_MAX && centre->generation == 0;
    }
  }
}

static void define_identities(log_export *export, const hcen_catalog *catalog) {
  const hcen_series_info *heap = export->heap.series;
  export->keeps_centre_numbers = true;
  mark_centres(export, export->totals);
  if (export->breakdown == HCEN_BREAKDOWN_COST_CENTRE)
    mark_centres(export, heap);
  if (export->breakdown == HCEN_BREAKDOWN_INFO_TABLE) {
    for (size_t i = 0; i < hcen_catalog_bucket_count(heap); i++) {
      size_t index = hcen_catalog_bucket_at(heap, i)->identity->index;
      export->identities[index].is_table = true;
    }
  }
  for (size_t i = 0; i < hcen_catalog_identity_count(catalog); i++) {
    const hcen_identity *identity = hcen_catalog_identity_at(catalog, i);
    if (export->identities[i].is_table) {
      hcen_log_define_table(&export->writer, identity, address_of(identity));
    }
    if (export->identities[i].is_centre) {
      hcen_log_define_cost_centre(&export->writer, identity,
                                  centre_number(export, identity));
    }
  }
}

/* ---- Frames ---- */

static void begin_band(hcen_log_writer *writer, hcen_log_type type,
                       const hcen_frame *frame, uint64_t bytes) {
  hcen_log_begin(writer, type, frame->time_ns);
  hcen_log_put(writer, 0, 1);
  hcen_log_put(writer, bytes, 8);
}

static void write_stack(log_export *export, const hcen_path_node *node) {
  size_t depth = node->depth < HCEN_LOG_DEEPEST_STACK ? node->depth
                                                      : HCEN_LOG_DEEPEST_STACK;
  /* GHC writes MAIN as the empty stack. */
  if (depth == 1 && centre_number(export, node->identity) == 0) depth = 0;
  hcen_log_put(&export->writer, depth, 1);
  for (; depth > 0; depth--, node = node->parent) {
    hcen_log_put(&export->writer, centre_number(export, node->identity), 4);
  }
}

static void write_bands(log_export *export, const hcen_frame *frame) {
  for (size_t row = 0; row < frame->row_count; row++) {
    const hcen_bucket *bucket = frame->buckets[row];
    uint64_t bytes = hcen_band_bytes(&export->heap, frame, row);
    if (export->breakdown == HCEN_BREAKDOWN_COST_CENTRE) {
      begin_band(&export->writer, HCEN_LOG_SAMPLE_STACK, frame, bytes);
      write_stack(export, bucket->path);
    } else {
      begin_band(&export->writer, HCEN_LOG_SAMPLE_BAND, frame, bytes);
      const char *label = export->heap.labels[bucket->index];
      hcen_buffer_append(&export->writer.block, label, strlen(label) + 1);
    }
  }
}

/* A -prof census has a row for each stack of a table, and a band is all. */
static void write_tables(log_export *export, const hcen_frame *frame) {
  for (size_t row = 0; row < frame->row_count; row++) {
    identity_state *table =
        &export->identities[frame->buckets[row]->identity->index];
    table->bytes = hcen_sum(table->has_bytes ? table->bytes : 0,
                            hcen_band_bytes(&export->heap, frame, row));
    table->has_bytes = true;
  }
  for (size_t row = 0; row < frame->row_count; row++) {
    const hcen_identity *identity = frame->buckets[row]->identity;
    identity_state *table = &export->identities[identity->index];
    if (!table->has_bytes) continue;
    table->has_bytes = false;
    begin_band(&export->writer, HCEN_LOG_SAMPLE_BAND, frame, table->bytes);
    hcen_buffer_printf(&export->writer.block, "0x%" PRIx64,
                       address_of(identity));
    hcen_log_put(&export->writer, 0, 1);
  }
}

static void write_heap(log_export *export, const hcen_frame *frame) {
  hcen_log_begin(&export->writer, HCEN_LOG_SAMPLE_BEGIN, frame->time_ns);
  hcen_log_put(&export->writer, frame->index, 8);
  if (export->breakdown == HCEN_BREAKDOWN_INFO_TABLE) {
    write_tables(export, frame);
  } else {
    write_bands(export, frame);
  }
  hcen_log_begin(&export->writer, HCEN_LOG_SAMPLE_END, frame->time_ns);
  hcen_log_put(&export->writer, frame->index, 8);
}

/* `row` is past the last for a stack that is only there as a parent. */
static void write_total(log_export *export, const hcen_frame *frame,
                        const hcen_path_node *stack, size_t row) {
  static const char *const VALUES[] = {"allocated_bytes", "entries", "ticks"};
  hcen_log_writer *writer = &export->writer;
  size_t width = frame->series->value_count;
  export->path_frames[stack->index] = frame->index + 1;
  hcen_log_begin(writer, HCEN_LOG_TOTALS, frame->time_ns);
  hcen_log_put(writer, stack->index + 1, 8);
  hcen_log_put(writer, centre_number(export, stack->identity), 8);
  hcen_log_put(writer, stack->parent ? stack->parent->index + 1 : 0, 8);
  for (size_t i = 0; i < HCEN_COUNT_OF(VALUES); i++) {
    size_t column = hcen_find_value(frame->series, VALUES[i]);
    bool is_known = row < frame->row_count && column < width;
    hcen_log_put(writer, is_known ? frame->values[row * width + column] : 0, 8);
  }
}

static void write_totals(log_export *export, const hcen_frame *frame) {
  hcen_log_begin(&export->writer, HCEN_LOG_TOTALS_BEGIN, frame->time_ns);
  for (size_t row = 0; row < frame->row_count; row++) {
    const hcen_path_node *stack = frame->buckets[row]->path;
    if (stack) write_total(export, frame, stack, row);
  }
  for (size_t row = 0; row < frame->row_count; row++) {
    const hcen_path_node *stack = frame->buckets[row]->path;
    while (stack && (stack = stack->parent) &&
           export->path_frames[stack->index] != frame->index + 1) {
      write_total(export, frame, stack, frame->row_count);
    }
  }
  hcen_log_begin(&export->writer, HCEN_LOG_TOTALS_END, frame->time_ns);
}

static void write_gauges(hcen_log_writer *writer, const hcen_frame *frame) {
  static const struct {
    const char *name;
    hcen_log_type type;
  } GAUGES[] = {{"allocated_bytes", HCEN_LOG_ALLOCATED},
                {"live_bytes", HCEN_LOG_LIVE},
                {"heap_bytes", HCEN_LOG_HEAP_SIZE},
                {"block_bytes", HCEN_LOG_BLOCKS_SIZE}};
  for (size_t i = 0; i < HCEN_COUNT_OF(GAUGES) && frame->row_count == 1; i++) {
    size_t column = hcen_find_value(frame->series, GAUGES[i].name);
    if (column == frame->series->value_count) continue;
    hcen_log_begin(writer, GAUGES[i].type, frame->time_ns);
    hcen_log_put(writer, 0, 4);
    hcen_log_put(writer, frame->values[column], 8);
  }
}

static hcen_status write_event(void *context, const hcen_event *event,
                               hcen_error *error) {
  log_export *export = context;
  if (event->kind == HCEN_EVENT_MARKER || event->kind == HCEN_EVENT_MESSAGE) {
    bool is_marker = event->kind == HCEN_EVENT_MARKER;
    hcen_log_begin(&export->writer,
                   is_marker ? HCEN_LOG_MARKER : HCEN_LOG_MESSAGE,
                   event->time_ns);
    hcen_log_put_text(&export->writer, event->text, HCEN_MAX_TEXT);
  } else if (event->kind == HCEN_EVENT_FRAME) {
    const hcen_frame *frame = event->frame;
    if (frame->series == export->heap.series) write_heap(export, frame);
    if (frame->series == export->totals) write_totals(export, frame);
    if (frame->series == export->gauges) write_gauges(&export->writer, frame);
  }
  return export->writer.block.failed ? hcen_fail_memory(error) : HCEN_OK;
}

/* False without memory. */
static bool prepare(log_export *export, const hcen_profile *profile) {
  const hcen_catalog *catalog = hcen_profile_catalog(profile);
  export->heap = hcen_find_heap(catalog);
  export->totals = hcen_catalog_find_series(catalog, "cost-centres");
  export->gauges = hcen_catalog_find_series(catalog, "gc");
  export->identities = calloc(hcen_catalog_identity_count(catalog) + 1,
                              sizeof *export->identities);
  export->path_frames =
      calloc(hcen_catalog_path_count(catalog) + 1, sizeof *export->path_frames);
  if (!export->identities || !export->path_frames) return false;
  if (!export->heap.series) return true;
  export->breakdown = choose_breakdown(profile, export->heap.series);
  return hcen_label_bands(&export->heap, HCEN_LABELS_FOR_EVENTLOG);
}

static hcen_status write_log(log_export *export, hcen_profile *profile,
                             hcen_error *error) {
  hcen_log_writer *writer = &export->writer;
  hcen_log_start(writer);
  hcen_log_define_run(writer, profile);
  if (export->heap.series) {
    hcen_log_define_heap_profile(writer, profile, export->breakdown);
  } else if (!export->totals) {
    hcen_profile_warn(profile,
                      "there is no heap or cost-centres series, so the "
                      "eventlog has no samples");
  }
  define_identities(export, hcen_profile_catalog(profile));
  hcen_status status = hcen_profile_read(profile, write_event, export, error);
  /* A killed run must not come to look finished. */
  bool finished = status == HCEN_OK && !hcen_profile_stops_early(profile);
  return hcen_log_finish(writer, finished) ? status : hcen_fail_memory(error);
}

static hcen_status write_eventlog(hcen_profile *profile,
                                  const hcen_selection *selection, FILE *out,
                                  hcen_error *error) {
  (void)selection;
  hcen_status status = hcen_profile_scan(profile, error);
  if (status != HCEN_OK) return status;
  log_export export = {.writer = {.out = out}};
  status = prepare(&export, profile) ? write_log(&export, profile, error)
                                     : hcen_fail_memory(error);
  hcen_free_labels(&export.heap);
  free(export.identities);
  free(export.path_frames);
  return status;
}

const hcen_exporter hcen_eventlog_exporter = {
    .name = "eventlog", .binary = true, .write = write_eventlog};
