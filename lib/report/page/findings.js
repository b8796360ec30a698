// The verdict of `leaks`, and its suspects.

import { button, element, section, withCode } from "./dom.js";
import { formatChange } from "./format.js";

const ROLE_TITLES = { allocates: "Allocated at", holds: "Held at" };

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
function siteLines({ role, name, file, line, source, inferred }) {
  const place = file && (line ? `${file}:${line}` : file);
  return [
    element("dt", {}, ROLE_TITLES[role]),
    element(
      "dd",
      { class: "site" },
      place && element("b", {}, place),
      element("span", {}, name, inferred && " (inferred)"),
      source && element("code", { title: source }, source.trim()),
    ),
  ];
}

/** @param {string[]} holders */
function chainLines(holders) {
  const links = holders.map((name) => element("li", {}, name));
  if (!links.length) return [];
  return [
    element("dt", {}, "Holders"),
    element("dd", {}, element("ol", { class: "chain" }, ...links)),
  ];
}

/**
 * @param {import("./data.js").Suspect} suspect
 * @param {boolean} open
 * @param {() => void} chart
 */
function suspectCard({ name, shape, summary, sites, holders, ...rate }, open, chart) {
  const card = element(
    "details",
    { class: "suspect" },
    element(
      "summary",
      {},
      element("b", { class: "name" }, name),
      element("span", { class: "tag", "data-shape": shape }, shape),
      element("span", { class: "rate" }, `${formatChange(rate.bytes_per_second, "bytes")}/s`),
    ),
    element("p", {}, summary, " ", button({ class: "link" }, chart, "Chart it alone")),
    element("dl", {}, ...sites.flatMap(siteLines), ...chainLines(holders)),
  );
  card.open = open;
  return card;
}

/**
 * @param {import("./data.js").Findings} findings
 * @param {(suspect: import("./data.js").Suspect) => void} chart
 */
export function findingsSection(findings, chart) {
  const { advice, suspects } = findings;
  return section(
    "findings",
    "Findings",
    element("p", { class: "headline" }, ...verdictLine(findings)),
    ...suspects.map((suspect, i) => suspectCard(suspect, i === 0, () => chart(suspect))),
    advice && element("p", { class: "remark" }, ...withCode(advice)),
  );
}
