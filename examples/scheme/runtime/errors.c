#include "examples/scheme/runtime/errors.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "examples/scheme/profiler/profiler.h"
#include "examples/scheme/runtime/objects.h"
#include "examples/scheme/runtime/printer.h"
#include "examples/scheme/runtime/stack.h"

enum { MESSAGE_BYTES = 512, IRRITANT_BYTES = 400, CALLERS_SHOWN = 8 };

jmp_buf *error_recovery;
value pending_error;

static _Noreturn void raise_error(error_kind kind, value irritants,
                                  const char *format, va_list arguments) {
  char message[MESSAGE_BYTES];
  vsnprintf(message, sizeof message, format, arguments);
  value contents[] = {fixnum(kind), make_string(message), irritants};
  pending_error = make_object(TYPE_ERROR, contents, ERROR_SLOTS);
  if (error_recovery) longjmp(*error_recovery, 1);
  report_unhandled(pending_error);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  raise_error(PLAIN_ERROR, NIL, format, arguments);
}

void fail_on(value irritant, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  raise_error(PLAIN_ERROR, cons(irritant, NIL), format, arguments);
}

void fail_as(error_kind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  raise_error(kind, NIL, format, arguments);
}

static void begin_report(site_id site) {
  fflush(stdout);
  if (site) {
    fprintf(stderr, "%s:%u: ", site_at(site)->file->name, site_at(site)->line);
  }
  fputs("error: ", stderr);
}

static void show(value v, print_style style) {
  port_state text = {.is_output = true};
  text_clear(&text.text);
  print(&text, v, style);
  bool is_long = style != DISPLAY && text.text.count > IRRITANT_BYTES;
  if (is_long) {
    fprintf(stderr, "%.*s...", IRRITANT_BYTES, text.text.items);
  } else {
    fputs(text.text.items, stderr);
  }
  free(text.text.items);
}

static void show_error(value error) {
  show(slots(error)[ERROR_MESSAGE], DISPLAY);
  value irritants = slots(error)[ERROR_IRRITANTS];
  for (int64_t left = list_length(irritants); left > 0; left--) {
    fputc(' ', stderr);
    show(car(irritants), WRITE);
    irritants = cdr(irritants);
  }
}

static void show_callers(void) {
  stack_walk walk = begin_walk(0);
  site_id site;
  for (int shown = 0; next_site(&walk, &site); shown++) {
    if (shown == CALLERS_SHOWN) {
      fputs("  ...\n", stderr);
      break;
    }
    fprintf(stderr, "  %s:%u: %s: %s\n", site_at(site)->file->name,
            site_at(site)->line, site_procedure(site).text,
            site_expression(site).text);
  }
}

void report_unhandled(value raised) {
  if (is(raised, TYPE_ERROR)) {
    begin_report(site_of(raised));
    show_error(raised);
  } else {
    begin_report(current_site);
    fputs("raised and not handled: ", stderr);
    show(raised, WRITE);
  }
  fputc('\n', stderr);
  show_callers();
  finish(EXIT_FAILURE);
}

void fatal(const char *format, ...) {
  begin_report(current_site);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  profiler_abandon();
  exit(EXIT_FAILURE);
}

void finish(int status) {
  profiler_stop();
  if (fflush(NULL) != 0 || ferror(stdout)) {
    fputs("error: some output could not be written\n", stderr);
    exit(EXIT_FAILURE);
  }
  exit(status);
}
