#include "lib/findings/findings.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/error.h"
#include "lib/findings/growth.h"
#include "lib/findings/source_files.h"
#include "lib/findings/suspect.h"
#include "lib/profile/naming.h"

typedef struct hcen_leak_finder {
  hcen_selection window;
  hcen_track heap;
  hcen_track holders;
  char *directory; /* Where the program ran. */
  char *job;
} hcen_leak_finder;

typedef struct hcen_leak_options {
  const char *source_folder, *profile_path;
} hcen_leak_options;

static hcen_leak_finder *hcen_leak_finder_new(void) {
  return calloc(1, sizeof(hcen_leak_finder));
}

static void hcen_leak_finder_free(hcen_leak_finder *finder) {
  if (!finder) return;
  hcen_timeline_free(finder->heap.timeline);
  hcen_timeline_free(finder->holders.timeline);
  free(finder->directory);
  free(finder->job);
  free(finder);
}

static bool add_frame(hcen_track *track, const hcen_frame *frame) {
  if (!track->timeline) {
    hcen_timeline_options options = {
        .value = hcen_find_value(frame->series, "bytes"),
        .max_columns = HCEN_HISTORY_CAPACITY,
    };
    if (options.value == frame->series->value_count) return true;
    track->series = frame->series;
    track->timeline = hcen_timeline_new(&options);
  }
  return track->timeline && hcen_timeline_add(track->timeline, frame);
}

static bool keep_note(char **kept, const char *key, const hcen_event *note) {
  if (strcmp(note->key, key) != 0) return true;
  free(*kept);
  *kept = strdup(note->text);
  return *kept != NULL;
}

static bool hcen_leak_finder_add(hcen_leak_finder *finder,
                                 const hcen_event *event) {
  if (event->kind == HCEN_EVENT_NOTE) {
    return keep_note(&finder->directory, "directory", event) &&
           keep_note(&finder->job, "job", event);
  }
  if (event->kind != HCEN_EVENT_FRAME ||
      !hcen_in_window(&finder->window, event->frame->time_ns))
    return true;
  const char *series = event->frame->series->name;
  if (strcmp(series, "heap") == 0)
    return add_frame(&finder->heap, event->frame);
  if (strcmp(series, "holders") != 0) return true;
  return add_frame(&finder->holders, event->frame);
}

static bool describe_suspects(hcen_findings *findings,
                              const hcen_growth *growth,
                              hcen_source_files *sources) {
  while (findings->suspect_count < growth->cluster_count &&
         findings->suspect_count < HCEN_MAX_SUSPECTS) {
    const hcen_cluster *cluster = &growth->clusters[findings->suspect_count];
    hcen_suspect *suspect = &findings->suspects[findings->suspect_count++];
    if (!hcen_describe_suspect(suspect, growth, cluster, sources)) return false;
  }
  return true;
}

static bool judge(hcen_findings *findings, hcen_growth *growth,
                  hcen_source_files *sources) {
  findings->verdict = HCEN_VERDICT_TOO_FEW_FRAMES;
  const hcen_timeline *heap = growth->heap.timeline;
  if (!heap) return true;
  findings->frames = hcen_timeline_frame_count(heap);
  hcen_history_start(&growth->total, heap);
  hcen_history_add(&growth->total, heap, HCEN_ALL_BANDS);
  findings->heap_shape = hcen_shape_of(&growth->total);
  if (findings->heap_shape.kind == HCEN_SHAPE_UNKNOWN) return true;

  if (!hcen_judge_bands(growth) || !hcen_share_out_growth(growth) ||
      !hcen_cluster_shares(growth)) {
    return false;
  }
  findings->verdict =
      growth->cluster_count > 0 ? HCEN_VERDICT_LEAK : HCEN_VERDICT_NO_LEAK;
  return describe_suspects(findings, growth, sources);
}

static hcen_findings *hcen_find_leaks(const hcen_leak_finder *finder,
                                      const hcen_leak_options *options) {
  hcen_findings *findings = calloc(1, sizeof *findings);
  if (!findings) return NULL;
  hcen_source_files sources = {.run_folder = finder->directory,
                               .job = finder->job};
  if (options) {
    sources.given_folder = options->source_folder;
    sources.profile_path = options->profile_path;
  }
  hcen_growth growth = {
      .heap = finder->heap.timeline ? finder->heap : finder->holders,
      .holders = finder->holders,
  };
  bool done = judge(findings, &growth, &sources) &&
              hcen_word_findings(findings, &growth);
  hcen_growth_free(&growth);
  hcen_source_files_free(&sources);
  if (done) return findings;
  hcen_findings_free(findings);
  return NULL;
}

static hcen_status feed(void *finder, const hcen_event *event,
                        hcen_error *error) {
  return hcen_leak_finder_add(finder, event) ? HCEN_OK
                                             : hcen_fail_memory(error);
}

hcen_status hcen_find(hcen_profile *profile, const hcen_request *request,
                      hcen_findings **findings, hcen_error *error) {
  *findings = NULL;
  hcen_leak_finder *finder = hcen_leak_finder_new();
  if (!finder) return hcen_fail_memory(error);
  if (request) finder->window = request->window;
  hcen_status status = hcen_profile_read(profile, feed, finder, error);
  if (status == HCEN_OK) {
    hcen_leak_options options = {
        .source_folder = request ? request->source_folder : NULL,
        .profile_path = hcen_profile_name(profile)};
    *findings = hcen_find_leaks(finder, &options);
    status = *findings ? hcen_measure_resident(profile, request,
                                               &(*findings)->resident, error)
                       : hcen_fail_memory(error);
  }
  if (status == HCEN_OK) {
    (*findings)->incomplete =
        hcen_profile_stops_early(profile) && !finder->window.has_end;
    (*findings)->certain = !(*findings)->incomplete;
  }
  hcen_leak_finder_free(finder);
  return status;
}

static void free_suspect(hcen_suspect *suspect) {
  free(suspect->subject.name);
  free(suspect->subject.summary);
  for (size_t i = 0; i < suspect->subject.member_count; i++) {
    free(suspect->subject.members[i].name);
  }
  for (size_t i = 0; i < suspect->subject.holder_count; i++)
    free(suspect->subject.holders[i]);
  free((void *)suspect->subject.holders);
  for (size_t i = 0; i < suspect->subject.site_count; i++) {
    free(suspect->subject.sites[i].name);
    free(suspect->subject.sites[i].file);
    free(suspect->subject.sites[i].source);
  }
}

void hcen_findings_free(hcen_findings *findings) {
  if (!findings) return;
  for (size_t i = 0; i < findings->suspect_count; i++) {
    free_suspect(&findings->suspects[i]);
  }
  free(findings->summary);
  free(findings->advice);
  free(findings);
}

const char *hcen_verdict_word(hcen_verdict verdict) {
  static const char *const words[] = {
      [HCEN_VERDICT_NO_LEAK] = "no-leak",
      [HCEN_VERDICT_LEAK] = "leak",
      [HCEN_VERDICT_TOO_FEW_FRAMES] = "too-few-frames",
  };
  return words[verdict];
}
