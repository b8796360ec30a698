// The heap chart's legend: a switch for each curve, beside its value at one time.

import { button, element, fill } from "./dom.js";

/**
 * @typedef {object} LegendEntry
 * @property {string} key
 * @property {string} name
 * @property {Node} sample
 * @property {(column: number) => string} valueAt
 */

export class Legend {
  /**
   * @param {string[]} hidden the keys that start switched off
   * @param {() => void} onSwitch
   * @param {(key: string | null) => void} onHover
   */
  constructor(hidden, onSwitch, onHover) {
    this.hidden = new Set(hidden);
    this.onSwitch = onSwitch;
    this.onHover = onHover;
    this.node = element("div", { class: "legend" });
    this.caption = element("div", { class: "caption" });
    /** @type {Map<LegendEntry, HTMLElement>} */
    this.values = new Map();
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
    fill(this.node, [this.caption, ...groups]);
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
    const toggle = () => {
      if (!this.hidden.delete(key)) this.hidden.add(key);
      node.ariaPressed = String(!this.hidden.has(key));
      this.onSwitch();
    };
    const node = button(
      { "data-key": key, "aria-pressed": String(!this.hidden.has(key)), title: name },
      toggle,
      sample,
      element("span", { class: "name" }, element("bdi", { dir: "ltr" }, name)),
      value,
    );
    node.addEventListener("pointerenter", () => this.onHover(key));
    node.addEventListener("pointerleave", () => this.onHover(null));
    this.values.set(entry, value);
    return node;
  }
}
