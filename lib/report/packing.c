#include "lib/report/packing.h"

enum { DIGIT_BASE = 32 };

void hcen_pack_number(hcen_buffer *out, uint64_t number) {
  static const char digits[] =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  for (; number >= DIGIT_BASE; number /= DIGIT_BASE)
    hcen_buffer_append(out, &digits[DIGIT_BASE + number % DIGIT_BASE], 1);
  hcen_buffer_append(out, &digits[number], 1);
}

void hcen_pack_signed(hcen_buffer *out, int64_t number) {
  hcen_pack_number(out, (uint64_t)(number < 0 ? -2 * number - 1 : 2 * number));
}

bool hcen_write_packed(hcen_json *json, const char *key, hcen_buffer *packed) {
  hcen_json_string(json, key, hcen_buffer_text(packed));
  bool is_whole = !packed->failed;
  hcen_buffer_free(packed);
  return is_whole;
}
