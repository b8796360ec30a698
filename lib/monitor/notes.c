#include "lib/monitor/notes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/cursor.h"
#include "lib/base/kernel_text.h"
#include "lib/monitor/cgroup.h"
#include "lib/monitor/forks.h"
#include "lib/monitor/thread.h"
#include "lib/record/provenance.h"

void hcen_spell_job(const hcen_host *host, const hcen_options *options,
                    char *job, size_t size) {
  size_t length = options->data
                      ? hcen_read_kernel_text("/proc/self/cmdline", job, size)
                      : 0;
  for (size_t i = 0; i + 1 < length; i++) {
    if (!job[i]) job[i] = ' ';
  }
  if (length > 0) return;
  bool has_script = host->script && host->script[0];
  snprintf(job, size, "%s%s%s", program_invocation_short_name,
           has_script ? " " : "", has_script ? host->script : "");
}

void hcen_note_unless_zero(hcen_recorder *recorder, const char *key,
                           uint64_t number) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, number);
  if (number) hcen_note(recorder, key, digits);
}

void hcen_notes_of_process(hcen_monitor *monitor) {
  hcen_recorder *recorder = monitor->recorder;
  hcen_note_unless_zero(recorder, "pid", (uint64_t)getpid());
  if (strchr(program_invocation_name, '/')) {
    hcen_note(recorder, "program", program_invocation_name);
  }
  hcen_note_unless_zero(recorder, "interval_ns", monitor->options.interval_ns);
  hcen_note_unless_zero(recorder, "memory_limit_bytes",
                        hcen_memory_limit("", "self"));
  if (monitor->options.data) hcen_note(recorder, "data", "on");
}

void hcen_notes_queue(hcen_monitor *monitor) {
  if (!monitor->has_new_notes) return;
  monitor->has_new_notes = false;
  const hcen_buffer *text = &monitor->notes.text;
  hcen_cursor cursor = hcen_cursor_over(text->bytes, text->length);
  while (cursor.left > 0) {
    const char *key = hcen_cursor_string(&cursor);
    hcen_note(monitor->recorder, key, hcen_cursor_string(&cursor));
  }
}

void hcen_notes_flush(hcen_monitor *monitor) {
  /* `describe` may tell of more. */
  do {
    hcen_notes_queue(monitor);
    if (monitor->recorder->queue.length > 0) hcen_flush(monitor->recorder);
  } while (monitor->has_new_notes);
}

bool hcen_can_flush_anywhere(const hcen_monitor *monitor) {
  const hcen_recorder *recorder = monitor->recorder;
  if (recorder->writing) return false;
  if (hcen_host_has(monitor, HCEN_DESCRIBES_ANYWHERE)) return true;
  for (size_t i = 0; i < recorder->newcomer_count; i++) {
    if (hcen_newcomer_needs_host(&recorder->newcomers[i])) return false;
  }
  return true;
}

/* A call of the host's that is under way will flush as it ends. */
static void write_soon(hcen_monitor *monitor) {
  if (atomic_load(&monitor->is_visited)) return;
  if (hcen_can_flush_anywhere(monitor)) {
    hcen_notes_flush(monitor);
  } else {
    atomic_store(&monitor->next_ns, 0);
    hcen_thread_update(monitor);
  }
}

hcen_status hcen_monitor_marker(hcen_monitor *monitor, const char *text) {
  if (!monitor) return HCEN_OK;
  if (!hcen_lock_if_recording(monitor)) {
    return hcen_recorder_status(monitor->recorder);
  }
  hcen_status status = hcen_marker(monitor->recorder, text);
  write_soon(monitor);
  hcen_unlock(monitor->recorder);
  return status;
}

static void note_lack(hcen_monitor *monitor, const char *kind, const char *what,
                      const char *sentence) {
  if (!what || !sentence || !hcen_lock_if_recording(monitor)) return;
  char key[128];
  snprintf(key, sizeof key, "%s.%s", kind, what);
  if (!hcen_fields_get(&monitor->notes, key)) {
    if (hcen_fields_set(&monitor->notes, key, sentence, HCEN_MAX_FIELDS) ==
        HCEN_ERROR_MEMORY) {
      hcen_recorder_starve(monitor->recorder);
    } else {
      monitor->has_new_notes = true;
      write_soon(monitor);
    }
  }
  hcen_unlock(monitor->recorder);
}

void hcen_monitor_missed(hcen_monitor *monitor, const char *what,
                         const char *sentence) {
  note_lack(monitor, "missed", what, sentence);
}

void hcen_monitor_skipped(hcen_monitor *monitor, const char *what,
                          const char *sentence) {
  note_lack(monitor, "skipped", what, sentence);
}
