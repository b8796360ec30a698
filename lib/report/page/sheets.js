// The sections of one profile.

import { BreakdownPart } from "./breakdown.js";
import { findingParts } from "./findings.js";
import { HeapExplorer } from "./heap.js";
import { jobSection, warningBox } from "./job.js";
import { gaugePart, residentPart } from "./memory.js";
import { inPageOrder } from "./series_wording.js";
import { TimeWindow } from "./time_window.js";
import { hasVerdict, verdictSection } from "./verdict.js";

/**
 * @typedef {object} Part
 * @property {HTMLElement[]} sections
 * @property {() => void} [update] shows what the address says, once the sections are in the
 *   document
 *
 * @typedef {object} Sheet one profile, or the difference between two
 * @property {Part[]} parts
 * @property {HTMLElement | null} controls for the page's header
 */

/**
 * @param {import("./data.js").Run} run
 * @param {number} leastReach of the heap chart's y axis, so that two runs can share a scale
 * @returns {Sheet}
 */
export function runSheet(run, leastReach) {
  const window = new TimeWindow([run]);
  const parts = [
    hasVerdict(run) && { sections: [verdictSection(run)] },
    residentPart(run, window),
    ...findingParts(run, window),
    run.heap && new HeapExplorer(run, run.heap, window, leastReach),
    ...inPageOrder(run.breakdowns).map((breakdown) => new BreakdownPart(run, breakdown, window)),
    gaugePart(run, window),
    { sections: [jobSection(run)] },
  ].flatMap((part) => part || []);
  if (!hasVerdict(run)) parts[0].sections[0].prepend(warningBox(run) ?? "");
  return { parts, controls: window.controls() };
}
