/* What heapcensus.scm loads: the start and end of the recording. */
#include <gc/gc.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapters/scheme/guile/heap.h"
#include "adapters/scheme/guile/objects.h"
#include "adapters/scheme/guile/recording.h"
#include "adapters/scheme/guile/stacks.h"

HCEN_API void hcen_guile_init(void);

static pid_t recording_process;

static bool is_recording(void) { return recording_process == getpid(); }

static SCM heap_census(void) {
  if (!is_recording()) return SCM_BOOL_F;
  hcen_guile_enter();
  GC_gcollect();
  bool written = hcen_guile_take_census();
  hcen_guile_drop_ticks();
  hcen_guile_leave();
  return scm_from_bool(written);
}

static SCM after_collection(void) {
  if (!is_recording()) return SCM_UNSPECIFIED;
  hcen_guile_enter();
  if (hcen_guile_census_is_due()) {
    hcen_guile_take_census();
    hcen_guile_drop_ticks();
  }
  hcen_guile_leave();
  return SCM_UNSPECIFIED;
}

static SCM census_marker(SCM text) {
  SCM_ASSERT_TYPE(scm_is_string(text), text, 1, "census-marker", "string");
  if (!is_recording()) return SCM_UNSPECIFIED;
  char *bytes = hcen_guile_text(text);
  hcen_guile_enter();
  if (bytes) hcen_marker(hcen_guile.recorder, bytes);
  hcen_flush(hcen_guile.recorder);
  hcen_guile_leave();
  free(bytes);
  return SCM_UNSPECIFIED;
}

static void *finish_in_guile(void *unused) {
  (void)unused;
  hcen_guile_enter();
  hcen_guile_stop_whole_run();
  GC_gcollect();
  hcen_guile_take_census();
  hcen_close(hcen_guile.recorder, NULL);
  hcen_guile.recorder = NULL;
  hcen_guile_leave();
  return NULL;
}

static void finish_recording(void) {
  if (is_recording()) scm_with_guile(finish_in_guile, NULL);
}

static hcen_recorder *open_recorder(SCM runtime, SCM job) {
  char *runtime_text = hcen_guile_text(runtime);
  char *job_text = hcen_guile_text(job);
  hcen_config config = {.size = sizeof config,
                        .options = &hcen_guile.options,
                        .runtime = runtime_text,
                        .job = job_text,
                        .describe = hcen_guile_describe_object,
                        .report = hcen_report_to_stderr};
  hcen_recorder *recorder = hcen_open(&config, NULL);
  free(runtime_text);
  free(job_text);
  return recorder;
}

/* Returns whether a recording began. */
static SCM start(SCM locate, SCM runtime, SCM job) {
  if (hcen_guile.locate) return SCM_BOOL_F; /* The module was reloaded. */
  hcen_guile.locate = scm_gc_protect_object(locate);
  hcen_options options = {.size = sizeof options};
  if (!hcen_options_from_env(&options, NULL, 0)) return SCM_BOOL_F;

  hcen_guile.options = options;
  hcen_guile.recorder = open_recorder(runtime, job);
  if (!hcen_guile.recorder) return SCM_BOOL_F;
  recording_process = getpid();
  (void)atexit(finish_recording);
  hcen_guile_enter();
  hcen_guile_sample_whole_run();
  hcen_guile_leave();
  return SCM_BOOL_T;
}

void hcen_guile_init(void) {
  hcen_guile_define_sampling();
  scm_c_define_gsubr("heap-census", 0, 0, 0, (scm_t_subr)heap_census);
  scm_c_define_gsubr("census-marker", 1, 0, 0, (scm_t_subr)census_marker);
  scm_c_define_gsubr("%after-collection", 0, 0, 0,
                     (scm_t_subr)after_collection);
  scm_c_define_gsubr("%start", 3, 0, 0, (scm_t_subr)start);
}
