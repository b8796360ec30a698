/* GHC's .hp files. */
#include <inttypes.h>
#include <string.h>

#include "lib/base/decimal.h"
#include "lib/ghc/import/bands.h"
#include "lib/import/lines.h"

enum {
  NANOSECONDS = 1000000000,
  SAFE_DIGITS = 19, /* So many cannot overflow 64 bits. */
  USUAL_NAME = 1024,
  SNIFFED_LINES = 8
};

typedef enum hp_position {
  BETWEEN_SAMPLES,
  IN_SAMPLE,
  IN_DAMAGE /* Everything up to the next sample is skipped. */
} hp_position;

typedef struct hp_state {
  hcen_lines lines;
  hcen_bands bands;
  hp_position position;
  bool names_may_break; /* -hd and -hy can put a newline in a name. */
  hcen_buffer broken_name;
  hcen_buffer job; /* Not empty while its closing quote is awaited. */
  uint64_t sample_line;
  uint64_t sample_ns;
  size_t band_lines;
  uint64_t sample_count;
  bool warned_of_late_end;
} hp_state;

/* Removes the keyword if it is the line's first word, and trims the rest. */
static bool take_keyword(hcen_slice *line, const char *keyword) {
  hcen_slice rest = hcen_trim(*line);
  if (!hcen_take_prefix(&rest, keyword) ||
      (rest.length > 0 && *rest.at != ' ' && *rest.at != '\t')) {
    return false;
  }
  *line = hcen_trim(rest);
  return true;
}

static hcen_slice unquoted(hcen_slice text) {
  if (hcen_take_prefix(&text, "\"") && text.length > 0 &&
      text.at[text.length - 1] == '"') {
    text.length--;
  }
  return text;
}

static bool parse_seconds(hcen_slice text, uint64_t *time_ns) {
  return hcen_scale_decimal(text.at, text.length, NANOSECONDS, time_ns);
}

static void drop_sample(hcen_import *import, hp_state *hp) {
  if (hp->bands.series) {
    hcen_catalog_drop_rows(import->catalog, hp->bands.series);
  }
  hcen_buffer_truncate(&hp->broken_name, 0);
}

static void damage(hcen_import *import, hp_state *hp, const char *cause) {
  if (hp->position == IN_SAMPLE) {
    hcen_import_damage(import,
                       "%s; dropped the sample that begins at line %" PRIu64,
                       cause, hp->sample_line);
  } else if (hp->position == BETWEEN_SAMPLES) {
    hcen_import_damage(import, "%s; skipped to the next sample", cause);
  }
  drop_sample(import, hp);
  hp->position = IN_DAMAGE;
}

static void begin_sample(hcen_import *import, hp_state *hp, hcen_slice time) {
  if (hp->position == IN_SAMPLE) damage(import, hp, "END_SAMPLE is missing");
  hp->position = IN_SAMPLE;
  hp->sample_line = import->place;
  hp->band_lines = 0;
  import->finished = false;
  if (!parse_seconds(time, &hp->sample_ns) && !hp->lines.unterminated) {
    damage(import, hp, "the time is not a number of seconds");
  }
}

/* GHC ends a sample at the time that it began, so a later time means that lines
 * were lost. If bands also repeat, two samples have surely run together. */
static void finish_sample(hcen_import *import, hp_state *hp, hcen_slice time) {
  uint64_t end_ns = 0;
  bool ends_later = parse_seconds(time, &end_ns) && end_ns > hp->sample_ns;
  if (ends_later && hp->band_lines > hcen_catalog_row_count(hp->bands.series)) {
    damage(import, hp, "this ends another sample than the one that began");
    return;
  }
  if (ends_later && !hp->warned_of_late_end) {
    hp->warned_of_late_end = true;
    hcen_import_warn(import,
                     "a sample ends later than it began; lines may be missing");
  }
  hp->sample_count++;
  hcen_queue_heap_frame(import, &hp->bands, hp->sample_ns);
}

static void end_sample(hcen_import *import, hp_state *hp, hcen_slice time) {
  if (hp->position != IN_SAMPLE) {
    damage(import, hp, "BEGIN_SAMPLE is missing");
  } else if (hp->broken_name.length > 0) {
    damage(import, hp, "a band has no size");
  } else if (hp->band_lines == 0) {
    /* GHC writes an empty sample as it starts, and another as it exits. */
    import->finished = hp->sample_count++ > 0;
  } else if (!hcen_import_failed(import)) {
    finish_sample(import, hp, time);
  }
  hp->position = BETWEEN_SAMPLES;
}

static void add_band(hcen_import *import, hp_state *hp, hcen_slice name,
                     uint64_t bytes) {
  hcen_buffer *broken = &hp->broken_name;
  if (broken->length > 0) {
    hcen_buffer_append(broken, name.at, name.length);
    if (!hcen_import_allocated(import, !broken->failed)) return;
    name = (hcen_slice){(const char *)broken->bytes, broken->length};
  }
  const hcen_bucket *bucket =
      hcen_band(import, &hp->bands, name.at, name.length);
  hcen_import_row(import, hp->bands.series, bucket, &bytes);
  hcen_buffer_truncate(broken, 0);
  hp->band_lines++;
}

