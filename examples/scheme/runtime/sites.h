/* Sites: numbered places in the program's text.
 *
 * Code moves, so its addresses cannot name anything for long. Each instruction
 * that calls, allocates or may fail carries a site instead. The site goes into
 * stack frames and object headers, and from there into errors and profiles.
 *
 * The library and evaluated data have no sites. Such code runs under the site
 * of the call that entered it, so what `map` allocates belongs to its caller.
 */
#ifndef SCHEME_RUNTIME_SITES_H
#define SCHEME_RUNTIME_SITES_H

#include "examples/scheme/runtime/value.h"

enum { NO_SITE = 0 };

/* A loaded file, kept for the whole run. */
typedef struct source_file {
  char *name;
  char *text;
} source_file;

/* A variable or a field. */
typedef struct slot_name {
  uint32_t symbol; /* Its number. */
  site_id site;    /* Where it is bound or declared. */
} slot_name;

typedef struct site_info {
  const source_file *file;
  uint32_t start, end; /* The expression's bytes in the file. */
  uint32_t line, column;
  site_id enclosing; /* The expression that needs this one's value. */
  site_id procedure; /* The lambda around it; none at the top level. */
  /* Only for a lambda: */
  bool is_lambda;
  bool is_loop; /* Made by a named `let` or by `do`. */
  bool is_named;
  uint32_t name; /* A symbol's number. */
  uint32_t captured_count;
  slot_name *captured; /* The variables that its closures hold. */
} site_info;

/* Where the program is now: new objects and errors are stamped with it. */
extern site_id current_site;

site_id site_add(site_info info);

/* Valid until the next site_add. Not for NO_SITE. */
site_info *site_at(site_id site);

/* Descriptions for people, cut to fit. */
typedef struct phrase {
  char text[160];
} phrase;

/* The expression as it was written, on one line. */
phrase site_expression(site_id site);

/* The procedure that contains the site. Loops count as part of theirs. */
phrase site_procedure(site_id site);

/* The names of the lambdas around that procedure, outermost first. */
phrase site_environment(site_id site);

/* What to call the closures of the lambda at `lambda`. */
phrase lambda_name(site_id lambda);

#endif
