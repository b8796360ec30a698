#include "examples/scheme/runtime/sites.h"

#include <ctype.h>
#include <string.h>

#include "examples/scheme/runtime/errors.h"
#include "examples/scheme/runtime/memory.h"
#include "examples/scheme/runtime/symbols.h"

enum { EXPRESSION_BYTES = 72 };

site_id current_site;

static ARRAY(site_info) sites;

site_id site_add(site_info info) {
  if (sites.count + 1 == SITE_LIMIT) {
    fatal("the program has too many expressions");
  }
  APPEND(sites, info);
  return (site_id)sites.count;
}

site_info *site_at(site_id site) { return &sites.items[site - 1]; }

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

/* Ends the phrase with dots at `length`, or before the character there. */
static void cut(phrase *out, size_t length) {
  while (length > 0 && continues_character(out->text[length])) length--;
  memcpy(out->text + length, "...", sizeof "...");
}

static void add(phrase *out, const char *text) {
  size_t length = strlen(out->text);
  strncat(out->text, text, sizeof out->text - 1 - length);
  if (length + strlen(text) >= sizeof out->text) {
    cut(out, sizeof out->text - sizeof "...");
  }
}

phrase site_expression(site_id site) {
  const site_info *info = site_at(site);
  phrase out = {{0}};
  size_t length = 0;
  for (size_t at = info->start; at < info->end; at++) {
    char byte = info->file->text[at];
    bool blank = byte == ' ' || iscntrl((unsigned char)byte);
    if (blank && length > 0 && out.text[length - 1] == ' ') continue;
    out.text[length++] = (char)(blank ? ' ' : byte);
    if (length > EXPRESSION_BYTES) {
      cut(&out, EXPRESSION_BYTES - strlen("..."));
      break;
    }
  }
  return out;
}

static const char *own_name(site_id lambda) {
  const site_info *info = site_at(lambda);
  return info->is_named ? symbol_name(numbered_symbol(info->name)) : "lambda";
}

/* The nearest lambda around `site` that a person would call a procedure. */
static site_id named_procedure(site_id site) {
  site_id lambda = site_at(site)->procedure;
  while (lambda && (site_at(lambda)->is_loop || !site_at(lambda)->is_named)) {
    lambda = site_at(lambda)->procedure;
  }
  return lambda;
}

phrase lambda_name(site_id lambda) {
  phrase out = {{0}};
  add(&out, own_name(lambda));
  if (!site_at(lambda)->is_named && named_procedure(lambda)) {
    add(&out, " in ");
    add(&out, own_name(named_procedure(lambda)));
  }
  return out;
}

/* The nearest lambda around `site` that is not a loop within another. */
static site_id shown_procedure(site_id site) {
  site_id lambda = site_at(site)->procedure;
  while (lambda && site_at(lambda)->is_loop && site_at(lambda)->procedure) {
    lambda = site_at(lambda)->procedure;
  }
  return lambda;
}

phrase site_procedure(site_id site) {
  site_id lambda = shown_procedure(site);
  return lambda ? lambda_name(lambda) : (phrase){"top level"};
}

static void add_environment(phrase *out, site_id lambda) {
  if (site_at(lambda)->procedure) {
    add_environment(out, site_at(lambda)->procedure);
    add(out, " ");
  }
  add(out, own_name(lambda));
}

phrase site_environment(site_id site) {
  phrase out = {{0}};
  site_id lambda = shown_procedure(site);
  if (lambda && !site_at(lambda)->is_named) lambda = named_procedure(lambda);
  if (lambda && site_at(lambda)->procedure) {
    add_environment(&out, site_at(lambda)->procedure);
  }
  return out;
}
