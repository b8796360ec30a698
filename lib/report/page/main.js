// Puts the page together.

import { breakdownSections } from "./breakdown.js";
import { readDifference, readRun } from "./data.js";
import { SIDE_TITLES, differenceSheet } from "./difference.js";
import { button, element, fill, heading, section, switcher } from "./dom.js";
import { findingsSection } from "./findings.js";
import { HeapExplorer } from "./heap.js";
import { GAUGE_STYLES } from "./heap_chart.js";
import { jobSection, warningBox } from "./job.js";
import { Overview } from "./overview.js";

/**
 * @typedef {object} Sheet one run, or the difference between two
 * @property {HTMLElement[]} sections
 * @property {() => void} draw is called once the sections are in the document
 */

/**
 * @param {import("./data.js").Run} run
 * @param {import("./data.js").Heap} heap
 * @returns {Sheet}
 */
function heapSheet(run, heap) {
  const explorer = new HeapExplorer(run, heap);
  const chartSuspect = (/** @type {import("./data.js").Suspect} */ { name, members }) => {
    const ids = heap.groupings[heap.groupings.length - 1].names;
    const buckets = members.map(({ id }) => ids.indexOf(id)).filter((bucket) => bucket >= 0);
    explorer.isolate(name, buckets, heap.groupings[0]);
  };
  return {
    sections: [findingsSection(run.findings, chartSuspect), ...explorer.sections],
    draw: () => explorer.change({}),
  };
}

/**
 * @param {import("./data.js").Run} run
 * @returns {Sheet}
 */
function gaugeSheet({ gauges, markers }) {
  const totals = gauges.map((gauge) => ({
    ...gauge,
    title: GAUGE_STYLES[gauge.name].title,
    colour: GAUGE_STYLES[gauge.name].colour,
  }));
  const overview = new Overview("Memory over time", totals, "bytes", markers.items);
  return {
    sections: gauges.length ? [section("memory", "Memory", heading("Memory"), overview.node)] : [],
    draw: () => gauges.length && overview.draw(null),
  };
}

/**
 * @param {import("./data.js").Run} run
 * @returns {Sheet}
 */
function runSheet(run) {
  const { sections, draw } = run.heap ? heapSheet(run, run.heap) : gaugeSheet(run);
  const breakdowns = breakdownSections(run.breakdowns);
  const all = [
    ...(run.heap ? [...sections, ...breakdowns] : [...breakdowns, ...sections]),
    jobSection(run),
  ];
  if (!run.heap && !breakdowns.length) all.unshift(findingsSection(run.findings, () => {}));
  all[0].prepend(warningBox(run) ?? "");
  return { sections: all, draw };
}

function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { dataset } = document.documentElement;
  const node = button({ id: "theme" }, () => setDark(dataset.theme !== "dark"));
  const setDark = (/** @type {boolean} */ dark) => {
    dataset.theme = dark ? "dark" : "light";
    node.textContent = dark ? "Light theme" : "Dark theme";
    document.dispatchEvent(new Event("themechange"));
  };
  system.addEventListener("change", () => setDark(system.matches));
  setDark(system.matches);
  return node;
}

function start() {
  const difference = readDifference();
  const runs = [readRun("first-run"), ...(difference ? [readRun("second-run")] : [])];
  const makers = [
    ...(difference ? [() => differenceSheet(difference, runs)] : []),
    ...runs.map((run) => () => runSheet(run)),
  ];
  /** @type {Sheet[]} */
  const sheets = [];
  const [links, main] = [element("nav", { "aria-label": "Sections" }), element("main")];
  const show = (/** @type {number} */ index) => {
    const { sections, draw } = (sheets[index] ??= makers[index]());
    fill(
      links,
      sections.map(({ id, ariaLabel }) => element("a", { href: `#${id}` }, ariaLabel)),
    );
    fill(main, sections);
    draw();
  };

  const title = runs.map(({ file }) => file.slice(file.lastIndexOf("/") + 1)).join(" → ");
  const choices = ["Difference", ...SIDE_TITLES];
  document.title = `${title} · heapcensus`;
  document.body.append(
    element(
      "header",
      {},
      element("h1", {}, element("span", { class: "muted" }, "heapcensus "), title),
      difference &&
        switcher(
          "Run",
          choices.map((text, i) => [String(i), text]),
          (index) => show(Number(index)),
        ),
      links,
      themeButton(),
    ),
    main,
  );
  show(0);
  performance.mark("ready");
}

start();
