// What the reader should know before trusting the heap chart.

import { formatCount, formatCounted, formatFlags } from "./format.js";
import { isOutline } from "./history.js";
import { explainNames } from "./unknowns.js";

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
function inexactFrames({ measure }) {
  const flags = measure.columns.reduce((all, column) => all | column.flags, 0);
  return flags ? `Some censuses are not exact: ${formatFlags(flags)}.` : "";
}

/** @param {import("./bands.js").View} view */
function wholeKinds({ run, query }) {
  const index = run.findings.suspects.findIndex(({ name }) => name === query.trim());
  if (index < 0 || run.holdings[index].series === "heap") return "";
  return `These are the kinds of object that \`${query.trim()}\` holds, wherever they are in the heap.
    Its finding charts only its own.`;
}

/**
 * @param {import("./bands.js").View} view
 * @param {import("./bands.js").Band[]} drawn
 */
export function caveats(view, drawn) {
  const general = [wholeKinds, thinning, outlines, inexactFrames].map((caveat) => caveat(view));
  const names = drawn.map(({ name }) => name);
  return [...general, explainNames(view.run, names)].join(" ").trim();
}
