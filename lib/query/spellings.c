#include "lib/query/spellings.h"

#include <string.h>

#include "lib/ghc/meaning/meaning.h"
#include "lib/profile/naming.h"
#include "lib/text/escape.h"

/* Some exports have underscores for spaces. */
static bool reads_as(const char *name, const char *typed) {
  while (*name && (*name == *typed || (*name == ' ' && *typed == '_'))) {
    name++;
    typed++;
  }
  return !*name && !*typed;
}

/* Whether `typed` is what follows one of the `marks` in the name. */
static bool is_end_of(const char *name, const char *typed, const char *marks) {
  size_t whole = strlen(name), end = strlen(typed);
  return end > 0 && end < whole && strchr(marks, name[whole - end - 1]) &&
         strcmp(name + whole - end, typed) == 0;
}

/* A name may lack its package, "main:", or its serial number, "(367)". */
static bool is_spelling(const char *name, const char *typed) {
  return reads_as(name, typed) || is_end_of(name, typed, ":)");
}

static void append_name(hcen_buffer *out, const hcen_identity *identity) {
  hcen_append_escaped(out, hcen_identity_name(identity));
}

static void append_band(hcen_buffer *out, const hcen_identity *identity) {
  hcen_buffer_printf(out, "%s@", hcen_identity_name(identity));
  hcen_append_location(out, identity);
}

static bool has_printed_name(const hcen_identity *identity, const char *typed,
                             hcen_buffer *scratch) {
  static void (*const spellings[])(hcen_buffer *, const hcen_identity *) = {
      append_name, append_band, hcen_append_site};
  for (size_t i = 0; i < HCEN_COUNT_OF(spellings) && !scratch->failed; i++) {
    hcen_buffer_truncate(scratch, 0);
    spellings[i](scratch, identity);
    const char *name = hcen_buffer_text(scratch);
    /* After the colon of a site comes only its line. */
    bool has_line = strpbrk(name, "(@") && !strpbrk(typed, "(@");
    if (has_line ? reads_as(name, typed) : is_spelling(name, typed)) {
      return true;
    }
  }
  return is_spelling(hcen_identity_name(identity), typed);
}

/* As `leaks` words it, with or without its line. */
static bool has_plain_name(const hcen_identity *identity, const char *typed,
                           hcen_buffer *scratch) {
  for (int is_thunk = 0; is_thunk < 2 && !scratch->failed; is_thunk++) {
    hcen_buffer_truncate(scratch, 0);
    hcen_ghc_append_plain_name(scratch, hcen_identity_name(identity), is_thunk);
    if (strcmp(hcen_buffer_text(scratch), typed) == 0) return true;
    hcen_buffer_append_text(scratch, " (");
    hcen_append_location(scratch, identity);
    hcen_buffer_append_text(scratch, ")");
    if (strcmp(hcen_buffer_text(scratch), typed) == 0) return true;
  }
  return false;
}

hcen_match hcen_match_name(const hcen_bucket *bucket, const char *typed,
                           hcen_buffer *scratch) {
  static const char *const parts[] = {"kind", "type", "label", "table"};
  const hcen_identity *identity = bucket->identity;
  if (strcmp(bucket->id, typed) == 0 ||
      has_printed_name(identity, typed, scratch)) {
    return HCEN_MATCHES_NAME;
  }
  for (size_t i = 0; i < HCEN_COUNT_OF(parts); i++) {
    const char *part = hcen_identity_field(identity, parts[i]);
    if (part && reads_as(part, typed)) return HCEN_MATCHES_PART;
  }
  return is_end_of(hcen_identity_name(identity), typed, ".") ||
                 has_plain_name(identity, typed, scratch)
             ? HCEN_MATCHES_PART
             : HCEN_NO_MATCH;
}
