#include "lib/report/history.h"

#include <math.h>

#include "lib/report/packing.h"

enum { OUTLINE_LEVELS = 31, MANTISSA_BITS = 14 };

/* Twice this is still exact in JavaScript. */
#define LARGEST_VALUE (UINT64_C(1) << 52)

typedef struct packer {
  hcen_buffer *out;
  uint64_t value;
  uint64_t repeats;
} packer;

void hcen_write_times(hcen_json *json, const hcen_timeline *timeline) {
  hcen_json_begin_array(json, "times");
  for (size_t i = 0; i < hcen_timeline_column_count(timeline); i++)
    hcen_json_seconds(json, NULL,
                      hcen_timeline_column_at(timeline, i)->sample_ns);
  hcen_json_end_array(json);
}

void hcen_write_band(hcen_json *json, const hcen_timeline *timeline,
                     size_t band) {
  hcen_json_begin_array(json, "values");
  for (size_t i = 0; i < hcen_timeline_column_count(timeline); i++)
    hcen_json_uint(json, NULL, hcen_timeline_cell_at(timeline, band, i).sample);
  hcen_json_end_array(json);
}

static void append_real(hcen_buffer *out, double real) {
  int power;
  hcen_pack_signed(out, llround(ldexp(frexp(real, &power), MANTISSA_BITS)));
  hcen_pack_signed(out, real != 0 ? power - MANTISSA_BITS : 0);
}

void hcen_append_figures(hcen_buffer *out, const hcen_statistics *figures,
                         uint64_t at_peak, unsigned shape) {
  hcen_pack_number(out, figures->peak);
  hcen_pack_number(out, at_peak);
  append_real(out, figures->integral);
  append_real(out, figures->deviation);
  append_real(out, figures->slope);
  hcen_pack_number(out, (uint64_t)llround(figures->fit * 1000));
  hcen_pack_number(out, shape);
}

static void flush_repeats(packer *list) {
  if (!list->repeats) return;
  hcen_pack_number(list->out, 0);
  hcen_pack_number(list->out, list->repeats);
  list->repeats = 0;
}

static void pack(packer *list, uint64_t value) {
  if (value > LARGEST_VALUE) value = LARGEST_VALUE;
  if (value == list->value) {
    list->repeats++;
    return;
  }
  flush_repeats(list);
  hcen_pack_signed(list->out, (int64_t)value - (int64_t)list->value);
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
