#include "lib/report/history.h"

#include <math.h>

enum { DIGIT_BASE = 32, OUTLINE_LEVELS = 31, MANTISSA_BITS = 14 };

/* Twice this is still exact in JavaScript. */
#define LARGEST_VALUE (UINT64_C(1) << 52)

typedef struct packer {
  hcen_buffer *out;
  uint64_t value;
  uint64_t repeats;
} packer;

static void append_number(hcen_buffer *out, uint64_t number) {
  static const char digits[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  for (; number >= DIGIT_BASE; number /= DIGIT_BASE)
    hcen_buffer_append(out, &digits[DIGIT_BASE + number % DIGIT_BASE], 1);
  hcen_buffer_append(out, &digits[number], 1);
}

static void append_signed(hcen_buffer *out, int64_t number) {
  append_number(out, (uint64_t)(number < 0 ? -2 * number - 1 : 2 * number));
}

static void append_real(hcen_buffer *out, double real) {
  int power;
  append_signed(out, llround(ldexp(frexp(real, &power), MANTISSA_BITS)));
  append_signed(out, real != 0 ? power - MANTISSA_BITS : 0);
}

void hcen_append_figures(hcen_buffer *out, const hcen_statistics *figures,
                         uint64_t at_peak, unsigned shape) {
  append_number(out, figures->peak);
  append_number(out, at_peak);
  append_real(out, figures->integral);
  append_real(out, figures->deviation);
  append_real(out, figures->slope);
  append_number(out, (uint64_t)llround(figures->fit * 1000));
  append_number(out, shape);
}

static void flush_repeats(packer *list) {
  if (!list->repeats) return;
  append_number(list->out, 0);
  append_number(list->out, list->repeats);
  list->repeats = 0;
}

static void pack(packer *list, uint64_t value) {
  if (value > LARGEST_VALUE) value = LARGEST_VALUE;
  if (value == list->value) {
    list->repeats++;
    return;
  }
  flush_repeats(list);
  append_signed(list->out, (int64_t)value - (int64_t)list->value);
  list->value = value;
}

static void finish(packer *list) {
  if (list->value) flush_repeats(list);
}

void hcen_append_history(hcen_buffer *out, const hcen_timeline *timeline,
                         size_t band) {
  size_t columns = hcen_timeline_column_count(timeline);
  packer samples = {.out = out}, excess = {.out = out};
  for (size_t i = 0; i < columns; i++)
    pack(&samples, hcen_timeline_cell_at(timeline, band, i).sample);
  finish(&samples);
  hcen_buffer_append_text(out, ".");
  for (size_t i = 0; i < columns; i++) {
    hcen_timeline_cell cell = hcen_timeline_cell_at(timeline, band, i);
    pack(&excess, cell.high - cell.sample);
  }
  finish(&excess);
}

void hcen_append_outline(hcen_buffer *out, const hcen_timeline *timeline,
                         size_t band) {
  double peak = (double)hcen_timeline_statistics(timeline, band).peak;
  packer levels = {.out = out};
  for (size_t i = 0; peak > 0 && i < hcen_timeline_column_count(timeline);
       i++) {
    double high = (double)hcen_timeline_cell_at(timeline, band, i).high;
    pack(&levels, (uint64_t)ceil(high / peak * OUTLINE_LEVELS));
  }
  finish(&levels);
}
