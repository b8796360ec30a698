#include "lib/text/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "lib/text/escape.h"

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

void hcen_print(FILE *out, hcen_style style, const char *format, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (length < 0) {
    fputs("(out of memory)\n", out);
    return;
  }
  bool ends_line = *format && format[strlen(format) - 1] == '\n';
  if (ends_line) text[length - 1] = '\0';
  if (style != HCEN_PLAIN) hcen_set_style(out, style);
  hcen_print_escaped(out, text);
  if (style != HCEN_PLAIN) hcen_set_style(out, HCEN_PLAIN);
  if (ends_line) fputc('\n', out);
  free(text);
}
