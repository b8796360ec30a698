/* One band of a timeline as packed text, which page/history.js unpacks.
 *
 * A list of values is the signed change from each to the next, where 0 and a
 * count stand for that many repeats. Zeros at the end are left out. */
#ifndef HCEN_REPORT_HISTORY_H
#define HCEN_REPORT_HISTORY_H

#include "lib/base/buffer.h"
#include "lib/profile/timeline.h"
#include "lib/text/json.h"

/* For the few bands that need no packing: the members "times" and "values",
 * which are those of each column's fullest frame. */
void hcen_write_times(hcen_json *json, const hcen_timeline *timeline);
void hcen_write_band(hcen_json *json, const hcen_timeline *timeline,
                     size_t band);

/* Peak, `at_peak`, integral, deviation, slope, fit in thousandths and `shape`.
 * The three reals are each a zigzag mantissa and power of two. */
void hcen_append_figures(hcen_buffer *out, const hcen_statistics *figures,
                         uint64_t at_peak, unsigned shape);

/* The samples, a full stop, then how far each column's peak is above them. */
void hcen_append_history(hcen_buffer *out, const hcen_timeline *timeline,
                         size_t band);

/* Only each column's peak, in 31sts of the band's own, rounded up: about one
 * character a column. */
void hcen_append_outline(hcen_buffer *out, const hcen_timeline *timeline,
                         size_t band);

#endif
