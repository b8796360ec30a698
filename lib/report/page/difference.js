// What changed from one run to another.

import { changesOf, chosen } from "./address.js";
import { Choice, searchBox } from "./controls.js";
import { element, fill, heading, matcher, remark, section, toolbar, withCode } from "./dom.js";
import { formatChange, formatSeconds, formatShare, formatTitle, formatValue } from "./format.js";
import { boxOfWarnings, warningBox } from "./job.js";
import { Table } from "./table.js";
import { TimeChart, keyOf } from "./time_chart.js";
import { TimeWindow } from "./time_window.js";
import { explainNames } from "./unknowns.js";
import { hasVerdict, verdictLine } from "./verdict.js";

/** @typedef {{name: string, before: number, after: number, change: number}} ChangeRow */

export const SIDE_TITLES = ["Before", "After"];
const SIDE_COLOURS = ["#ee8f35", "#4a7fd0"];

/**
 * @param {number} before
 * @param {number} after
 */
function relativeChange(before, after) {
  if (before === after) return "same";
  if (!before || !after) return before ? "gone" : "new";
  return (after > before ? "+" : "−") + formatShare(Math.abs(after - before) / before);
}

/**
 * @param {ChangeRow[]} rows
 * @param {string} unit
 * @returns {import("./table.js").Column<ChangeRow>[]}
 */
function changeColumns(rows, unit) {
  const largest = rows.reduce((most, { change }) => Math.max(most, Math.abs(change)), 1);
  /**
   * @param {"before" | "after" | "change"} key
   * @param {typeof formatValue} format
   * @returns {import("./table.js").Column<ChangeRow>}
   */
  const figure = (key, format) => ({
    key,
    title: formatTitle(key),
    number: (row) => row[key],
    show: (row) => format(row[key], unit),
  });
  return [
    {
      key: "name",
      title: "Name",
      text: ({ name }) => name,
      show: ({ name }) =>
        element("div", { class: "band" }, element("span", { class: "name", title: name }, name)),
    },
    figure("before", formatValue),
    figure("after", formatValue),
    figure("change", formatChange),
    {
      key: "size",
      title: "Size of change",
      number: ({ change }) => Math.abs(change),
      show: ({ before, after, change }) => {
        const bar = element("span", { class: change > 0 ? "change more" : "change less" });
        bar.style.setProperty("--share", `${(Math.abs(change) / largest) * 50}%`);
        return element(
          "span",
          {},
          bar,
          element("span", { class: "relative" }, relativeChange(before, after)),
        );
      },
    },
  ];
}

/**
 * @param {import("./data.js").Difference} difference
 * @param {import("./data.js").Run} later
 * @returns {import("./sheets.js").Part}
 */
function changesPart({ groupings, sides, scale }, later) {
  const { columns } = sides[0];
  const group = new Choice(
    "group",
    groupings.map(({ key }) => [key, key]),
  );
  const measure = new Choice(
    "measure",
    columns.map(({ name }) => [name, formatTitle(name)]),
  );
  /** @type {Table<ChangeRow>} */
  const table = new Table("changes.sort", "rows");
  const explanation = remark();
  const changed = changesOf("group", "measure", "search");
  const update = () => {
    if (!changed()) return;
    const [matches, column] = [matcher(chosen("search")), measure.index];
    const rows = groupings[group.index].changes
      .map(([name, before, after]) => ({
        name,
        before: before[column] / scale,
        after: after[column] / scale,
        change: (after[column] - before[column]) / scale,
      }))
      .filter(({ name, before, after }) => before + after > 0 && matches(name));
    table.show(changeColumns(rows, columns[column].unit), rows, "size");
    const names = rows.map(({ name }) => name);
    fill(explanation, withCode(explainNames(later, names)));
  };
  const search = searchBox("search", "Search changes");
  const title = heading("Changes", measure.switcher("Measure"), group.menu("Group by"), search);
  const about = remark(
    "Over the whole of each run. Rows are matched by name and source, not by address, " +
      "so a rebuild does not disturb them.",
  );
  return {
    sections: [section("changes", "Changes", title, about, explanation, table.node)],
    update,
  };
}

/**
 * @param {import("./data.js").Difference} difference
 * @param {import("./data.js").Run[]} runs
 */
function summaryLines({ series, isLevel, sides, scale, warnings }, runs) {
  const [before, after] = sides.map(({ columns }) => columns[0].total / scale);
  const { name, unit } = sides[0].columns[0];
  const what = isLevel
    ? `The peak of the ${series}`
    : `The total of ${formatTitle(name).toLowerCase()}`;
  const how =
    before === after
      ? `stays at ${formatValue(after, unit)}`
      : `${after > before ? "rises" : "falls"} from ${formatValue(before, unit)} ` +
        `to ${formatValue(after, unit)} (${relativeChange(before, after)})`;
  const cards = runs.map((run, i) => {
    const peak = run.findings.resident?.peak.resident_bytes;
    return element(
      "div",
      { class: "side" },
      element("b", { class: "name" }, `${SIDE_TITLES[i]}: ${run.file}`),
      isLevel &&
        !run.heap &&
        element("span", { class: "muted" }, ` peaks at ${formatSeconds(sides[i].time)}`),
      hasVerdict(run) && element("p", {}, ...verdictLine(run.findings)),
      peak ? remark(`Resident at its peak: ${formatValue(peak, "bytes")}.`) : null,
      warningBox(run),
    );
  });
  return [
    element("p", { class: "headline" }, `${what} ${how}.`),
    boxOfWarnings(warnings),
    element("div", { class: "sides" }, ...cards),
  ];
}

/**
 * @param {import("./data.js").Difference} difference
 * @param {import("./data.js").Run[]} runs
 * @returns {import("./sheets.js").Sheet}
 */
export function differenceSheet(difference, runs) {
  const window = new TimeWindow(runs);
  const measures = runs.flatMap(({ heap }) => heap?.measures[0] ?? []);
  const totals = measures.map(({ columns }, i) => ({
    name: SIDE_TITLES[i],
    colour: SIDE_COLOURS[i],
    dashes: [],
    times: columns.map(({ time }) => time),
    values: columns.map(({ total }) => total),
  }));
  const chart =
    totals.length === 2
      ? new TimeChart("Both heaps over time", totals, measures[0].unit, window, [])
      : null;
  const figure = chart ? [toolbar(...totals.map(keyOf)), chart.node] : [];
  const summary = section("summary", "Summary", ...summaryLines(difference, runs), ...figure);
  return {
    parts: [{ sections: [summary], update: () => chart?.draw() }, changesPart(difference, runs[1])],
    controls: chart && window.controls(),
  };
}
