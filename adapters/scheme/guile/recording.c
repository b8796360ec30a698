#include "adapters/scheme/guile/recording.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

hcen_guile_recording hcen_guile;

static pthread_mutex_t recorder_lock = PTHREAD_MUTEX_INITIALIZER;

/* Guile's own calls for blocking asyncs would run them on leaving. */
void hcen_guile_enter(void) {
  SCM_I_THREAD_DATA(scm_current_thread())->block_asyncs++;
  pthread_mutex_lock(&recorder_lock);
}

void hcen_guile_leave(void) {
  pthread_mutex_unlock(&recorder_lock);
  SCM_I_THREAD_DATA(scm_current_thread())->block_asyncs--;
}

/* scm_to_utf8_string would throw at a NUL. */
char *hcen_guile_text(SCM object) {
  if (scm_is_symbol(object)) object = scm_symbol_to_string(object);
  if (!scm_is_string(object)) return NULL;
  size_t length;
  char *bytes = scm_to_utf8_stringn(object, &length);
  char *text = strndup(length ? bytes : "", length);
  free(bytes);
  return text;
}

static char *text_at(SCM answer, size_t place) {
  return hcen_guile_text(scm_c_vector_ref(answer, place));
}

bool hcen_guile_locate(uint64_t address, hcen_guile_source *source) {
  hcen_guile_source_free(source);
  SCM answer = scm_call_1(hcen_guile.locate, scm_from_uint64(address));
  if (scm_is_false(answer)) return false;
  *source =
      (hcen_guile_source){.name = text_at(answer, 0),
                          .environment = text_at(answer, 1),
                          .expression = text_at(answer, 2),
                          .file = text_at(answer, 3),
                          .line = scm_to_uint64(scm_c_vector_ref(answer, 4)),
                          .column = scm_to_uint64(scm_c_vector_ref(answer, 5))};
  return true;
}

void hcen_guile_source_free(hcen_guile_source *source) {
  free(source->name);
  free(source->environment);
  free(source->expression);
  free(source->file);
  *source = (hcen_guile_source){0};
}
