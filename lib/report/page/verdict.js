// The verdict of `leaks`, and how sure it is.

import { element, remark, section, withCode } from "./dom.js";
import { warningBox } from "./job.js";

const TITLES = { leak: "Leak", "no-leak": "No leak", "too-few-frames": "Too few frames to judge" };

/**
 * The summary, less the words with which it gives the verdict.
 * @param {string} summary
 */
function reasonIn(summary) {
  const rest = summary.replace(/^[\w ,]*?\b(leak|judge)s?[\w ,]{0,20}[:.] /i, "");
  return rest.replace(/^(the|a|an|it|its|no|nothing|there)\b/, (word) => {
    return word[0].toUpperCase() + word.slice(1);
  });
}

/** @param {import("./data.js").Findings} findings */
export function verdictTags({ verdict, certain }) {
  const isJudged = verdict !== "too-few-frames";
  return [
    element("strong", { class: "verdict", "data-verdict": verdict }, TITLES[verdict]),
    isJudged &&
      element(
        "span",
        { class: "certainty tag", "data-certain": String(certain) },
        certain ? "certain" : "not certain",
      ),
  ];
}

/** @param {import("./data.js").Findings} findings */
export function verdictLine(findings) {
  return [...verdictTags(findings), ...withCode(reasonIn(findings.summary))];
}

/**
 * A profile of stacks alone was never meant to have one.
 * @param {import("./data.js").Run} run
 */
export function hasVerdict({ heap, resident, findings, breakdowns }) {
  return Boolean(heap || resident || findings.verdict === "leak" || !breakdowns.length);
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
