#include "lib/text/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/text/escape.h"

enum { USUAL_LINE = 512 };

bool hcen_is_terminal(FILE *out) {
  const char *kind = getenv("TERM");
  return isatty(fileno(out)) && !(kind && strcmp(kind, "dumb") == 0);
}

size_t hcen_terminal_width(FILE *out) {
  struct winsize size;
  return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void hcen_set_style(FILE *out, hcen_style style) {
  static const int codes[] = {
      [HCEN_PLAIN] = 0,  [HCEN_BOLD] = 1,    [HCEN_DIM] = 2,  [HCEN_RED] = 31,
      [HCEN_GREEN] = 32, [HCEN_YELLOW] = 33, [HCEN_CYAN] = 36};
  const char *refusal = getenv("NO_COLOR");
  if ((refusal && *refusal) || !hcen_is_terminal(out)) return;
  fprintf(out, "\033[%dm", codes[style]);
}

/* Returns `fallback` if the text fits there or, cut short, if memory ran out.
 */
HCEN_PRINTF(2, 0)
static char *format_text(char fallback[USUAL_LINE], const char *format,
                         va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  char *text = fallback;
  if (vsnprintf(fallback, USUAL_LINE, format, arguments) >= USUAL_LINE &&
      vasprintf(&text, format, again) < 0) {
    text = fallback;
    memcpy(fallback + USUAL_LINE - sizeof "...\n", "...\n", sizeof "...\n");
  }
  va_end(again);
  return text;
}

void hcen_print(FILE *out, hcen_style style, const char *format, ...) {
  char line[USUAL_LINE];
  va_list arguments;
  va_start(arguments, format);
  char *text = format_text(line, format, arguments);
  va_end(arguments);
  bool ends_line = *text && format[strlen(format) - 1] == '\n';
  if (ends_line) text[strlen(text) - 1] = '\0';
  if (style != HCEN_PLAIN) hcen_set_style(out, style);
  hcen_print_escaped(out, text);
  if (style != HCEN_PLAIN) hcen_set_style(out, HCEN_PLAIN);
  if (ends_line) fputc('\n', out);
  if (text != line) free(text);
}
