// Puts the page together.

import { choose, chosen, follow, scrollToChosenSection, without } from "./address.js";
import { Choice, link } from "./controls.js";
import { readDifference, readRuns } from "./data.js";
import { SIDE_TITLES, differenceSheet } from "./difference.js";
import { button, element, fill } from "./dom.js";
import { processTitle, processesPart } from "./processes.js";
import { runSheet } from "./sheets.js";

/**
 * @typedef {object} Tab
 * @property {string} key in the address
 * @property {string} title
 * @property {() => import("./sheets.js").Sheet} make
 * @property {import("./sheets.js").Sheet} [sheet] once it has been shown
 */

/** The choices that mean the same in another run of a program. */
const COMPARABLE = ["from", "to", "group", "measure", "style", "order", "count", "search"];

/**
 * Chooses among the tabs, and keeps only the choices that hold for the next.
 * @extends {Choice<string>}
 */
class TabChoice extends Choice {
  /**
   * @param {Tab[]} tabs
   * @param {string[]} kept
   */
  constructor(tabs, kept) {
    super(
      "tab",
      tabs.map(({ key, title }) => [key, title]),
    );
    this.kept = kept;
  }

  /** @param {string} key */
  choicesFor(key) {
    return { ...without(this.kept), tab: key === this.initial ? "" : key };
  }

  /** @param {string} key */
  set(key) {
    if (key !== this.value) choose(this.choicesFor(key));
  }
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

/** @param {import("./data.js").Run} run */
function fileName({ file }) {
  return file.slice(file.lastIndexOf("/") + 1);
}

/**
 * @param {import("./data.js").Difference} difference
 * @param {import("./data.js").Run[]} runs
 */
function comparison(difference, runs) {
  const columns = runs.flatMap(({ heap }) => heap?.measures[0].columns ?? []);
  const peak = Math.max(0, ...columns.map(({ total }) => total));
  /** @type {Tab[]} */
  const tabs = [
    { key: "difference", title: "Difference", make: () => differenceSheet(difference, runs) },
    ...SIDE_TITLES.map((title, i) => {
      return { key: title.toLowerCase(), title, make: () => runSheet(runs[i], peak) };
    }),
  ];
  const choice = new TabChoice(tabs, COMPARABLE);
  return { title: runs.map(fileName).join(" → "), tabs, choice, control: choice.switcher("Run") };
}

/** @param {import("./data.js").Run[]} given */
function processes(given) {
  const runs = [...given].sort((a, b) => b.severity - a.severity);
  /** @type {Tab[]} */
  const tabs = runs.map((run, index) => ({
    key: String(index + 1),
    title: processTitle(run),
    make: () => {
      const sheet = runSheet(run, 0);
      const choicesFor = (/** @type {number} */ i) => choice.choicesFor(tabs[i].key);
      if (runs.length > 1) sheet.parts.splice(1, 0, processesPart(runs, index, choicesFor));
      return sheet;
    },
  }));
  const choice = new TabChoice(tabs, []);
  const control = runs.length > 1 && choice.menu("Process");
  return { title: fileName(given[0]), tabs, choice, control };
}

function start() {
  const [runs, difference] = [readRuns(), readDifference()];
  const { title, tabs, choice, control } = difference
    ? comparison(difference, runs)
    : processes(runs);
  const [links, main] = [element("nav", { "aria-label": "Sections" }), element("main")];
  const controls = element("div", { class: "controls" });
  const name = element("h1", { title }, element("span", { class: "muted" }, "heapcensus "), title);
  document.title = `${title} · heapcensus`;
  document.body.append(element("header", {}, name, control, controls, themeButton(), links), main);

  /** @type {import("./sheets.js").Sheet | null} */
  let shown = null;
  follow(() => {
    const tab = tabs[choice.index];
    const sheet = (tab.sheet ??= tab.make());
    if (sheet !== shown) {
      const sections = sheet.parts.flatMap((part) => part.sections);
      fill(controls, [sheet.controls]);
      fill(
        links,
        sections.map(({ id, ariaLabel }) => link(() => ({ at: id }), ariaLabel)),
      );
      fill(main, sections);
      shown = sheet;
    }
    for (const part of sheet.parts) part.update?.();
  });
  if (chosen("at")) scrollToChosenSection();
  performance.mark("ready");
}

start();