/* A band is everything before the last tab, or else the last spaces. */
static bool split_band(hcen_slice line, hcen_slice *name, uint64_t *bytes) {
  hcen_slice size;
  if (!hcen_split_last_word(line, name, &size) ||
      memchr(size.at, ',', size.length) || memchr(size.at, '.', size.length) ||
      !hcen_scale_decimal(size.at, size.length, 1, bytes)) {
    return false;
  }
  const char *gap = name->at + name->length;
  const char *tab = memrchr(gap, '\t', (size_t)(size.at - gap));
  if (tab) name->length = (size_t)(tab - name->at);
  return true;
}

static bool read_mark(hcen_import *import, hcen_slice line) {
  uint64_t time_ns = 0;
  if (!take_keyword(&line, "MARK") || !parse_seconds(line, &time_ns)) {
    return false;
  }
  hcen_import_text(import, HCEN_EVENT_MARKER, time_ns, "MARK", strlen("MARK"));
  return true;
}

static void read_sample_line(hcen_import *import, hp_state *hp,
                             hcen_slice line) {
  hcen_slice name;
  uint64_t bytes = 0;
  if (memchr(line.at, 0, line.length)) {
    damage(import, hp, "the line is not text");
  } else if (split_band(line, &name, &bytes)) {
    add_band(import, hp, name, bytes);
  } else if (read_mark(import, line)) {
    return;
  } else if (hp->names_may_break && !memchr(line.at, '\t', line.length) &&
             hp->broken_name.length + line.length < HCEN_MAX_TEXT) {
    hcen_buffer_append(&hp->broken_name, line.at, line.length);
    hcen_buffer_append(&hp->broken_name, "\n", 1);
    hcen_import_allocated(import, !hp->broken_name.failed);
  } else {
    damage(import, hp, "expected a band and a whole number of bytes");
  }
}

/* A profiled program's job shows its flags; of several, the one without a
 * filter after it chooses the breakdown. */
static hcen_breakdown breakdown_of_job(const char *job) {
  hcen_breakdown breakdown = HCEN_BREAKDOWN_UNKNOWN;
  const char *at = strstr(job, "+RTS");
  while (at && (at = strstr(at + 1, " -h"))) {
    hcen_breakdown chosen = hcen_breakdown_of_flag(at + 1);
    if (chosen != HCEN_BREAKDOWN_UNKNOWN) breakdown = chosen;
  }
  return breakdown;
}

static void finish_job(hcen_import *import, hp_state *hp) {
  hcen_buffer *job = &hp->job;
  hcen_slice text = unquoted((hcen_slice){hcen_buffer_text(job), job->length});
  if (!hcen_import_allocated(import, !job->failed)) return;
  job->length = 0;
  for (size_t i = 0; i < text.length; i++) {
    i += text.at[i] == '"' && i + 1 < text.length && text.at[i + 1] == '"';
    job->bytes[job->length++] = (uint8_t)text.at[i];
  }
  hcen_import_note(import, "job", hcen_buffer_text(job), job->length);
  hcen_breakdown breakdown = breakdown_of_job(hcen_buffer_text(job));
  hcen_note_breakdown(import, &hp->bands, breakdown);
  hp->names_may_break = breakdown == HCEN_BREAKDOWN_DESCRIPTION ||
                        breakdown == HCEN_BREAKDOWN_TYPE;
  job->length = 0;
}

/* An argument of the program can hold a newline. */
static void read_job(hcen_import *import, hp_state *hp, hcen_slice text) {
  hcen_buffer *job = &hp->job;
  if (job->length > 0) hcen_buffer_append(job, "\n", 1);
  hcen_buffer_append(job, text.at, text.length);
  if (!hcen_import_allocated(import, !job->failed)) return;
  size_t quotes = 0;
  for (size_t i = 0; i < text.length; i++) quotes += text.at[i] == '"';
  bool is_first_line = job->length == text.length;
  if (quotes % 2 != is_first_line || job->length > HCEN_MAX_TEXT) {
    finish_job(import, hp);
  }
}

static void check_unit(hcen_import *import, hcen_slice unit,
                       const char *expected) {
  hcen_slice rest = unquoted(unit);
  if (!hcen_take_prefix(&rest, expected)) {
    hcen_import_warn(import, "the unit %.*s is read as \"%s\"",
                     (int)unit.length, unit.at, expected);
  }
}

static bool read_header_line(hcen_import *import, hp_state *hp,
                             hcen_slice line) {
  if (take_keyword(&line, "DATE")) {
    if (hp->job.length > 0) finish_job(import, hp);
    line = unquoted(line);
    hcen_import_note(import, "date", line.at, line.length);
  } else if (hp->job.length > 0 || take_keyword(&line, "JOB")) {
    read_job(import, hp, line);
  } else if (take_keyword(&line, "SAMPLE_UNIT")) {
    check_unit(import, line, "seconds");
  } else if (take_keyword(&line, "VALUE_UNIT")) {
    check_unit(import, line, "bytes");
  } else {
    return false;
  }
  return true;
}

