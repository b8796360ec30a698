#include "adapters/scheme/guile/recording.h"

#include <pthread.h>
#include <unistd.h>

hcen_guile_recording hcen_guile;

static pthread_mutex_t adapter_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_inside;

void hcen_guile_lock(void) { pthread_mutex_lock(&adapter_lock); }
bool hcen_guile_try_lock(void) { return !pthread_mutex_trylock(&adapter_lock); }
void hcen_guile_unlock(void) { pthread_mutex_unlock(&adapter_lock); }

/* Guile's own calls for blocking asyncs would run them on leaving. */
void hcen_guile_enter(void) {
  SCM_I_THREAD_DATA(scm_current_thread())->block_asyncs++;
  hcen_guile_lock();
  is_inside = true;
}

void hcen_guile_leave(void) {
  is_inside = false;
  hcen_guile_unlock();
  SCM_I_THREAD_DATA(scm_current_thread())->block_asyncs--;
}

bool hcen_guile_is_inside(void) { return is_inside; }

hcen_monitor *hcen_guile_use_monitor(void) {
  if (!hcen_guile.process) hcen_guile.process = getpid();
  return hcen_guile.monitor;
}

uint64_t hcen_guile_thrift(void) {
  enum { AMPLE_BUDGET_PPM = 100000 };
  uint64_t budget = hcen_monitor_options(hcen_guile.monitor)->budget_ppm;
  return budget ? (AMPLE_BUDGET_PPM + budget - 1) / budget : 1;
}

bool hcen_guile_hides_data(void) {
  return hcen_guile.monitor && !hcen_monitor_options(hcen_guile.monitor)->data;
}

static char *put_utf8(char *out, uint32_t code) {
  unsigned more = code > 0xffff ? 3 : code > 0x7ff ? 2 : code > 0x7f;
  *out++ = (char)(more ? 0xff80U >> more | code >> 6 * more : code);
  while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
  return out;
}

/* A symbol and a string point at a buffer: a tag, a length, then characters of
 * one byte or four. A string may be part of its buffer, or of another string.
 */
bool hcen_guile_text(SCM object, char *out, size_t size) {
  *out = '\0';
  if (!scm_is_symbol(object) && !scm_is_string(object)) return false;
  SCM buffer = SCM_CELL_OBJECT_1(object);
  size_t start = 0, length = SCM_CELL_WORD_1(buffer);
  if (scm_is_string(object)) {
    start = SCM_CELL_WORD_2(object);
    length = SCM_CELL_WORD_3(object);
    if (scm_is_string(buffer)) {
      start += SCM_CELL_WORD_2(buffer);
      buffer = SCM_CELL_OBJECT_1(buffer);
    }
  }
  bool is_wide = SCM_CELL_WORD_0(buffer) & SCM_I_STRINGBUF_F_WIDE;
  const void *characters = SCM_CELL_OBJECT_LOC(buffer, 2);
  const char *limit = out + size - sizeof(uint32_t);
  for (size_t i = start; i < start + length && out < limit; i++)
    out = put_utf8(out, is_wide ? ((const uint32_t *)characters)[i]
                                : ((const uint8_t *)characters)[i]);
  *out = '\0';
  return true;
}
