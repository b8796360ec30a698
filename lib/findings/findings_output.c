#include "lib/findings/findings_output.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "lib/profile/naming.h"
#include "lib/text/terminal.h"
#include "lib/text/units.h"

enum { TEXT_WIDTH = 79 };

static const char INDENT[] = "   ";

static const char *role_word(hcen_site_role role) {
  return role == HCEN_SITE_HOLDS ? "holds" : "allocates";
}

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

static void print_members(FILE *out, const hcen_suspect *suspect) {
  for (size_t i = 0; i < suspect->subject.member_count; i++) {
    const hcen_member *member = &suspect->subject.members[i];
    if (i > 0 && member->bytes < suspect->shape.rise_bytes / 100) break;
    const char *type = telling_type(member);
    print_heading(out, "What grows", i);
    hcen_print(out, HCEN_PLAIN, "%9s  %s%s%s\n",
               hcen_format_bytes(hcen_whole_bytes(member->bytes)).text,
               member->name, type ? " :: " : "", type ? type : "");
  }
}

static void print_holders(FILE *out, const hcen_suspect *suspect) {
  for (size_t i = 0; i < suspect->subject.holder_count; i++) {
    print_heading(out, "Held by", i);
    hcen_print(out, HCEN_PLAIN, "%s%s\n", i > 0 ? "> " : "",
               suspect->subject.holders[i]);
  }
}

static void print_sites(FILE *out, const hcen_suspect *suspect,
                        hcen_site_role role, const char *heading) {
  size_t printed = 0;
  for (size_t i = 0; i < suspect->subject.site_count; i++) {
    const hcen_site *site = &suspect->subject.sites[i];
    if (site->role != role) continue;
    print_heading(out, heading, printed++);
    hcen_print(out, HCEN_CYAN, "%s:%" PRIu64, site->file, site->line);
    hcen_print(out, HCEN_PLAIN, "  %s\n", site->name);
    if (!site->source) continue;
    print_heading(out, heading, printed);
    hcen_print(out, HCEN_YELLOW, "  | %s\n", site->source);
  }
}

void hcen_findings_print(FILE *out, const hcen_findings *findings) {
  static const hcen_style styles[] = {
      [HCEN_VERDICT_NO_LEAK] = HCEN_GREEN,
      [HCEN_VERDICT_LEAK] = HCEN_RED,
      [HCEN_VERDICT_TOO_FEW_FRAMES] = HCEN_YELLOW,
  };
  print_wrapped(out, styles[findings->verdict], "", findings->summary);
  for (size_t i = 0; i < findings->suspect_count; i++) {
    const hcen_suspect *suspect = &findings->suspects[i];
    fputc('\n', out);
    hcen_print(out, HCEN_BOLD, "%zu. %s\n", i + 1, suspect->subject.name);
    print_wrapped(out, HCEN_PLAIN, INDENT, suspect->subject.summary);
    fputc('\n', out);
    print_members(out, suspect);
    print_holders(out, suspect);
    print_sites(out, suspect, HCEN_SITE_ALLOCATES, "Allocated at");
    print_sites(out, suspect, HCEN_SITE_HOLDS, "Held at");
  }
  if (!findings->advice) return;
  fputc('\n', out);
  print_wrapped(out, HCEN_PLAIN, "", findings->advice);
}

static void write_member(hcen_json *json, const hcen_member *member) {
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "id", member->bucket->id);
  hcen_json_string(json, "name", member->name);
  hcen_json_uint(json, "bytes", hcen_whole_bytes(member->bytes));
  hcen_json_end_object(json);
}

static void write_site(hcen_json *json, const hcen_site *site) {
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "role", role_word(site->role));
  hcen_json_string(json, "file", site->file);
  hcen_json_uint(json, "line", site->line);
  hcen_json_string(json, "name", site->name);
  hcen_json_string(json, "source", site->source);
  hcen_json_bool(json, "inferred", false);
  hcen_json_end_object(json);
}

static void write_suspect(hcen_json *json, const hcen_suspect *suspect) {
  const hcen_shape *shape = &suspect->shape;
  hcen_json_begin_object(json, NULL);
  hcen_json_string(json, "name", suspect->subject.name);
  hcen_json_string(json, "shape", hcen_shape_word(shape->kind));
  hcen_json_double(json, "bytes_per_second", shape->bytes_per_second);
  hcen_json_uint(json, "bytes", hcen_whole_bytes(shape->rise_bytes));
  hcen_json_double(json, "from", shape->from_seconds);
  hcen_json_double(json, "to", shape->to_seconds);
  hcen_json_bool(json, "thunk_chain", suspect->thunk_chain);
  hcen_json_string(json, "summary", suspect->subject.summary);
  hcen_json_begin_array(json, "members");
  for (size_t i = 0; i < suspect->subject.member_count; i++) {
    write_member(json, &suspect->subject.members[i]);
  }
  hcen_json_end_array(json);
  hcen_json_begin_array(json, "holders");
  for (size_t i = 0; i < suspect->subject.holder_count; i++) {
    hcen_json_string(json, NULL, suspect->subject.holders[i]);
  }
  hcen_json_end_array(json);
  hcen_json_begin_array(json, "sites");
  for (size_t i = 0; i < suspect->subject.site_count; i++) {
    write_site(json, &suspect->subject.sites[i]);
  }
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}

void hcen_findings_write_json(hcen_json *json, const char *key,
                              const hcen_findings *findings) {
  hcen_json_begin_object(json, key);
  hcen_json_string(json, "verdict", hcen_verdict_word(findings->verdict));
  hcen_json_string(json, "summary", findings->summary);
  hcen_json_string(json, "advice", findings->advice);
  hcen_json_bool(json, "certain", findings->certain);
  hcen_resident_write_json(json, "resident", &findings->resident);
  hcen_json_uint(json, "frames", findings->frames);
  hcen_json_string(json, "shape", hcen_shape_word(findings->heap_shape.kind));
  hcen_json_begin_array(json, "suspects");
  for (size_t i = 0; i < findings->suspect_count; i++) {
    write_suspect(json, &findings->suspects[i]);
  }
  hcen_json_end_array(json);
  hcen_json_end_object(json);
}