static bool starts_profile(hcen_slice line) {
  hcen_slice text = hcen_sniff_line(&line);
  return take_keyword(&text, "JOB") && hcen_take_prefix(&text, "\"");
}

static void read_line(hcen_import *import, hp_state *hp, hcen_slice line) {
  if (hcen_trim(line).length == 0) return;
  if (take_keyword(&line, "BEGIN_SAMPLE")) {
    if (hp->job.length > 0) finish_job(import, hp);
    begin_sample(import, hp, line);
  } else if (take_keyword(&line, "END_SAMPLE")) {
    end_sample(import, hp, line);
  } else if (hp->lines.unterminated) {
    /* The file was cut here, perhaps within a number. */
    return;
  } else if (import->frame_count > 0 && starts_profile(line) &&
             !memchr(line.at, '\t', line.length)) {
    hcen_import_damage(import,
                       "a second profile begins here and was not read; split "
                       "the file");
    drop_sample(import, hp);
    import->done = true;
  } else if (hp->position == IN_SAMPLE) {
    read_sample_line(import, hp, line);
  } else if (!read_header_line(import, hp, line) && !read_mark(import, line)) {
    damage(import, hp, "expected BEGIN_SAMPLE");
  }
}

/* The band whose name and a tab start the window, if it is one that we know. */
static hcen_named *known_band(hcen_import *import, hcen_named *previous) {
  const hcen_stream *stream = &import->stream;
  hcen_named *band = previous->successor;
  if (band && stream->left > band->length && stream->at[band->length] == '\t' &&
      memcmp(stream->at, band->text, band->length) == 0) {
    return band;
  }
  const uint8_t *tab = memchr(
      stream->at, '\t', stream->left < USUAL_NAME ? stream->left : USUAL_NAME);
  band = tab ? hcen_find_named(import->names, (const char *)stream->at,
                               (size_t)(tab - stream->at))
             : NULL;
  if (band) previous->successor = band;
  return band;
}

/* The hot loop: takes lines for as long as each is a known band, a tab, digits
 * and a line end. All else is left to read_line. */
static void read_known_bands(hcen_import *import, hp_state *hp) {
  hcen_stream *stream = &import->stream;
  hcen_named *band = NULL;
  while (hp->bands.previous &&
         (band = known_band(import, hp->bands.previous)) &&
         !band->has_newline && stream->left > band->length + SAFE_DIGITS + 3) {
    const uint8_t *digits = stream->at + band->length + 1;
    uint64_t bytes = 0;
    size_t count = 0;
    for (; count < SAFE_DIGITS && (unsigned)(digits[count] - '0') <= 9;
         count++) {
      bytes = bytes * 10 + (unsigned)(digits[count] - '0');
    }
    const uint8_t *end = digits + count + (digits[count] == '\r');
    if (count == 0 || *end != '\n') return;
    hcen_stream_skip(stream, (size_t)(end + 1 - stream->at));
    import->place++;
    hp->band_lines++;
    hp->bands.previous = band;
    hcen_import_row(import, hp->bands.series, band->bucket, &bytes);
  }
}

static void finish(hcen_import *import, hp_state *hp) {
  drop_sample(import, hp);
  if (hp->position == IN_SAMPLE) {
    hcen_import_warn(import,
                     "the file stops inside the sample that begins at line "
                     "%" PRIu64 ", which is left out; was the program killed?",
                     hp->sample_line);
  } else if (!import->finished) {
    hcen_import_warn(import,
                     "the file stops without GHC's closing sample; was the "
                     "program killed, or is it still running?");
  }
  import->place_unit = NULL;
  if (import->frame_count == 0 && import->damage_count == 0) {
    hcen_explain_no_samples(
        import, import->finished ? NULL
                                 : "the program was probably killed before its "
                                   "first census was written");
  }
  import->done = true;
}

static void advance(hcen_import *import, void *state) {
  hp_state *hp = state;
  while (!hcen_import_should_yield(import)) {
    if (hp->position == IN_SAMPLE && hp->broken_name.length == 0) {
      read_known_bands(import, hp);
    }
    hcen_slice line;
    if (hcen_next_line(import, &hp->lines, &line)) {
      read_line(import, hp, line);
    } else {
      finish(import, hp);
    }
  }
}

static void release(void *state) {
  hp_state *hp = state;
  hcen_buffer_free(&hp->broken_name);
  hcen_buffer_free(&hp->job);
}

static bool recognises(const uint8_t *bytes, size_t length) {
  hcen_slice text = {(const char *)bytes, length};
  for (int i = 0; i < SNIFFED_LINES; i++) {
    hcen_slice line = hcen_sniff_line(&text);
    if (starts_profile(line) || take_keyword(&line, "SAMPLE_UNIT") ||
        take_keyword(&line, "BEGIN_SAMPLE")) {
      return true;
    }
  }
  return false;
}

const hcen_importer hcen_hp_importer = {"hp", sizeof(hp_state), recognises,
                                        advance, release};
