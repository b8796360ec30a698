#include "lib/profile/scaled.h"

#include <inttypes.h>
#include <stdio.h>

hcen_figure hcen_format_scaled(uint64_t value, uint64_t scale) {
  hcen_figure figure;
  int length =
      snprintf(figure.text, sizeof figure.text, "%" PRIu64, value / scale);
  if (value % scale) figure.text[length++] = '.';
  for (value %= scale; value; value %= scale) {
    scale /= 10;
    figure.text[length++] = (char)('0' + value / scale);
  }
  figure.text[length] = '\0';
  return figure;
}
