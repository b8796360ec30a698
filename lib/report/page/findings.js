// The verdict of `leaks`, and its suspects.

import { button, element, factList, remark, section, withCode } from "./dom.js";
import { formatChange, formatCounted } from "./format.js";

/** More would push the chart off a laptop's screen. */
const SUSPECTS_IN_SIGHT = 3;

/**
 * The summary, whose words up to the colon are the verdict.
 * @param {import("./data.js").Findings} findings
 */
export function verdictLine({ verdict, summary }) {
  const colon = summary.indexOf(": ");
  const [title, rest] =
    colon < 0 ? [verdict, summary] : [summary.slice(0, colon), summary.slice(colon + 2)];
  return [
    element("strong", { class: "verdict", "data-verdict": verdict }, title),
    rest.charAt(0).toUpperCase() + rest.slice(1),
  ];
}

/** @param {import("./data.js").SuspectSite} site */
function siteLine({ name, file, line, source, inferred }) {
  const place = file && (line ? `${file}:${line}` : file);
  return element(
    "div",
    { class: "site" },
    place && element("b", {}, place),
    element("span", {}, name, inferred && " (inferred)"),
    source && element("code", { title: source }, source.trim()),
  );
}

/** @param {import("./data.js").Suspect} suspect */
function suspectFacts({ members, holders, sites }) {
  /** @type {(tag: "ul" | "ol" | "div", items: Node[]) => Node | null} */
  const list = (tag, items) => (items.length ? element(tag, { class: "chain" }, ...items) : null);
  const sitesThat = (/** @type {string} */ role) =>
    list("div", sites.filter((site) => site.role === role).map(siteLine));
  const growers = members.map(({ name, bytes }) =>
    element(
      "li",
      {},
      `${name} `,
      element("span", { class: "muted" }, formatChange(bytes, "bytes")),
    ),
  );
  return factList([
    ["What grows", list("ul", growers)],
    ["Allocated at", sitesThat("allocates")],
    ["Held at", sitesThat("holds")],
    [
      "Held by",
      list(
        "ol",
        holders.map((name) => element("li", {}, name)),
      ),
    ],
  ]);
}

/**
 * @param {import("./data.js").Suspect} suspect
 * @param {() => void} chart
 */
function suspectCard(suspect, chart) {
  const { name, shape, summary } = suspect;
  return element(
    "details",
    { class: "suspect" },
    element(
      "summary",
      {},
      element("b", { class: "name" }, name),
      element("span", { class: "tag", "data-shape": shape }, shape),
      element("span", {}, `${formatChange(suspect.bytes_per_second, "bytes")}/s`),
    ),
    element("p", {}, ...withCode(summary), " ", button({ class: "link" }, chart, "Chart it alone")),
    suspectFacts(suspect),
  );
}

/**
 * @param {import("./data.js").Findings} findings
 * @param {(suspect: import("./data.js").Suspect) => void} chart
 */
export function findingsSection(findings, chart) {
  const cards = findings.suspects.map((suspect) => suspectCard(suspect, () => chart(suspect)));
  const lesser = cards.splice(SUSPECTS_IN_SIGHT);
  cards[0]?.toggleAttribute("open");
  return section(
    "findings",
    "Findings",
    element("p", { class: "headline" }, ...verdictLine(findings)),
    ...cards,
    lesser.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, formatCounted(lesser.length, "lesser suspect")),
        ...lesser,
      ),
    findings.advice && remark(...withCode(findings.advice)),
  );
}
