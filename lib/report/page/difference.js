// What changed from one run to another.

import {
  element,
  heading,
  labelled,
  matcher,
  menu,
  remark,
  searchBox,
  section,
  switcher,
} from "./dom.js";
import { verdictLine } from "./findings.js";
import { formatChange, formatSeconds, formatShare, formatTitle, formatValue } from "./format.js";
import { Overview } from "./overview.js";
import { Table } from "./table.js";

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

/** @param {import("./data.js").Difference} difference */
function changesSection({ groupings, sides }) {
  const { columns } = sides[0];
  let [grouping, column] = [groupings[0], 0];
  /** @type {Table<ChangeRow>} */
  const table = new Table("size", "rows");
  const search = searchBox("Search changes", () => draw());
  const draw = () => {
    const matches = matcher(search.value);
    const rows = grouping.changes
      .map(([name, before, after]) => ({
        name,
        before: before[column],
        after: after[column],
        change: after[column] - before[column],
      }))
      .filter(({ name, before, after }) => before + after > 0 && matches(name));
    table.show(changeColumns(rows, columns[column].unit), rows);
  };
  const groupMenu = menu(
    "group",
    groupings.map(({ key }) => [key, key]),
    () => {
      grouping = groupings[groupMenu.selectedIndex];
      draw();
    },
  );
  const measures = switcher(
    "Measure",
    columns.map(({ name }, i) => [String(i), formatTitle(name)]),
    (index) => {
      column = Number(index);
      draw();
    },
  );
  draw();
  return section(
    "changes",
    "Changes",
    heading("Changes", columns.length > 1 && measures, labelled("Group by", groupMenu), search),
    remark(
      "Rows are matched by name and source, not by address, so a rebuild does not disturb them.",
    ),
    table.node,
  );
}

/**
 * @param {import("./data.js").Difference} difference
 * @param {import("./data.js").Run[]} runs
 */
function summaryLines({ series, isLevel, sides }, runs) {
  const [before, after] = sides.map(({ columns }) => columns[0].total);
  const { name, unit } = sides[0].columns[0];
  const what = isLevel
    ? `The peak of the ${series}`
    : `The total of ${formatTitle(name).toLowerCase()}`;
  const how =
    before === after
      ? `stays at ${formatValue(after, unit)}`
      : `${after > before ? "rises" : "falls"} from ${formatValue(before, unit)} ` +
        `to ${formatValue(after, unit)} (${relativeChange(before, after)})`;
  const cards = runs.map(({ file, findings, heap }, i) =>
    element(
      "div",
      { class: "side" },
      element("b", { class: "name" }, `${SIDE_TITLES[i]}: ${file}`),
      isLevel &&
        !heap &&
        element("span", { class: "muted" }, ` peaks at ${formatSeconds(sides[i].time)}`),
      heap && element("p", {}, ...verdictLine(findings)),
    ),
  );
  return [
    element("p", { class: "headline" }, `${what} ${how}.`),
    element("div", { class: "sides" }, ...cards),
  ];
}

/**
 * @param {import("./data.js").Difference} difference
 * @param {import("./data.js").Run[]} runs
 * @returns {import("./main.js").Sheet}
 */
export function differenceSheet(difference, runs) {
  const measures = runs.flatMap(({ heap }) => heap?.measures[0] ?? []);
  const totals = measures.map(({ columns }, i) => ({
    title: SIDE_TITLES[i],
    colour: SIDE_COLOURS[i],
    times: columns.map(({ time }) => time),
    values: columns.map(({ total }) => total),
  }));
  const overview =
    totals.length === 2 ? new Overview("Both heaps over time", totals, measures[0].unit, []) : null;
  return {
    sections: [
      section("summary", "Summary", ...summaryLines(difference, runs), overview?.node),
      changesSection(difference),
    ],
    draw: () => overview?.draw(null),
  };
}
