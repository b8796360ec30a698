#include "tools/heapcensus/io/file_kinds.h"

#include <fnmatch.h>
#include <string.h>
#include <zlib.h>

#include "lib/base/compiler.h"
#include "lib/format/wire.h"

enum { HEAD_SIZE = 4096 };

/* How each kind begins, up to any zero byte, as a pattern for fnmatch. */
static const struct {
  const char *kind;
  const char *head;
  bool is_gzipped;
} KINDS[] = {
    {"report", "<!doctype html>*<title>heapcensus*", false},
    {"jsonl", "{\"series\":*", false},
    {"csv", "series,frame,time,*", false},
    {"census", HCEN_MAGIC "*", false},
    {"hp", "JOB \"*", false},
    {"eventlog", "hdrbhetb*", false},
    {"prometheus", "# HELP heapcensus_*", false},
    {"pprof", "\x32", true}, /* The string table, from its empty string. */
};

/* Folded stacks have no mark, and a line of code can look like one: "x = 1".
 * So a file that shows no whole stack needs a fitting name too. */
static bool is_folded(const char *path, char *head, bool is_whole) {
  bool has_stack = false;
  for (char *line; (line = strsep(&head, "\n")) && (head || is_whole);) {
    const char *count = strrchr(line, ' ');
    if (*line && (!count || !count[1] ||
                  count[1 + strspn(count + 1, "0123456789.\r")])) {
      return false;
    }
    has_stack |= fnmatch("*[! ];[! ]*", line, 0) == 0;
  }
  return has_stack || !strchr(basename(path), '.') ||
         fnmatch("*.@(folded|collapsed|txt)", path, FNM_EXTMATCH) == 0;
}

bool is_file_of_kind(const char *path, const char *kind) {
  char head[HEAD_SIZE + 1] = "";
  gzFile file = gzopen(path, "rbe");
  if (!file) return false;
  int length = gzread(file, head, HEAD_SIZE);
  bool is_gzipped = !gzdirect(file);
  gzclose(file);
  for (size_t i = 0; i < HCEN_COUNT_OF(KINDS); i++) {
    if (strcmp(KINDS[i].kind, kind) != 0) continue;
    return is_gzipped == KINDS[i].is_gzipped &&
           fnmatch(KINDS[i].head, head, 0) == 0;
  }
  bool is_text = !is_gzipped && strlen(head) == (size_t)length;
  return is_text && (strchr(head, '\n') || strchr(head, ';')) &&
         is_folded(path, head, length < HEAD_SIZE);
}
