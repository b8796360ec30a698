#include "lib/report/severity.h"

#include <math.h>

enum { TOO_SHORT, SOUND, UNSURE, LIKELY_LEAK, LEAK };

static int class_of(const hcen_findings *findings) {
  if (findings->verdict == HCEN_VERDICT_LEAK)
    return findings->certain ? LEAK : LIKELY_LEAK;
  if (findings->verdict == HCEN_VERDICT_NO_LEAK)
    return findings->certain ? SOUND : UNSURE;
  return findings->incomplete ? UNSURE : TOO_SHORT;
}

double hcen_severity(const hcen_findings *findings) {
  enum { CLASS_WIDTH = 100 }; /* More than the logarithm of any size. */
  double bytes = findings->suspect_count
                     ? findings->suspects[0].shape.rise_bytes
                     : (double)findings->resident.peak.bytes;
  return class_of(findings) * CLASS_WIDTH + log1p(fmax(0, bytes));
}
