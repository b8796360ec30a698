// The suspects of `leaks`, what else it found, and what grew most.

import { flip, isFlipped } from "./address.js";
import { element, factList, heading, section, withCode } from "./dom.js";
import {
  formatChange,
  formatCount,
  formatSeconds,
  formatTitle,
  formatValue,
  shortenPaths,
} from "./format.js";
import { BAND_COLOURS } from "./layers.js";
import { linkToRows, placeOf } from "./mentions.js";
import { Table } from "./table.js";
import { TimeChart, keyOf } from "./time_chart.js";

/** @typedef {import("./data.js").Run} Run */
/** @typedef {{node: HTMLElement, update: () => void}} Card */

/** @type {Record<string, string>} */
const ROLE_TITLES = {
  writes: "Put there at",
  allocates: "Allocated at",
  starts: "Started at",
  recurses: "Recurses at",
  holds: "Held at",
};

/** @type {Record<string, string>} */
const KIND_TITLES = { limit: "Limit", peak: "Peaks", waste: "Waste" };

/**
 * @param {"ul" | "ol"} tag
 * @param {import("./dom.js").Child[][]} items
 */
function chain(tag, items) {
  const entries = items.map((children) => element("li", {}, ...children));
  return items.length > 0 && element(tag, { class: "chain" }, ...entries);
}

/** @param {string} text */
function aside(text) {
  return element("span", { class: "muted" }, ` ${text}`);
}

/** @param {import("./data.js").SourceSite} site */
function siteLine(site) {
  const { name, source, inferred } = site;
  return element(
    "div",
    { class: "site" },
    element("b", { title: placeOf(site) }, shortenPaths(placeOf(site))),
    element("span", { class: "muted" }, name, inferred && " (inferred)"),
    source && element("code", {}, source.trim()),
  );
}

/**
 * The lines come in the order of the command's, which has the one to blame first.
 * @param {Run} run
 * @param {import("./data.js").Subject} subject
 * @param {string} membersTitle
 * @returns {[string, import("./dom.js").Child][]}
 */
function subjectFacts(run, { members, holders, sites }, membersTitle) {
  const roles = [...new Set(sites.map(({ role }) => role))];
  const path = holders.map((name) => [name === "..." ? name : linkToRows(run, "holders", name)]);
  const kinds = members.map(({ name, bytes }) => [
    linkToRows(run, "heap", name),
    aside(formatValue(bytes, "bytes")),
  ]);
  /** @type {(role: string) => [string, Node]} */
  const linesThat = (role) => [
    ROLE_TITLES[role] ?? formatTitle(role),
    element("div", {}, ...sites.filter((site) => site.role === role).map(siteLine)),
  ];
  return [
    ["Held by", chain("ol", path)],
    ...roles.map(linesThat),
    [membersTitle, chain("ul", kinds)],
  ];
}

/**
 * @param {Run} run
 * @param {import("./data.js").Suspect} suspect
 * @returns {[string, import("./dom.js").Child][]}
 */
function sharingFacts(run, { alone_bytes: alone, shared_bytes: shared, other_holders: others }) {
  if (!shared) return [];
  const [own, common] = [alone, shared].map((bytes) => formatValue(bytes, "bytes"));
  const names = others.map(({ name, bytes }) => [
    linkToRows(run, "holders", name),
    aside(formatValue(bytes, "bytes")),
  ]);
  return [
    ["Keeps", `${own} alone, and ${common} with others`],
    ["Also held by", chain("ul", names)],
  ];
}

/**
 * All that a suspect holds, by kind of object; or else the one history that was judged.
 * @param {import("./data.js").Suspect} suspect
 * @param {import("./data.js").Holding} holding
 * @returns {import("./time_chart.js").Quantity[]}
 */
function quantitiesOf({ name, memory, shared_bytes: shared }, { kinds, judged }) {
  if (!kinds?.layers.length) {
    const what = memory === "native" ? "outside the heap" : name;
    return [{ name: what, ...judged, colour: BAND_COLOURS[0] }];
  }
  const { times, values, layers, kindsLeftOut } = kinds;
  const rest = values.map((total, i) =>
    layers.reduce((left, each) => left - each.values[i], total),
  );
  const restName = `The rest (${formatCount(kindsLeftOut)})`;
  const lineName = memory === "native" ? "outside the heap" : "with what it shares";
  return [
    ...layers.map((layer, i) => ({ ...layer, times, colour: BAND_COLOURS[i] })),
    ...(kindsLeftOut ? [{ name: restName, times, values: rest, colour: "--rest" }] : []),
    ...(shared || memory === "native"
      ? [{ name: lineName, ...judged, colour: "--text", dashes: [] }]
      : []),
  ];
}

/**
 * The first of its section starts open.
 * @param {string} key in the address
 * @param {boolean} isFirst
 * @param {import("./dom.js").Child[]} title
 * @param {HTMLElement} body
 * @param {() => void} draw
 * @returns {Card}
 */
