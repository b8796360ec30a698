// The verdict of `leaks`, and how sure it is.

import { element, remark, section, withCode } from "./dom.js";
import { warningBox } from "./job.js";

/**
 * The words of the summary up to its colon, which are the verdict, and the rest.
 * @param {import("./data.js").Findings} findings
 */
function splitSummary({ summary }) {
  const [title, ...rest] = summary.split(": ");
  const reason = rest.join(": ");
  return { title, reason: reason.charAt(0).toUpperCase() + reason.slice(1) };
}

/** @param {import("./data.js").Findings} findings */
export function verdictTags(findings) {
  const { verdict, certain } = findings;
  const certainty = { class: "certainty tag", "data-certain": String(certain) };
  return [
    element("strong", { class: "verdict", "data-verdict": verdict }, splitSummary(findings).title),
    verdict !== "too-few-frames" && element("span", certainty, certain ? "certain" : "not certain"),
  ];
}

/** @param {import("./data.js").Findings} findings */
export function verdictLine(findings) {
  return [...verdictTags(findings), ...withCode(splitSummary(findings).reason)];
}

/**
 * A profile of stacks alone was never meant to have one.
 * @param {import("./data.js").Run} run
 */
export function hasVerdict({ heap, findings, breakdowns }) {
  return Boolean(heap || findings.verdict !== "too-few-frames" || !breakdowns.length);
}

/** @param {import("./data.js").Run} run */
export function verdictSection(run) {
  const { findings } = run;
  return section(
    "verdict",
    "Verdict",
    element("p", { class: "headline" }, ...verdictLine(findings)),
    findings.advice && remark(...withCode(findings.advice)),
    warningBox(run),
  );
}
