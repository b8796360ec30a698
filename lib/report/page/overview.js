// A chart of a few totals over time, where there are no bands to draw.

import { element } from "./dom.js";
import { formatSeconds, formatValue } from "./format.js";
import { Plot, nearest, swatch } from "./plot.js";

/** @typedef {{title: string, times: number[], values: number[], colour: string}} Total */

export class Overview {
  /**
   * @param {string} label
   * @param {Total[]} totals
   * @param {string} unit
   * @param {import("./data.js").Marker[]} markers
   */
  constructor(label, totals, unit, markers) {
    this.totals = totals;
    this.unit = unit;
    this.markers = markers;
    this.times = [...new Set(totals.flatMap(({ times }) => times))].sort((a, b) => a - b);
    /** @type {Plot} */
    this.plot = new Plot(label, {
      describe: (stop) => this.describe(this.plot.scene?.stops[stop] ?? 0),
      select: (span) => this.draw(span),
    });
    const keys = totals.map(({ title, colour }) => element("span", {}, swatch(colour, []), title));
    const hint = element("span", { class: "muted" }, "Drag to zoom in; double-click to zoom out.");
    this.node = element(
      "div",
      { class: "overview" },
      element("div", { class: "toolbar" }, ...keys, hint),
      this.plot.node,
    );
  }

  /** @param {import("./bands.js").Span | null} window */
  draw(window) {
    const span = window ?? { from: 0, to: this.times[this.times.length - 1] || 1 };
    const isInSpan = (/** @type {number} */ time) => time >= span.from && time <= span.to;
    this.plot.draw({
      curves: this.totals,
      span,
      unit: this.unit,
      markers: this.markers.filter(({ time }) => isInSpan(time)),
      stops: this.times.filter(isInSpan),
    });
  }

  /** @param {number} time */
  describe(time) {
    return this.totals.map(({ title, times, values, colour }) => {
      const i = nearest(times, time);
      return element(
        "div",
        {},
        swatch(colour),
        `${title}: ${formatValue(values[i], this.unit)} at ${formatSeconds(times[i])}`,
      );
    });
  }
}
