// The verdict of `leaks`, and its suspects.

import { button, element, section } from "./dom.js";
import { formatChange } from "./format.js";

const VERDICT_TITLES = {
  leak: "Leak",
  "no-leak": "No leak",
  "too-few-frames": "Too few censuses",
};
const ROLE_TITLES = { allocates: "Allocated at", holds: "Held at" };

/** @param {import("./data.js").Findings} findings */
export function verdictBadge({ verdict }) {
  return element("strong", { class: "verdict", "data-verdict": verdict }, VERDICT_TITLES[verdict]);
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
  const { summary, advice, suspects } = findings;
  return section(
    "findings",
    "Findings",
    element("p", { class: "headline" }, verdictBadge(findings), summary),
    ...suspects.map((suspect, i) => suspectCard(suspect, i === 0, () => chart(suspect))),
    advice && element("p", { class: "remark" }, advice),
  );
}
