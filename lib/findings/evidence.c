#include "lib/findings/evidence.h"

#include <string.h>

#include "lib/base/error.h"

static const char *const SERIES_NAMES[HCEN_OF_LIVE] = {
    [HCEN_OF_HEAP] = "heap",     [HCEN_OF_HOLDERS] = "holders",
    [HCEN_OF_SHARED] = "shared", [HCEN_OF_ORIGINS] = "origins",
    [HCEN_OF_WRITES] = "writes", [HCEN_OF_THREADS] = "threads",
    [HCEN_OF_WASTE] = "waste",   [HCEN_OF_PROCESS] = "process",
    [HCEN_OF_GC] = "gc"};

/* HCEN_SOURCE_COUNT for an event that is of no use. */
static hcen_source_series source_of(const hcen_evidence *evidence,
                                    const hcen_event *event) {
  if (event->kind != HCEN_EVENT_FRAME ||
      !hcen_in_window(&evidence->window, event->frame->time_ns)) {
    return HCEN_SOURCE_COUNT;
  }
  const hcen_series_info *series = event->frame->series;
  for (hcen_source_series source = 0; source < HCEN_OF_LIVE; source++) {
    if (strcmp(series->name, SERIES_NAMES[source]) != 0) continue;
    bool lacks_bytes = source <= HCEN_OF_HOLDERS &&
                       hcen_find_value(series, "bytes") == series->value_count;
    return lacks_bytes ? HCEN_SOURCE_COUNT : source;
  }
  return HCEN_SOURCE_COUNT;
}

/* Only a full collection measures the live bytes; other frames repeat them. */
static bool has_new_live_bytes(hcen_evidence *evidence,
                               const hcen_frame *frame) {
  size_t value = hcen_find_value(frame->series, "live_bytes");
  if (value != hcen_main_value(frame->series)) return false;
  uint64_t before = evidence->live_bytes;
  evidence->live_bytes = hcen_frame_total(frame, value);
  return evidence->live_bytes && evidence->live_bytes != before;
}

static hcen_status outline_event(void *context, const hcen_event *event,
                                 hcen_error *error) {
  hcen_evidence *evidence = context;
  evidence->goes_on |= event->kind == HCEN_EVENT_FRAME &&
                       event->frame->time_ns > evidence->window.to_ns;
  hcen_source_series source = source_of(evidence, event);
  if (source == HCEN_SOURCE_COUNT) return HCEN_OK;
  const hcen_frame *frame = event->frame;
  hcen_resident_frame resident;
  if (source == HCEN_OF_PROCESS) {
    if (!hcen_read_resident_frame(frame, &resident)) return HCEN_OK;
    hcen_resident_add(&evidence->resident, &resident);
  }
  bool added = hcen_outline_add(&evidence->outlines[source], frame);
  if (source == HCEN_OF_GC && has_new_live_bytes(evidence, frame)) {
    added &= hcen_outline_add(&evidence->outlines[HCEN_OF_LIVE], frame);
  }
  return added ? HCEN_OK : hcen_fail_memory(error);
}

static bool lay_out(hcen_evidence *evidence) {
  const hcen_outline *of = evidence->outlines;
  hcen_source_series heap = of[HCEN_OF_HEAP].frames      ? HCEN_OF_HEAP
                            : of[HCEN_OF_HOLDERS].frames ? HCEN_OF_HOLDERS
                                                         : HCEN_OF_LIVE;
  hcen_tree *holders = &evidence->holders;
  evidence->heap.meanings = holders->meanings = &evidence->meanings;
  evidence->heap.outline = &of[heap];
  holders->outline = &of[HCEN_OF_HOLDERS];
  /* A trace that finds no waste writes no frame of it. */
  const hcen_outline *traces =
      holders->outline->frames ? holders->outline : &of[HCEN_OF_WASTE];
  return hcen_meanings_load(&evidence->meanings, evidence->profile) &&
         hcen_tree_grow(&evidence->heap, false) &&
         hcen_tree_grow(holders, true) &&
         hcen_attach(&evidence->shared.rows, &of[HCEN_OF_SHARED],
                     &of[HCEN_OF_SHARED].columns, holders) &&
         hcen_attach(&evidence->origins, &of[HCEN_OF_ORIGINS],
                     &of[HCEN_OF_ORIGINS].columns, holders) &&
         hcen_attach(&evidence->threads, &of[HCEN_OF_THREADS],
                     &of[HCEN_OF_THREADS].columns, holders) &&
         hcen_attach(&evidence->waste, &of[HCEN_OF_WASTE], &traces->columns,
                     holders) &&
         hcen_tree_prepare(&evidence->heap) && hcen_tree_prepare(holders) &&
         hcen_sharing_tracks_prepare(&evidence->shared, holders) &&
         hcen_tracks_init(&evidence->parts, &of[HCEN_OF_PROCESS].columns, 0,
                          HCEN_RESIDENT_TRACK + 1) &&
         hcen_tracks_init(&evidence->allocated, &of[HCEN_OF_GC].columns, 0, 1);
}

