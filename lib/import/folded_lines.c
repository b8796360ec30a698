#include "lib/import/folded_lines.h"

#include <string.h>

#include "lib/base/decimal.h"

/* A stack may itself start with '#', as Scheme's "#<procedure>" does. */
bool hcen_folded_is_filler(hcen_slice line) {
  return hcen_trim(line).length == 0 ||
         (hcen_take_prefix(&line, "#") &&
          (line.length == 0 || *line.at == ' ' || *line.at == '#'));
}

bool hcen_folded_take_count(hcen_slice *line, hcen_slice *count) {
  hcen_slice start;
  if (memchr(line->at, 0, line->length) ||
      !hcen_split_last_word(*line, &start, count)) {
    return false;
  }
  /* "1,234" could be a little over one, or over a thousand. */
  bool ambiguous = count->length > 4 && count->at[count->length - 4] == ',';
  uint64_t value;
  if (ambiguous || !hcen_scale_decimal(count->at, count->length, 1, &value)) {
    return false;
  }
  *line = start;
  return true;
}

bool hcen_folded_take_frame(hcen_slice *stack, hcen_slice *frame) {
  *frame = (hcen_slice){0};
  while (frame->length == 0 && stack->length > 0) {
    const char *end = memchr(stack->at, ';', stack->length);
    size_t length = end ? (size_t)(end - stack->at) : stack->length;
    *frame = hcen_trim((hcen_slice){stack->at, length});
    length += end != NULL;
    *stack = (hcen_slice){stack->at + length, stack->length - length};
  }
  return frame->length > 0;
}