function card(key, isFirst, title, body, draw = () => {}) {
  const summary = element("summary", {}, ...title);
  const node = element("details", { class: "card" }, summary, body);
  summary.addEventListener("click", (event) => {
    if (event.target instanceof Element && event.target.closest("a")) return;
    event.preventDefault();
    flip("open", key);
  });
  const update = () => {
    node.open = isFirst !== isFlipped("open", key);
    if (node.open) draw();
  };
  return { node, update };
}

/**
 * @param {Run} run
 * @param {number} index
 * @param {import("./time_window.js").TimeWindow} window
 */
function suspectCard(run, index, window) {
  const [suspect, holding] = [run.findings.suspects[index], run.holdings[index]];
  const { name, shape, summary, bytes, bytes_per_second: rate, memory } = suspect;
  const quantities = quantitiesOf(suspect, holding);
  const chart = new TimeChart(`All that ${name} holds`, quantities, "bytes", window, []);
  const title = [
    element("b", { class: "name" }, linkToRows(run, holding.series, name)),
    element("span", { class: "tag", "data-shape": shape }, shape),
    memory === "native" && element("span", { class: "tag" }, "outside the heap"),
    element("span", { class: "rate", "data-value": rate }, `${formatChange(rate, "bytes")}/s`),
    aside(`${formatChange(bytes, "bytes")} in all`),
  ];
  const facts = [...subjectFacts(run, suspect, "What grows"), ...sharingFacts(run, suspect)];
  const body = element(
    "div",
    { class: "with-chart" },
    element("div", {}, factList(facts), element("p", {}, ...withCode(summary))),
    element("div", {}, chart.node, element("div", { class: "keys" }, ...quantities.map(keyOf))),
  );
  return card(`leak${index}`, index === 0, title, body, () => chart.draw());
}

/**
 * @param {Run} run
 * @param {import("./data.js").Finding} finding
 * @param {number} index among those of its kind
 */
function findingCard(run, finding, index) {
  const { kind, name, summary, bytes, time } = finding;
  const title = [
    element("b", { class: "name" }, name),
    element("span", { class: "size", "data-value": bytes }, formatValue(bytes, "bytes")),
    kind === "peak" && aside(`at ${formatSeconds(time)}`),
  ];
  const facts = factList(subjectFacts(run, finding, "Made of"));
  const body = element("div", {}, element("p", {}, ...withCode(summary)), facts);
  return card(`${kind}${index}`, index === 0, title, body);
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Card[]} cards
 * @returns {import("./sheets.js").Part}
 */
function cardsPart(id, title, cards) {
  return {
    sections: [section(id, title, heading(title), ...cards.map(({ node }) => node))],
    update: () => cards.forEach(({ update }) => update()),
  };
}

/**
 * @param {Run} run
 * @returns {import("./sheets.js").Part}
 */
function growersPart(run) {
  /** @type {Table<import("./data.js").Grower>} */
  const table = new Table("growers.sort", "growers");
  const series = run.breakdowns.some((each) => each.series === "holders") ? "holders" : "heap";
  /** @typedef {import("./table.js").Column<import("./data.js").Grower>} Column */
  /** @type {(key: string, number: NonNullable<Column["number"]>) => Column} */
  const figure = (key, number) => ({
    key,
    title: formatTitle(key),
    number,
    show: (row) => (key === "change" ? formatChange : formatValue)(number(row), "bytes"),
  });
  table.show(
    [
      {
        key: "name",
        title: "Name",
        text: ({ name }) => name,
        show: ({ name }) => element("div", { class: "cut" }, linkToRows(run, series, name)),
      },
      figure("first", (row) => row.first_bytes),
      figure("last", (row) => row.last_bytes),
      figure("change", (row) => row.last_bytes - row.first_bytes),
      {
        key: "shape",
        title: "Shape",
        show: ({ shape }) => element("span", { class: "tag", "data-shape": shape }, shape),
      },
    ],
    run.findings.growers,
    "change",
  );
  return { sections: [section("growers", "Growers", heading("What grew most"), table.node)] };
}

/**
 * @param {Run} run
 * @param {import("./time_window.js").TimeWindow} window
 */
export function findingParts(run, window) {
  const { suspects, findings, growers } = run.findings;
  const leaks = suspects.map((_, index) => suspectCard(run, index, window));
  const others = [...new Set(findings.map(({ kind }) => kind))].map((kind) => {
    const ofKind = findings.filter((finding) => finding.kind === kind);
    const cards = ofKind.map((finding, index) => findingCard(run, finding, index));
    return cardsPart(`findings-${kind}`, KIND_TITLES[kind] ?? formatTitle(kind), cards);
  });
  return [
    leaks.length > 0 && cardsPart("leaks", "Leaks", leaks),
    ...others,
    !leaks.length && growers.length > 0 && growersPart(run),
  ];
}
