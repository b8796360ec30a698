// A chart of a few quantities over time, stacked or as lines.

import { element } from "./dom.js";
import { formatSeconds, formatValue, shortenPaths } from "./format.js";
import { Plot, nearest, swatch } from "./plot.js";
import { rangeAround, selectWindow } from "./time_window.js";

/**
 * @typedef {object} Quantity
 * @property {string} name
 * @property {number[]} times
 * @property {number[]} values
 * @property {string} colour
 * @property {number[]} [dashes] makes it a line; the others are stacked, and share their times
 */

/** @param {Quantity} quantity */
export function keyOf({ name, colour, dashes }) {
  return element("span", { title: name }, swatch(colour, dashes), shortenPaths(name));
}

export class TimeChart {
  /**
   * @param {string} label
   * @param {Quantity[]} quantities the stacked ones first
   * @param {string} unit
   * @param {import("./time_window.js").TimeWindow} window
   * @param {import("./data.js").Marker[]} markers
   */
  constructor(label, quantities, unit, window, markers) {
    this.quantities = quantities;
    this.unit = unit;
    this.window = window;
    this.markers = markers;
    this.times = [...new Set(quantities.flatMap(({ times }) => times))].sort((a, b) => a - b);
    /** @type {Plot} */
    this.plot = new Plot(label, {
      describe: (stop) => this.describe(this.plot.scene?.stops[stop] ?? 0),
      select: selectWindow,
    });
    this.node = this.plot.node;
  }

  draw() {
    const span = this.window.shown;
    if (JSON.stringify(span) === JSON.stringify(this.plot.scene?.span)) return;
    const isInSpan = (/** @type {number} */ time) => time >= span.from && time <= span.to;
    /** @type {number[]} */
    let below = [];
    const curves = this.quantities.map(({ times, values, colour, dashes }) => {
      const range = rangeAround(times, span);
      const own = values.slice(...range);
      if (!dashes) below = own.map((value, i) => value + (below[i] ?? 0));
      const shape = dashes ? { values: own, dashes } : { values: below, filled: true };
      return { times: times.slice(...range), colour, ...shape };
    });
    this.plot.draw({
      curves,
      span,
      unit: this.unit,
      markers: this.markers.filter(({ time }) => isInSpan(time)),
      stops: this.times.filter(isInSpan),
    });
  }

  /** @param {number} time */
  describe(time) {
    let stacked = 0;
    const lines = this.quantities.map(({ name, times, values, colour, dashes }) => {
      const value = values[nearest(times, time)];
      if (!dashes) stacked += value;
      const text = `${name}: ${formatValue(value, this.unit)}`;
      return value > 0 && element("div", {}, swatch(colour, dashes), text);
    });
    const total = stacked ? `${formatValue(stacked, this.unit)} in all at` : "At";
    return [...lines, element("div", { class: "muted" }, `${total} ${formatSeconds(time)}`)];
  }
}
