#include "lib/import/lines.h"

#include <string.h>

enum { SNIFFED_BYTES = 4096 };

static bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static hcen_slice window(const hcen_stream *stream) {
  return (hcen_slice){(const char *)stream->at, stream->left};
}

static void begin(hcen_import *import, hcen_lines *lines) {
  hcen_stream *stream = &import->stream;
  hcen_stream_need(stream, SNIFFED_BYTES);
  /* An editor may have put a newline after the last line. */
  hcen_slice text = hcen_trim(window(stream));
  if (text.length > SNIFFED_BYTES) text.length = SNIFFED_BYTES;
  bool returns_only =
      !memchr(text.at, '\n', text.length) && memchr(text.at, '\r', text.length);
  lines->separator = returns_only ? '\r' : '\n';
  import->place_unit = "line";
}

bool hcen_next_line(hcen_import *import, hcen_lines *lines, hcen_slice *line) {
  hcen_stream *stream = &import->stream;
  if (!lines->separator) begin(import, lines);
  const uint8_t *end = memchr(stream->at, lines->separator, stream->left);
  while (!end && !stream->ended && stream->left <= HCEN_MAX_LINE) {
    size_t searched = stream->left;
    hcen_stream_refill(stream, searched + searched / 2 + 1);
    end = memchr(stream->at + searched, lines->separator,
                 stream->left - searched);
  }
  if (stream->left == 0) return false;

  import->place++;
  *line = window(stream);
  if (end) line->length = (size_t)(end - stream->at);
  if (line->length > HCEN_MAX_LINE) {
    hcen_import_fail(import, HCEN_ERROR_LIMIT,
                     "the line passes the limit of %d bytes", HCEN_MAX_LINE);
    return false;
  }
  lines->unterminated = !end;
  hcen_stream_skip(stream, line->length + (end != NULL));
  if (line->length > 0 && line->at[line->length - 1] == '\r') line->length--;
  return true;
}

hcen_slice hcen_sniff_line(hcen_slice *text) {
  *text = hcen_trim(*text);
  hcen_slice line = {text->at, 0};
  while (line.length < text->length && line.at[line.length] != '\n' &&
         line.at[line.length] != '\r') {
    line.length++;
  }
  *text = (hcen_slice){text->at + line.length, text->length - line.length};
  return hcen_trim(line);
}

static hcen_slice trim_end(hcen_slice text) {
  while (text.length > 0 && is_blank(text.at[text.length - 1])) text.length--;
  return text;
}

hcen_slice hcen_trim(hcen_slice text) {
  for (; text.length > 0 && is_blank(*text.at); text.length--) text.at++;
  return trim_end(text);
}

bool hcen_take_prefix(hcen_slice *text, const char *prefix) {
  size_t length = strlen(prefix);
  if (text->length < length || memcmp(text->at, prefix, length) != 0) {
    return false;
  }
  *text = (hcen_slice){text->at + length, text->length - length};
  return true;
}

bool hcen_split_last_word(hcen_slice line, hcen_slice *start,
                          hcen_slice *word) {
  line = trim_end(line);
  size_t split = line.length;
  while (split > 0 && !is_blank(line.at[split - 1])) split--;
  *start = trim_end((hcen_slice){line.at, split});
  *word = (hcen_slice){line.at + split, line.length - split};
  return split > 0;
}
