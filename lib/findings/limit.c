/* When a process that leaks will reach the limit of its cgroup. */
#include <math.h>
#include <string.h>

#include "lib/findings/holder_names.h"
#include "lib/findings/inquiry.h"
#include "lib/text/units.h"

static void append_wait(hcen_buffer *out, double seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {
      {"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}};
  size_t unit = 0;
  while (unit + 1 < HCEN_COUNT_OF(units) && seconds < 2 * units[unit].seconds)
    unit++;
  hcen_buffer_printf(out, "%.0f %s", ceil(seconds / units[unit].seconds - 0.5),
                     units[unit].name);
}

/* The resident size lags a small leak, which then sets the pace. */
static double rate_of_growth(const hcen_inquiry *inquiry) {
  hcen_history resident;
  hcen_track_history(&inquiry->evidence.parts, HCEN_RESIDENT_TRACK, &resident);
  hcen_shape shape = hcen_shape_of(&resident, 1);
  const hcen_findings *findings = inquiry->findings;
  double leaking = 0;
  for (size_t i = 0; i < findings->suspect_count; i++) {
    leaking = fmax(leaking, findings->suspects[i].shape.bytes_per_second);
  }
  bool grows = hcen_shape_leaks(shape.kind) &&
               (leaking > 0 ||
                shape.rise_bytes > hcen_history_last(&resident).bytes / 2);
  return grows ? shape.bytes_per_second : leaking;
}

bool hcen_find_limit(hcen_inquiry *inquiry) {
  const hcen_resident *resident = &inquiry->evidence.resident;
  double rate = resident->limit_bytes ? rate_of_growth(inquiry) : 0;
  if (rate <= 0) return true;
  double limit = (double)resident->limit_bytes;
  double wait = fmax(limit - (double)resident->last.bytes, 0) / rate;
  hcen_finding *finding =
      hcen_add_finding(inquiry->findings, HCEN_FINDING_LIMIT, limit,
                       (double)resident->last.time_ns / 1e9 + wait);
  hcen_buffer text = {0};
  hcen_buffer_printf(
      &text,
      "At %s a second, the process reaches its cgroup's limit of %s about ",
      hcen_format_bytes(hcen_whole_bytes(rate)).text,
      hcen_format_bytes(resident->limit_bytes).text);
  append_wait(&text, wait);
  hcen_buffer_append_text(&text, " after the last frame.");
  finding->subject.name = strdup("the memory limit");
  finding->subject.summary = hcen_take_text(&text);
  return finding->subject.name && finding->subject.summary;
}
