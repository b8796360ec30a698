// The processes of one run, worst first.

import { link } from "./controls.js";
import { element, heading, section } from "./dom.js";
import { formatChange, formatValue } from "./format.js";
import { verdictTags } from "./verdict.js";

/** @typedef {import("./data.js").Run} Run */

/** @param {Run} run */
export function processTitle({ notes, file }) {
  return notes.pid ? `${notes.job ?? file} (${notes.pid})` : file;
}

/**
 * @param {Run} run
 * @param {() => import("./address.js").Choices} choices that lead to it
 * @param {boolean} isShown
 */
function processRow(run, choices, isShown) {
  const { suspects, resident } = run.findings;
  const [worst] = suspects;
  const cells = {
    process: [link(choices, processTitle(run))],
    verdict: verdictTags(run.findings),
    name: [element("div", { class: "cut" }, worst?.name)],
    growth: [worst && `${formatChange(worst.bytes_per_second, "bytes")}/s`],
    resident: [resident && formatValue(resident.peak.resident_bytes, "bytes")],
  };
  return element(
    "tr",
    { class: "row", "aria-current": String(isShown) },
    ...Object.entries(cells).map(([column, children]) =>
      element("td", { "data-column": column }, ...children),
    ),
  );
}

/**
 * @param {Run[]} runs
 * @param {number} shown
 * @param {(index: number) => import("./address.js").Choices} choicesFor
 * @returns {import("./sheets.js").Part}
 */
export function processesPart(runs, shown, choicesFor) {
  const titles = ["Process", "Verdict", "First suspect", "Growth", "Resident peak"];
  const table = element(
    "table",
    { class: "compact" },
    element("thead", {}, element("tr", {}, ...titles.map((title) => element("th", {}, title)))),
    element(
      "tbody",
      {},
      ...runs.map((run, i) => processRow(run, () => choicesFor(i), i === shown)),
    ),
  );
  const list = element("div", { class: "processes" }, table);
  return { sections: [section("processes", "Processes", heading("Processes"), list)] };
}
