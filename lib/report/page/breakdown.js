// A series other than the heap over time: holders, stacks, cost centres, ticky
// counters, or one that a runtime has named itself.

import {
  element,
  factList,
  heading,
  matcher,
  remark,
  searchBox,
  section,
  switcher,
} from "./dom.js";
import { Flame } from "./flame.js";
import {
  formatCounted,
  formatFlags,
  formatSeconds,
  formatShare,
  formatTitle,
  formatValue,
} from "./format.js";
import { Table } from "./table.js";

/** @typedef {import("./data.js").Site} Site */

/** @type {Map<string, {title: string, noun: string, about: string}>} */
const SERIES_WORDING = new Map([
  [
    "holders",
    {
      title: "Holders",
      noun: "holders",
      about: "What keeps the heap alive, from the roots down to the objects",
    },
  ],
  [
    "heap",
    {
      title: "Heap by stack",
      noun: "cost centres",
      about: "The stacks that allocated what is live",
    },
  ],
  ["stacks", { title: "Stacks", noun: "functions", about: "Where the time goes" }],
  [
    "cost-centres",
    { title: "Cost centres", noun: "cost centres", about: "What each cost centre did" },
  ],
  ["ticky", { title: "Ticky counters", noun: "counters", about: "What each closure's code did" }],
]);

/**
 * A figure beside its share of the whole, over a bar of that share.
 * @param {number} value
 * @param {import("./data.js").ValueColumn} column
 */
function shareCell(value, { unit, total }) {
  const share = value / (total || 1);
  const bar = element("span", { class: "share" }, formatShare(share));
  bar.style.setProperty("--share", `${share * 100}%`);
  return element("span", {}, formatValue(value, unit), " ", bar);
}

/**
 * @param {Table<Site>} table
 * @param {Site} site
 */
function siteName(table, site) {
  const { name, place, facts } = site;
  const beneath = [
    place,
    facts.type,
    facts.module,
    facts.expression,
    facts.argument_kinds && `arguments ${facts.argument_kinds}`,
    facts.free_variable_kinds && `free variables ${facts.free_variable_kinds}`,
  ];
  const all = Object.entries({ name, source: place, ...facts });
  return table.nameButton(site, name, beneath, () =>
    factList(all.map(([key, value]) => [formatTitle(key), value])),
  );
}

/**
 * @param {Table<Site>} table
 * @param {import("./data.js").Breakdown} breakdown
 * @param {number} chosen the value that also gets an inclusive column
 * @returns {import("./table.js").Column<Site>[]}
 */
function siteColumns(table, { columns, nodes }, chosen) {
  /**
   * @param {number} index
   * @param {"own" | "inclusive"} part
   * @param {string} title
   * @returns {import("./table.js").Column<Site>}
   */
  const figure = (index, part, title) => ({
    key: `${part} ${columns[index].name}`,
    title,
    hint:
      part === "own"
        ? "Its own, and its share of the total"
        : "With all that is below it in the graph",
    number: (site) => site[part][index],
    show: (site) => shareCell(site[part][index], columns[index]),
  });
  return [
    {
      key: "name",
      title: "Name",
      text: ({ name }) => name,
      show: (site) => siteName(table, site),
    },
    ...columns.flatMap(({ name, total }, i) => [
      ...(total ? [figure(i, "own", formatTitle(name))] : []),
      ...(i === chosen && nodes.length ? [figure(i, "inclusive", "Inclusive")] : []),
    ]),
  ];
}

/**
 * @param {import("./data.js").Breakdown} breakdown
 * @param {string} about
 */
function introduction({ isLevel, time, flags, columns, nodesLeftOut }, about) {
  const when = isLevel ? `at the peak, ${formatSeconds(time)}` : "over the whole run";
  const totals = columns.map(
    ({ name, unit, total }) => `${formatTitle(name)}: ${formatValue(total, unit)}.`,
  );
  return remark(
    `${about}, ${when}. ${totals.join(" ")}`,
    flags > 0 && ` Not exact: ${formatFlags(flags)}.`,
    nodesLeftOut > 0 &&
      ` The graph leaves out ${formatCounted(nodesLeftOut, "very thin or deep node")}; ` +
        "the table counts them.",
  );
}

/** @param {import("./data.js").Breakdown} breakdown */
function breakdownSection(breakdown) {
  const { series, columns, sites, nodes, mainColumn } = breakdown;
  const { title, noun, about } = SERIES_WORDING.get(series) ?? {
    title: formatTitle(series),
    noun: "rows",
    about: formatTitle(series),
  };
  const drawable = [mainColumn, ...columns.keys()].filter(
    (i, at, all) => all.indexOf(i) === at && columns[i].total,
  );
  let chosen = drawable[0] ?? mainColumn;
  // The nearest holder is mostly a list cell; the one to mend is further up.
  const sortKey = () => `${series === "holders" ? "inclusive" : "own"} ${columns[chosen].name}`;
  const flame = nodes.length ? new Flame(breakdown) : null;
  /** @type {Table<Site>} */
  const table = new Table(sortKey(), noun);
  const search = searchBox(`Search ${noun}`, () => draw());
  const draw = () => {
    const matches = matcher(search.value);
    const found = sites.filter(({ name, place, facts }) =>
      matches([name, place, ...Object.values(facts)].join("\n")),
    );
    const rows = found.filter(({ inclusive }) => inclusive.some(Boolean));
    flame?.show(chosen, search.value.trim() ? new Set(found) : null);
    table.show(siteColumns(table, breakdown, chosen), rows);
  };
  const choose = (/** @type {string} */ index) => {
    chosen = Number(index);
    Object.assign(table, { sortKey: sortKey(), reversed: false });
    draw();
  };
  const measures =
    flame &&
    drawable.length > 1 &&
    switcher(
      "Measure",
      drawable.map((i) => [String(i), formatTitle(columns[i].name)]),
      choose,
    );
  draw();
  return section(
    `series-${series}`,
    title,
    heading(title, measures, search),
    introduction(breakdown, about),
    flame?.node,
    table.node,
  );
}

/**
 * The series that we know come first, in the order of SERIES_WORDING.
 * @param {import("./data.js").Breakdown[]} breakdowns
 */
export function breakdownSections(breakdowns) {
  const order = [...SERIES_WORDING.keys(), ...breakdowns.map(({ series }) => series)];
  return [...breakdowns]
    .sort((a, b) => order.indexOf(a.series) - order.indexOf(b.series))
    .map(breakdownSection);
}
