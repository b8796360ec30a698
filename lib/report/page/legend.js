// The heap chart's legend: a switch for each curve, beside its value at one time.

import { flip, isFlipped } from "./address.js";
import { button, element, fill } from "./dom.js";

/**
 * @typedef {object} LegendEntry
 * @property {string} key
 * @property {string} name
 * @property {Node} sample
 * @property {(column: number) => string} valueAt
 */

/**
 * A name, in parts that give way in turn when it is too long: the folders of its file, then all
 * of its file, then the start of the name, which is mostly its package and module.
 * @param {string} text such as "Main.cache (src/Main.hs:12)"
 */
function nameInParts(text) {
  const [, name, place] = /^(.+)( \([^()]*:\d+\))$/s.exec(text) ?? ["", text, ""];
  const part = (/** @type {string} */ kind, /** @type {string} */ words) =>
    words && element("span", { class: kind }, element("bdi", { dir: "ltr" }, words));
  return element("span", { class: "name" }, part("what", name), part("where", place));
}

export class Legend {
  /**
   * @param {string[]} hidden the keys that start switched off
   * @param {(key: string | null) => void} onHover
   */
  constructor(hidden, onHover) {
    this.startsHidden = new Set(hidden);
    this.onHover = onHover;
    this.node = element("div", { class: "legend" });
    this.caption = element("div", { class: "caption" });
    /** @type {Map<LegendEntry, HTMLElement>} */
    this.values = new Map();
  }

  /** @param {string} key */
  shows(key) {
    return this.startsHidden.has(key) === isFlipped("hide", key);
  }

  /**
   * @param {LegendEntry[]} bands
   * @param {LegendEntry[]} gauges
   */
  list(bands, gauges) {
    this.values.clear();
    const groups = Object.entries({ bands, gauges }).map(
      ([name, entries]) =>
        entries.length > 0 &&
        element("div", { class: name }, ...entries.map((entry) => this.switchFor(entry))),
    );
    const scrolled = this.node.querySelector(".bands")?.scrollTop ?? 0;
    fill(this.node, [this.caption, ...groups]);
    if (scrolled) this.node.querySelector(".bands")?.scrollTo(0, scrolled);
  }

  /**
   * Leaves the switches in place, as the focus may be on its way to one.
   * @param {number} column or -1 for none
   * @param {import("./dom.js").Child[]} caption
   */
  showValues(column, caption) {
    fill(this.caption, caption);
    for (const [{ valueAt }, node] of this.values)
      node.textContent = column < 0 ? "" : valueAt(column);
  }

  /** @param {LegendEntry} entry */
  switchFor(entry) {
    const { key, name, sample } = entry;
    const value = element("span", { class: "number" });
    const node = button(
      { "data-key": key, "aria-pressed": String(this.shows(key)), title: name },
      () => flip("hide", key),
      sample,
      nameInParts(name),
      value,
    );
    node.addEventListener("pointerenter", () => this.onHover(key));
    node.addEventListener("pointerleave", () => this.onHover(null));
    this.values.set(entry, value);
    return node;
  }
}
