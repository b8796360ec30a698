#include "lib/findings/findings_output.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "lib/profile/naming.h"
#include "lib/text/table.h"
#include "lib/text/terminal.h"
#include "lib/text/units.h"

enum { TEXT_WIDTH = 79 };

static const char INDENT[] = "   ";

static void print_wrapped(FILE *out, hcen_style style, const char *indent,
                          const char *text) {
  size_t room = TEXT_WIDTH - strlen(indent);
  while (*text) {
    size_t length = strlen(text);
    const char *space = length > room ? memrchr(text, ' ', room + 1) : NULL;
    if (space) length = (size_t)(space - text);
    hcen_print(out, style, "%s%.*s\n", indent, (int)length, text);
    text += length + (space != NULL);
  }
}

/* The heading stands beside the first of its lines. */
static void print_heading(FILE *out, const char *heading, size_t line) {
  hcen_print(out, HCEN_DIM, "%s%-14s", INDENT, line == 0 ? heading : "");
}

/* NULL if it repeats the name, or is only a type variable. */
static const char *telling_type(const hcen_member *member) {
  const char *type = hcen_identity_field(member->bucket->identity, "type");
  if (!type || islower((unsigned char)type[0])) return NULL;
  return strstr(member->name, type) ? NULL : type;
}

static void print_members(FILE *out, const hcen_subject *subject,
                          const char *heading) {
  for (size_t i = 0; i < subject->member_count; i++) {
    const hcen_member *member = &subject->members[i];
    if (member->bytes < 1 || member->bytes < subject->members[0].bytes / 100)
      break;
    const char *type = telling_type(member);
    print_heading(out, heading, i);
    hcen_print(out, HCEN_PLAIN, "%9s  %s%s%s\n",
               hcen_format_bytes(hcen_whole_bytes(member->bytes)).text,
               member->name, type ? " :: " : "", type ? type : "");
  }
}

static void print_holders(FILE *out, const hcen_subject *subject) {
  for (size_t i = 0; i < subject->holder_count; i++) {
    print_heading(out, "Held by", i);
    hcen_print(out, HCEN_PLAIN, "%s%s\n", i > 0 ? "> " : "",
               subject->holders[i]);
  }
}

static void print_sites(FILE *out, const hcen_subject *subject) {
  static const char *const headings[] = {[HCEN_SITE_ALLOCATES] = "Allocated at",
                                         [HCEN_SITE_HOLDS] = "Held at",
                                         [HCEN_SITE_WRITES] = "Put there at",
                                         [HCEN_SITE_STARTS] = "Started at",
                                         [HCEN_SITE_RECURSES] = "Recurses at"};
  for (size_t i = 0; i < subject->site_count; i++) {
    const hcen_site *site = &subject->sites[i];
    print_heading(out, headings[site->role],
                  i > 0 && site[-1].role == site->role);
    hcen_print(out, HCEN_CYAN, "%s:%" PRIu64, site->file, site->line);
    hcen_print(out, HCEN_PLAIN, "  %s\n", site->name);
    if (!site->source) continue;
    print_heading(out, "", 0);
    hcen_print(out, HCEN_YELLOW, "  | %s\n", site->source);
  }
}

static void print_subject(FILE *out, const char *title,
                          const hcen_subject *subject, const char *heading) {
  fputc('\n', out);
  hcen_print(out, HCEN_BOLD, "%s %s\n", title, subject->name);
  print_wrapped(out, HCEN_PLAIN, INDENT, subject->summary);
  if (subject->member_count + subject->holder_count) fputc('\n', out);
  print_members(out, subject, heading);
  print_holders(out, subject);
  print_sites(out, subject);
}

static void print_suspect(FILE *out, const hcen_suspect *suspect,
                          size_t place) {
  char title[24];
  (void)snprintf(title, sizeof title, "%zu.", place + 1);
  print_subject(out, title, &suspect->subject, "What grows");
  for (size_t i = 0; i < suspect->other_holder_count; i++) {
    const hcen_other_holder *other = &suspect->other_holders[i];
    print_heading(out, "Shared with", i);
    hcen_print(out, HCEN_PLAIN, "%9s  %s\n",
               hcen_format_bytes(other->bytes).text, other->name);
  }
}

bool hcen_growers_print(FILE *out, const hcen_findings *findings) {
  if (!findings->grower_count) return true;
  hcen_table table = {0};
  hcen_table_add_column(&table, "Grew by", HCEN_RIGHT);
  hcen_table_add_column(&table, "To", HCEN_RIGHT);
  hcen_table_add_column(&table, "Shape", HCEN_LEFT);
  hcen_table_add_column(&table, "What grew most", HCEN_LEFT);
  for (size_t i = 0; i < findings->grower_count; i++) {
    const hcen_grower *grower = &findings->growers[i];
    const hcen_grower *first = &findings->growers[0];
    if (grower->last_bytes - grower->first_bytes <
        (first->last_bytes - first->first_bytes) / 100)
      break;
    hcen_table_add_cell(
        &table, HCEN_PLAIN,
        hcen_format_change(grower->first_bytes, grower->last_bytes, "bytes")
            .text);
    hcen_table_add_cell(&table, HCEN_PLAIN,
                        hcen_format_bytes(grower->last_bytes).text);
    hcen_table_add_cell(&table, HCEN_DIM, hcen_shape_word(grower->shape));
    hcen_table_add_cell(&table, HCEN_PLAIN, grower->name);
  }
  fputc('\n', out);
  return hcen_table_finish(&table, out);
}

bool hcen_findings_print(FILE *out, const hcen_findings *findings) {
  static const hcen_style styles[] = {
      [HCEN_VERDICT_NO_LEAK] = HCEN_GREEN,
      [HCEN_VERDICT_LEAK] = HCEN_RED,
      [HCEN_VERDICT_TOO_FEW_FRAMES] = HCEN_YELLOW,
  };
  static const char *const titles[] = {[HCEN_FINDING_PEAK] = "Peak:",
                                       [HCEN_FINDING_WASTE] = "Waste:",
                                       [HCEN_FINDING_LIMIT] = "Ahead:"};
  print_wrapped(out,
                findings->certain ? styles[findings->verdict] : HCEN_YELLOW, "",
                findings->summary);
  for (size_t i = 0; i < findings->suspect_count; i++) {
    print_suspect(out, &findings->suspects[i], i);
  }
  for (size_t i = 0; i < findings->finding_count; i++) {
    const hcen_finding *finding = &findings->findings[i];
    print_subject(out, titles[finding->kind], &finding->subject, "What it is");
  }
  bool printed = hcen_growers_print(out, findings);
  if (findings->resident.frames) fputc('\n', out);
  printed &= hcen_resident_print(out, &findings->resident);
  if (findings->advice) {
    fputc('\n', out);
    print_wrapped(out, HCEN_PLAIN, "", findings->advice);
  }
  return printed;
}
