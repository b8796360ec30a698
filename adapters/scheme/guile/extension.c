/* What heapcensus.scm loads. */
#include <stdlib.h>

#include "adapters/scheme/guile/heap/types.h"
#include "adapters/scheme/guile/process.h"
#include "adapters/scheme/guile/safe_points.h"
#include "adapters/scheme/guile/sampling/time.h"
#include "adapters/scheme/guile/script.h"
#include "adapters/scheme/guile/threads/starts.h"
#include "adapters/scheme/guile/threads/waits.h"

HCEN_API void hcen_guile_init(void);

static SCM earlier_load_hook;

static SCM heap_census(void) {
  return scm_from_bool(hcen_guile.is_on && hcen_guile_census_now());
}

static SCM census_marker(SCM text) {
  SCM_ASSERT_TYPE(scm_is_string(text), text, 1, "census-marker", "string");
  if (!hcen_guile.is_on) return SCM_UNSPECIFIED;
  size_t size = (scm_c_string_length(text) + 2) * sizeof(uint32_t);
  char *bytes = malloc(size);
  if (!bytes) return SCM_UNSPECIFIED;
  hcen_guile_text(text, bytes, size);
  hcen_guile_enter();
  hcen_monitor_marker(hcen_guile_use_monitor(), bytes);
  hcen_guile_leave();
  free(bytes);
  return SCM_UNSPECIFIED;
}

static SCM on_load(SCM file) {
  char path[PATH_MAX];
  if (hcen_guile_text(file, path, sizeof path)) {
    hcen_guile_enter();
    const hcen_guile_file *loaded = hcen_guile_file_is_loading(path);
    if (!loaded || loaded->origin != HCEN_GUILE_RUNTIME)
      hcen_guile.awaits_script = false;
    hcen_guile_leave();
  }
  return scm_is_true(earlier_load_hook) ? scm_call_1(earlier_load_hook, file)
                                        : SCM_UNSPECIFIED;
}

static void watch_loads(void) {
  SCM variable = scm_c_public_variable("guile", "%load-hook");
  earlier_load_hook = scm_variable_ref(variable);
  scm_variable_set_x(
      variable, scm_c_make_gsubr("%on-load", 1, 0, 0, (scm_t_subr)on_load));
}

/* `own` is a compiled procedure of heapcensus.scm. */
static SCM start(SCM runtime, SCM own) {
  static bool has_started; /* The module may be reloaded. */
  if (has_started) return SCM_UNSPECIFIED;
  has_started = true;
  char runtime_text[HCEN_GUILE_TEXT], path[PATH_MAX];
  hcen_guile_text(runtime, runtime_text, sizeof runtime_text);
  bool has_script = hcen_guile_find_script(path);
  hcen_guile_files_start();
  hcen_guile_images_start();
  hcen_guile_modules_start();
  hcen_guile_types_start();
  hcen_guile_waits_start();
  hcen_guile_find_thread_primitive();

  hcen_guile_enter();
  hcen_guile_open_recording(runtime_text, has_script ? path : NULL);
  hcen_guile_disown_image((uintptr_t)SCM_PROGRAM_CODE(own));
  hcen_guile.awaits_script =
      has_script && !scm_is_pair(scm_program_arguments());
  if (has_script) hcen_guile_file_is_loading(path);
  hcen_guile_safe_points_start();
  hcen_guile_begin_recording();
  hcen_guile_leave();
  if (hcen_guile.is_on) watch_loads();
  return SCM_UNSPECIFIED;
}

void hcen_guile_init(void) {
  hcen_guile_define_sampling();
  scm_c_define_gsubr("heap-census", 0, 0, 0, (scm_t_subr)heap_census);
  scm_c_define_gsubr("census-marker", 1, 0, 0, (scm_t_subr)census_marker);
  scm_c_define_gsubr("%start", 2, 0, 0, (scm_t_subr)start);
}
