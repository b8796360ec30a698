/* Errors, and the ways in which a run ends. */
#ifndef SCHEME_RUNTIME_ERRORS_H
#define SCHEME_RUNTIME_ERRORS_H

#include <setjmp.h>

#include "examples/scheme/runtime/value.h"

#define FORMAT(at) __attribute__((format(printf, at, (at) + 1)))

typedef enum error_kind { PLAIN_ERROR, READ_ERROR, FILE_ERROR } error_kind;

/* The slots of an error object. Its header's site says where it arose. */
enum { ERROR_KIND, ERROR_MESSAGE, ERROR_IRRITANTS, ERROR_SLOTS };

/* While a program runs, a failure leaves its error object in `pending_error`
 * and jumps here. At other times it ends the run. */
extern jmp_buf *error_recovery;
extern value pending_error;

/* These raise a Scheme error at the current site, so whoever calls them must
 * own nothing that has to be freed. */
FORMAT(1) _Noreturn void fail(const char *format, ...);
FORMAT(2) _Noreturn void fail_on(value irritant, const char *format, ...);
FORMAT(2) _Noreturn void fail_as(error_kind kind, const char *format, ...);

/* Ends the run over a raised object that nothing handled. */
_Noreturn void report_unhandled(value raised);

/* Ends the run without touching the heap, which may be half collected. */
FORMAT(1) _Noreturn void fatal(const char *format, ...);

/* Ends the run in good order. */
_Noreturn void finish(int status);

#endif
