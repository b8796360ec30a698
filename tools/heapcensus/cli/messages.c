#include "tools/heapcensus/cli/messages.h"

#include <stdarg.h>
#include <time.h>

#include "lib/text/escape.h"
#include "lib/text/terminal.h"
#include "lib/text/units.h"

enum { LONGEST_MESSAGE = 2048, FIRST_DRAW_MS = 300, REDRAW_MS = 100 };

static bool progress_is_drawn;
static uint64_t next_draw_ms;

static uint64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void show_progress(uint64_t done, uint64_t total) {
  uint64_t now = now_ms();
  if (!next_draw_ms) next_draw_ms = now + FIRST_DRAW_MS;
  if (now < next_draw_ms) return;
  next_draw_ms = now + REDRAW_MS;
  if (!hcen_is_terminal(stderr)) return;
  fprintf(stderr, "\rreading %s", hcen_format_bytes(done).text);
  if (total) {
    fprintf(stderr, " of %s (%s)", hcen_format_bytes(total).text,
            hcen_format_share(done, total).text);
  }
  fputs("\033[K", stderr);
  progress_is_drawn = true;
}

void clear_progress(void) {
  if (progress_is_drawn) fputs("\r\033[K", stderr);
  progress_is_drawn = false;
}

void forbid_progress(void) {
  clear_progress();
  next_draw_ms = UINT64_MAX;
}

HCEN_PRINTF(3, 0)
static void print_message(hcen_style style, const char *lead,
                          const char *format, va_list arguments) {
  char text[LONGEST_MESSAGE];
  vsnprintf(text, sizeof text, format, arguments);
  fflush(stdout);
  clear_progress();
  hcen_set_style(stderr, style);
  fputs(lead, stderr);
  hcen_set_style(stderr, HCEN_PLAIN);
  hcen_print_escaped(stderr, text);
  fputc('\n', stderr);
}

void print_warning(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(HCEN_YELLOW, "heapcensus: warning: ", format, arguments);
  va_end(arguments);
}

int fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(HCEN_RED, "heapcensus: ", format, arguments);
  va_end(arguments);
  return STATUS_ERROR;
}

int fail_with(const hcen_error *error) { return fail("%s", error->message); }

int fail_memory(void) { return fail("out of memory"); }

int fail_usage(const command *misused, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_message(HCEN_RED, "heapcensus: ", format, arguments);
  va_end(arguments);
  fprintf(stderr, "See 'heapcensus %s --help'.\n", misused->name);
  return STATUS_ERROR;
}