static void track_process(hcen_evidence *evidence, const hcen_frame *frame) {
  hcen_resident_frame resident;
  if (!hcen_read_resident_frame(frame, &resident)) return;
  for (hcen_part part = 0; part < HCEN_PART_COUNT; part++) {
    evidence->parts.frame[part] = (double)resident.parts[part];
  }
  evidence->parts.frame[HCEN_RESIDENT_TRACK] = (double)resident.bytes;
  hcen_tracks_store(&evidence->parts, frame->time_ns);
}

static void track_collector(hcen_evidence *evidence, const hcen_frame *frame) {
  size_t allocated = hcen_find_value(frame->series, "allocated_bytes");
  if (frame->row_count) {
    evidence->allocated.frame[0] = hcen_row_value(frame, 0, allocated);
  }
  hcen_tracks_store(&evidence->allocated, frame->time_ns);
  if (has_new_live_bytes(evidence, frame) &&
      evidence->heap.outline == &evidence->outlines[HCEN_OF_LIVE]) {
    hcen_tree_add_frame(&evidence->heap, frame);
  }
}

static hcen_status track_event(void *context, const hcen_event *event,
                               hcen_error *error) {
  (void)error;
  hcen_evidence *evidence = context;
  hcen_source_series source = source_of(evidence, event);
  if (source == HCEN_SOURCE_COUNT) return HCEN_OK;
  const hcen_frame *frame = event->frame;
  const hcen_outline *outline = &evidence->outlines[source];
  /* The file of a running program has grown since the first pass. */
  if (frame->time_ns > outline->last_ns || !outline->frames) return HCEN_OK;
  if (outline == evidence->heap.outline) {
    hcen_tree_add_frame(&evidence->heap, frame);
  }
  switch (source) {
    case HCEN_OF_HOLDERS:
      hcen_tree_add_frame(&evidence->holders, frame);
      break;
    case HCEN_OF_SHARED:
      hcen_sharing_tracks_add(&evidence->shared, frame);
      break;
    case HCEN_OF_ORIGINS:
      hcen_attachment_add_frame(&evidence->origins, frame);
      break;
    case HCEN_OF_THREADS:
      hcen_attachment_add_frame(&evidence->threads, frame);
      break;
    case HCEN_OF_WASTE:
      hcen_attachment_add_frame(&evidence->waste, frame);
      break;
    case HCEN_OF_PROCESS:
      track_process(evidence, frame);
      break;
    case HCEN_OF_GC:
      track_collector(evidence, frame);
      break;
    default:
      break;
  }
  return HCEN_OK;
}

hcen_status hcen_gather_evidence(hcen_evidence *evidence, hcen_profile *profile,
                                 const hcen_selection *window,
                                 hcen_error *error) {
  evidence->profile = profile;
  evidence->window = *window;
  hcen_status status =
      hcen_profile_read(profile, outline_event, evidence, error);
  if (status != HCEN_OK) return status;
  hcen_resident_finish(&evidence->resident, profile);
  if (!lay_out(evidence)) return hcen_fail_memory(error);
  evidence->live_bytes = 0;
  status = hcen_profile_read(profile, track_event, evidence, error);
  hcen_tree_leave_out_loans(&evidence->holders);
  return status;
}

void hcen_evidence_free(hcen_evidence *evidence) {
  for (size_t i = 0; i < HCEN_SOURCE_COUNT; i++) {
    hcen_outline_free(&evidence->outlines[i]);
  }
  hcen_meanings_free(&evidence->meanings);
  hcen_tree_free(&evidence->heap);
  hcen_tree_free(&evidence->holders);
  hcen_sharing_tracks_free(&evidence->shared);
  hcen_attachment_free(&evidence->origins);
  hcen_attachment_free(&evidence->threads);
  hcen_attachment_free(&evidence->waste);
  hcen_tracks_free(&evidence->parts);
  hcen_tracks_free(&evidence->allocated);
}
