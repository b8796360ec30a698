#include "lib/import/encoding.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/ucnv.h>

#include "lib/base/error.h"

enum { PIVOT_SIZE = 1024, MOST_GROWTH = 4 };

struct hcen_encoding {
  UConverter *from, *to;
  UChar pivot[PIVOT_SIZE], *pivot_source, *pivot_target;
};

hcen_encoding *hcen_encoding_open(hcen_buffer *start, hcen_error *error) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t mark = 0;
  const char *name = ucnv_detectUnicodeSignature(
      (const char *)start->bytes, (int32_t)start->length, &mark, &status);
  start->length -= (size_t)mark;
  memmove(start->bytes, start->bytes + mark, start->length);
  /* Converting would merge names that differ in bytes that are not UTF-8. */
  if (!name || strcmp(name, "UTF-8") == 0) return NULL;

  hcen_encoding *encoding = calloc(1, sizeof *encoding);
  if (encoding) {
    encoding->from = ucnv_open(name, &status);
    encoding->to = ucnv_open("UTF-8", &status);
    encoding->pivot_source = encoding->pivot_target = encoding->pivot;
  }
  if (!encoding || U_FAILURE(status)) {
    hcen_fail(error, HCEN_ERROR_FORMAT, "cannot decode %s; save it as UTF-8",
              name);
    hcen_encoding_close(encoding);
    return NULL;
  }
  hcen_encoding_convert(encoding, start, 0);
  return encoding;
}

void hcen_encoding_close(hcen_encoding *encoding) {
  if (!encoding) return;
  ucnv_close(encoding->from);
  ucnv_close(encoding->to);
  free(encoding);
}

void hcen_encoding_convert(hcen_encoding *encoding, hcen_buffer *text,
                           size_t start) {
  size_t room = MOST_GROWTH * (text->length - start + 1);
  if (!hcen_buffer_reserve(text, room)) return;
  const char *source = (const char *)text->bytes + start;
  char *end = (char *)text->bytes + text->length;
  char *target = end;
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(encoding->to, encoding->from, &target, end + room, &source,
                 end, encoding->pivot, &encoding->pivot_source,
                 &encoding->pivot_target, encoding->pivot + PIVOT_SIZE, false,
                 false, &status);
  memmove(text->bytes + start, end, (size_t)(target - end));
  text->length = start + (size_t)(target - end);
}
