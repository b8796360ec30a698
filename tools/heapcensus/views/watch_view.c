#include "tools/heapcensus/views/watch_view.h"

#include "lib/findings/findings_output.h"
#include "lib/query/overview.h"
#include "lib/text/terminal.h"
#include "lib/text/units.h"
#include "tools/heapcensus/cli/messages.h"
#include "tools/heapcensus/io/output.h"
#include "tools/heapcensus/views/findings_json.h"

static int print_line(const hcen_profile *profile,
                      const hcen_findings *findings, uint64_t time_ns) {
  hcen_json json = begin_json();
  hcen_json_seconds(&json, "time", time_ns);
  hcen_json_bool(&json, "finished", !hcen_profile_stops_early(profile));
  if (findings->resident.frames) {
    hcen_json_uint(&json, "resident_bytes", findings->resident.last.bytes);
  }
  write_findings_members(&json, findings);
  return finish_json(&json);
}

/* It fits one screen, which the whole of `leaks` would not. */
static int redraw(const hcen_profile *profile, const hcen_findings *findings,
                  uint64_t time_ns) {
  enum { MOST_SUSPECTS_SHOWN = 3 };
  const char *job = hcen_profile_note(profile, "job");
  fputs("\033[H\033[2J", stdout);
  hcen_print(stdout, HCEN_BOLD, "%s at %s%s\n",
             job ? job : hcen_profile_name(profile),
             hcen_format_time(time_ns).text,
             hcen_profile_stops_early(profile) ? "" : ", finished");
  hcen_print(stdout,
             findings->verdict == HCEN_VERDICT_LEAK ? HCEN_RED : HCEN_PLAIN,
             "%s\n", findings->summary);
  for (size_t i = 0; i < findings->suspect_count && i < MOST_SUSPECTS_SHOWN;
       i++) {
    const hcen_subject *subject = &findings->suspects[i].subject;
    hcen_print(stdout, HCEN_PLAIN, "  %s. %s\n", subject->name,
               subject->summary);
  }
  if (findings->resident.frames) putchar('\n');
  return hcen_resident_print(stdout, &findings->resident) &&
                 hcen_growers_print(stdout, findings)
             ? STATUS_DONE
             : fail_memory();
}

int print_progress(hcen_profile *profile, const hcen_findings *findings,
                   bool wants_json) {
  hcen_overview overview;
  hcen_error error;
  hcen_status status = hcen_take_overview(profile, 1, &overview, &error);
  uint64_t time_ns = overview.end_ns;
  hcen_overview_free(&overview);
  if (status != HCEN_OK) return fail_with(&error);
  return wants_json || !hcen_is_terminal(stdout)
             ? print_line(profile, findings, time_ns)
             : redraw(profile, findings, time_ns);
}
