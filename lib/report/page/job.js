// What the run says about itself, and what was wrong with its file.

import { element, factList, heading, remark, section } from "./dom.js";
import { formatCount, formatCounted, formatTitle, formatValue } from "./format.js";

/**
 * @param {[key: string, value: string]} note
 * @returns {[string, string]}
 */
function noteFact([key, value]) {
  const [, title, suffix] = /^(.+)_(ns|bytes)$/.exec(key) ?? [];
  return suffix && /^\d+$/.test(value)
    ? [formatTitle(title), formatValue(Number(value), suffix === "ns" ? "nanoseconds" : suffix)]
    : [formatTitle(key), value];
}

/** @param {import("./data.js").ShortList<unknown>} list */
function listSize({ count, items }) {
  if (count === items.length) return count ? formatCount(count) : "";
  return `${formatCount(count)}, of which the page has ${formatCount(items.length)}`;
}

/** @param {import("./data.js").Run} run */
export function jobSection(run) {
  const series = run.series.map(({ name, frames, buckets }) =>
    element(
      "div",
      {},
      `${name}: ${formatCounted(frames, "frame")}`,
      buckets > 0 && `, ${formatCounted(buckets, "bucket")}`,
    ),
  );
  return section(
    "job",
    "Job",
    heading("Job"),
    factList([
      ...Object.entries(run.notes).map(noteFact),
      ["File", `${run.file} (${run.format})`],
      [
        "Ending",
        run.stopsEarly
          ? "The file stops early, as that of a killed run does."
          : "The run finished.",
      ],
      ["Series", series.length ? element("div", {}, ...series) : "none"],
      ["Markers", listSize(run.markers)],
      ["Log messages", listSize(run.messages)],
    ]),
    remark(
      `Written by ${run.writer}. Charts are drawn by Chart.js, ` +
        "whose MIT licence is in this page's source.",
    ),
  );
}

/** @param {string[]} lines */
export function boxOfWarnings(lines) {
  const attributes = { class: "warnings", role: "note" };
  const nodes = lines.map((line) => element("div", {}, line));
  return lines.length ? element("div", attributes, ...nodes) : null;
}

/**
 * What was wrong with the file, and what the recorder says that it left out.
 * @param {import("./data.js").Run} run
 */
export function warningBox({ warnings: { count, items }, notes }) {
  const more = count - items.length;
  const omissions = Object.keys(notes).filter((key) => /^(missed|skipped)\./.test(key));
  return boxOfWarnings([
    ...items,
    ...(more ? [`There are ${formatCount(more)} more warnings.`] : []),
    ...omissions.map((key) => `Not all was recorded: ${notes[key]}`),
  ]);
}
