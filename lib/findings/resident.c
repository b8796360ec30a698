#include "lib/findings/resident.h"

#include <string.h>

#include "lib/profile/naming.h"
#include "lib/text/table.h"
#include "lib/text/units.h"

const hcen_part_name hcen_part_names[HCEN_PART_COUNT] = {
    [HCEN_PART_LIVE] = {"live_bytes", "live heap"},
    [HCEN_PART_GARBAGE] = {"garbage_bytes", "garbage not yet collected"},
    [HCEN_PART_COLLECTOR_FREE] = {"collector_free_bytes",
                                  "the collector's free space"},
    [HCEN_PART_STACK] = {"stack_bytes", "stacks"},
    [HCEN_PART_MALLOC_USED] = {"malloc_used_bytes", "malloc, in use"},
    [HCEN_PART_MALLOC_FREE] = {"malloc_free_bytes", "malloc, free"},
    [HCEN_PART_MAPPED] = {"mapped_bytes", "code and mapped files"},
    [HCEN_PART_LAZY_FREE] = {"lazy_free_bytes", "offered back to the kernel"},
    [HCEN_PART_RECORDING] = {"recording_bytes", "the recording's tables"},
    [HCEN_PART_OTHER] = {"other_bytes", "not accounted for"},
};

static uint64_t column_total(const hcen_frame *frame, const char *name) {
  size_t column = hcen_find_value(frame->series, name);
  return column < frame->series->value_count ? hcen_frame_total(frame, column)
                                             : 0;
}

bool hcen_read_resident_frame(const hcen_frame *frame,
                              hcen_resident_frame *read) {
  if (strcmp(frame->series->name, "process") != 0) return false;
  *read = (hcen_resident_frame){.time_ns = frame->time_ns,
                                .bytes = column_total(frame, "resident_bytes")};
  uint64_t known = 0;
  for (hcen_part part = 0; part < HCEN_PART_OTHER; part++) {
    read->parts[part] = column_total(frame, hcen_part_names[part].column);
    known = hcen_sum(known, read->parts[part]);
  }
  read->parts[HCEN_PART_OTHER] = known < read->bytes ? read->bytes - known : 0;
  return read->bytes > 0;
}

void hcen_resident_add(hcen_resident *resident,
                       const hcen_resident_frame *frame) {
  resident->frames++;
  resident->last = *frame;
  if (frame->bytes > resident->peak.bytes) resident->peak = *frame;
}

void hcen_resident_finish(hcen_resident *resident,
                          const hcen_profile *profile) {
  const char *limit = hcen_profile_note(profile, "memory_limit_bytes");
  uint64_t bytes;
  if (resident->frames && limit && hcen_parse_count(limit, &bytes)) {
    resident->limit_bytes = bytes;
  }
}

typedef struct measuring {
  hcen_selection window;
  hcen_resident *resident;
} measuring;

static hcen_status visit(void *context, const hcen_event *event,
                         hcen_error *error) {
  (void)error;
  const measuring *pass = context;
  hcen_resident_frame frame;
  if (event->kind == HCEN_EVENT_FRAME &&
      hcen_in_window(&pass->window, event->frame->time_ns) &&
      hcen_read_resident_frame(event->frame, &frame)) {
    hcen_resident_add(pass->resident, &frame);
  }
  return HCEN_OK;
}

hcen_status hcen_measure_resident(hcen_profile *profile,
                                  const hcen_request *request,
                                  hcen_resident *resident, hcen_error *error) {
  *resident = (hcen_resident){0};
  measuring pass = {.resident = resident};
  if (request) pass.window = request->window;
  hcen_status status = hcen_profile_read(profile, visit, &pass, error);
  if (status == HCEN_OK) hcen_resident_finish(resident, profile);
  return status;
}

static void add_row(hcen_table *table, hcen_style style, const char *label,
                    uint64_t at_peak, uint64_t peak, uint64_t at_end) {
  hcen_table_add_cell(table, style, label);
  hcen_table_add_cell(table, style, hcen_format_bytes(at_peak).text);
  hcen_table_add_cell(table, HCEN_DIM, hcen_format_share(at_peak, peak).text);
  hcen_table_add_cell(table, style, hcen_format_bytes(at_end).text);
}

bool hcen_resident_print(FILE *out, const hcen_resident *resident) {
  if (!resident->frames) return true;
  const hcen_resident_frame *peak = &resident->peak;
  const hcen_resident_frame *last = &resident->last;
  hcen_table table = {0};
  hcen_table_add_column(&table, "Resident memory", HCEN_LEFT);
  hcen_table_add_column(&table, "At its peak", HCEN_RIGHT);
  hcen_table_add_column(&table, "Share", HCEN_RIGHT);
  hcen_table_add_column(&table, "At the end", HCEN_RIGHT);
  for (hcen_part part = 0; part < HCEN_PART_COUNT; part++) {
    if (!peak->parts[part] && !last->parts[part]) continue;
    add_row(&table, HCEN_PLAIN, hcen_part_names[part].label, peak->parts[part],
            peak->bytes, last->parts[part]);
  }
  add_row(&table, HCEN_BOLD, "total", peak->bytes, peak->bytes, last->bytes);
  if (!hcen_table_finish(&table, out)) return false;
  if (resident->limit_bytes) {
    hcen_print(out, HCEN_PLAIN, "The cgroup's limit is %s.\n",
               hcen_format_bytes(resident->limit_bytes).text);
  }
  return true;
}

static void write_frame(hcen_json *json, const char *key,
                        const hcen_resident_frame *frame) {
  hcen_json_begin_object(json, key);
  hcen_json_seconds(json, "time", frame->time_ns);
  hcen_json_uint(json, "resident_bytes", frame->bytes);
  for (hcen_part part = 0; part < HCEN_PART_COUNT; part++) {
    hcen_json_uint(json, hcen_part_names[part].column, frame->parts[part]);
  }
  hcen_json_end_object(json);
}

void hcen_resident_write_json(hcen_json *json, const char *key,
                              const hcen_resident *resident) {
  if (!resident->frames) {
    hcen_json_string(json, key, NULL);
    return;
  }
  hcen_json_begin_object(json, key);
  write_frame(json, "peak", &resident->peak);
  write_frame(json, "last", &resident->last);
  if (resident->limit_bytes) {
    hcen_json_uint(json, "limit_bytes", resident->limit_bytes);
  }
  hcen_json_end_object(json);
}
