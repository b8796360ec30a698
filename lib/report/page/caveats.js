// What the reader should know before trusting the heap chart.

import { formatCount, formatCounted, formatFlags } from "./format.js";
import { isOutline } from "./history.js";

/** @param {import("./bands.js").View} view */
function thinning({ heap, measure: { columns, framesPerColumn } }) {
  if (framesPerColumn === 1) return "";
  return `${formatCount(heap.frames)} censuses are thinned to ${formatCount(columns.length)} points,
    keeping peaks: each is the fullest of ${formatCount(framesPerColumn)} in a row. Figures for the
    whole run count every census; in a window they come from these points.`;
}

/** @param {import("./bands.js").View} view */
function outlines({ measure, grouping }) {
  const count = grouping.rows.filter((row) => isOutline(measure, row)).length;
  if (!count) return "";
  return `For ${formatCounted(count, "minor band")} the page has only an outline over time,
    marked ≈ where it is used.`;
}

/** @param {import("./bands.js").View} view */
function bareAddresses({ heap }) {
  if (!heap.groupings[0].names.some((name) => /^0x[\da-f]+$/.test(name))) return "";
  return `Bands shown as addresses have no provenance: \`heapcensus report --exe PROGRAM\` names
    them from the program's symbols.`;
}

/** @param {import("./bands.js").View} view */
function inexactFrames({ measure }) {
  const flags = measure.columns.reduce((all, column) => all | column.flags, 0);
  return flags ? `Some censuses are not exact: ${formatFlags(flags)}.` : "";
}

/** @param {import("./bands.js").View} view */
export function caveats(view) {
  return [thinning, outlines, bareAddresses, inexactFrames]
    .map((caveat) => caveat(view))
    .join(" ")
    .trim();
}
