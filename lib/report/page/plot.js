// A chart over time: Chart.js in the page's colours, with markers, a pointer
// that also follows the arrow keys, and dragging to select a window.

import { element, fill } from "./dom.js";
import { formatTick } from "./format.js";

/**
 * @typedef {object} Curve
 * @property {ArrayLike<number>} times
 * @property {ArrayLike<number>} values
 * @property {string} colour as #rrggbb, or a custom property's name
 * @property {boolean} [filled] down to the curve before, or else to zero
 * @property {boolean} [faded]
 * @property {number} [width]
 * @property {number[]} [dashes]
 *
 * @typedef {object} Scene
 * @property {Curve[]} curves
 * @property {{from: number, to: number}} span
 * @property {string} unit of the y axis: "bytes", "count" or "share"
 * @property {number} [floor] of the y axis, if not zero
 * @property {number} [ceiling] of the y axis, if not the highest curve
 * @property {number} [leastReach] of the y axis, without a ceiling
 * @property {import("./data.js").Marker[]} markers
 * @property {number[]} stops the times that the pointer rests at
 *
 * @typedef {object} PlotHandlers
 * @property {(stop: number, value: number | null) => import("./dom.js").Child[]} describe
 *   gives the tooltip; `value` is null when the keyboard points
 * @property {() => void} [leave]
 * @property {(span: {from: number, to: number} | null) => void} [select]
 */

const FADED_ALPHA = "38";
const LEAST_DRAG_PIXELS = 4;
const MARKER_LABEL_PIXELS = 160;
const MARKER_REACH_PIXELS = 5;

/** @param {string} colour */
function resolveColour(colour) {
  return colour.startsWith("--")
    ? getComputedStyle(document.documentElement).getPropertyValue(colour)
    : colour;
}

/**
 * A legend's sample of a colour: a square, or with `dashes` a line.
 * @param {string} colour
 * @param {number[]} [dashes]
 */
export function swatch(colour, dashes) {
  const node = element("span", { class: dashes ? "swatch line" : "swatch" });
  node.style.color = colour.startsWith("--") ? `var(${colour})` : colour;
  if (dashes?.length) node.style.borderTopStyle = dashes[0] > dashes[1] ? "dashed" : "dotted";
  return node;
}

/**
 * The index of the time that is closest to `time`.
 * @param {number[]} times
 * @param {number} time
 */
export function nearest(times, time) {
  const distance = (/** @type {number} */ i) => Math.abs(times[i] - time);
  return times.reduce((best, _, i) => (distance(i) < distance(best) ? i : best), 0);
}

/**
 * A step between ticks that is round in the unit that the labels use.
 * @param {number} range
 * @param {string} unit
 */
function tickStep(range, unit) {
  const least = unit === "share" ? range / 5 : Math.max(1, range / 7);
  const scale = unit === "bytes" ? 1024 ** Math.floor(Math.log(least) / Math.log(1024)) : 1;
  const decade = scale * 10 ** Math.floor(Math.log10(least / scale));
  const step = decade * ([1, 2, 5].find((n) => n * decade >= least) ?? 10);
  return unit === "bytes" && step >= 500 * scale
    ? (step / 1000) * 1024 // 500 KiB would lead to 1.46 MiB.
    : step;
}

/**
 * @param {Curve} curve
 * @param {number} index
 * @param {Scene} scene
 * @returns {import("chart.js").ChartDataset<"line">}
 */
function dataset({ times, values, ...style }, index, { span }) {
  const points =
    times.length === 1
      ? [span.from, span.to].map((x) => ({ x, y: values[0] }))
      : Array.from(times, (x, i) => ({ x, y: values[i] }));
  const colour = resolveColour(style.colour) + (style.faded ? FADED_ALPHA : "");
  return {
    data: points,
    fill: style.filled ? (index ? "-1" : "origin") : false,
    backgroundColor: colour,
    borderColor: colour,
    borderWidth: style.width ?? (style.filled ? 0 : 1.75),
    borderDash: style.dashes ?? [],
    borderJoinStyle: "round",
    order: style.filled ? 1 : 0,
    pointRadius: 0,
    clip: 0,
  };
}

/**
 * The highest point of a curve within the span, where that cuts it too.
 * @param {Curve} curve
 * @param {Scene["span"]} span
 */
function highestIn({ times, values }, { from, to }) {
  let highest = times.length === 1 ? values[0] : 0;
  for (let i = 1; i < times.length; i++) {
    if (times[i] < from || times[i - 1] > to) continue;
    const slope = (values[i] - values[i - 1]) / (times[i] - times[i - 1] || 1);
    const left = values[i - 1] + slope * Math.max(0, from - times[i - 1]);
    highest = Math.max(highest, left, values[i] - slope * Math.max(0, times[i] - to));
  }
  return highest;
}

/**
 * @param {Scene} scene
 * @returns {import("chart.js").ChartOptions<"line">["scales"]}
 */
function axes({ curves, span, unit, floor = 0, ceiling, leastReach = 0 }) {
  const highest = Math.max(1, leastReach, ...curves.map((curve) => highestIn(curve, span)));
  const stepSize = tickStep((ceiling ?? highest) - floor, unit);
  const ticks = { color: resolveColour("--muted"), includeBounds: false };
  const grid = { color: resolveColour("--grid"), drawBorder: false };
  const max = ceiling ?? highest * 1.06;
  return {
    x: {
      type: "linear",
      min: span.from,
      max: span.to,
      grid,
      ticks: {
        ...ticks,
        maxRotation: 0,
        autoSkipPadding: 24,
        callback: (value) => formatTick(Number(value), "seconds"),
      },
    },
    y: {
      min: floor,
      max,
      grid,
      afterBuildTicks: (axis) => {
        const length = Math.floor((max - floor) / stepSize + 1e-9) + 1;
        axis.ticks = Array.from({ length }, (_, i) => ({ value: floor + i * stepSize }));
      },
      ticks: { ...ticks, callback: (value) => formatTick(Number(value) - floor, unit) },
    },
  };
}

/**
 * Labels are left out where they would overlap; the tooltip still has them.
 * @param {import("chart.js").Chart} chart
 * @param {import("./data.js").Marker[]} markers
 */
function drawMarkers({ ctx, chartArea: area, scales }, markers) {
  ctx.save();
  ctx.strokeStyle = ctx.fillStyle = resolveColour("--muted");
  ctx.font = "11px system-ui, sans-serif";
  ctx.setLineDash([3, 3]);
  const crowded = markers.length > area.width / 20;
  let [lastLine, lastLabelEnd] = [-1, 0];
  for (const { time, text } of markers) {
    const x = Math.round(scales.x.getPixelForValue(time)) + 0.5;
    if (x === lastLine) continue;
    lastLine = x;
    ctx.beginPath();
    ctx.moveTo(x, area.top - 4);
    ctx.lineTo(x, crowded ? area.top + 8 : area.bottom);
    ctx.stroke();
    const label = text.length > 26 ? `${text.slice(0, 25)}…` : text;
    const width = Math.min(ctx.measureText(label).width, MARKER_LABEL_PIXELS);
    const left = Math.min(x - width / 2, area.right - width);
    if (left < lastLabelEnd) continue;
    ctx.fillText(label, left, area.top - 8, MARKER_LABEL_PIXELS);
    lastLabelEnd = left + width + 10;
  }
  ctx.restore();
}

export class Plot {
  /**
   * @param {string} label
   * @param {PlotHandlers} handlers
   */
  constructor(label, handlers) {
    this.handlers = handlers;
    this.canvas = element("canvas", {
      tabindex: 0,
      role: "img",
      "aria-label": `${label}. The arrow keys step through time.`,
    });
    this.cursor = element("div", { class: "cursor", hidden: "" });
    this.tooltip = element("div", { class: "tooltip", role: "status", hidden: "" });
    this.node = element("div", { class: "plot" }, this.canvas, this.cursor, this.tooltip);
    /** @type {Scene | null} */
    this.scene = null;
    /** @type {import("chart.js").Chart<"line"> | null} */
    this.chart = null;
    /** @type {number | null} */
    this.dragStart = null;
    this.stop = 0;
    this.listen();
  }

  /**
   * The plot must be in the document.
   * @param {Scene} scene
   */
  draw(scene) {
    this.scene = scene;
    /** @type {import("chart.js").ChartOptions<"line">} */
    const options = {
      animation: false,
      parsing: false,
      events: [],
      maintainAspectRatio: false,
      layout: { padding: { top: 20 } },
      plugins: { legend: { display: false }, tooltip: { enabled: false } },
      scales: axes(scene),
    };
    const data = { datasets: scene.curves.map((curve, i) => dataset(curve, i, scene)) };
    if (this.chart) {
      Object.assign(this.chart, { options, data }).update();
      return;
    }
    /** @type {import("chart.js").Plugin<"line">} */
    const markers = {
      id: "markers",
      afterDatasetsDraw: (chart) => drawMarkers(chart, this.scene?.markers ?? []),
    };
    this.chart = new Chart(this.canvas, { type: "line", data, options, plugins: [markers] });
  }

  /** The length of the y axis, in its own unit. */
  range() {
    const { min = 0, max = 0 } = this.chart?.scales.y ?? {};
    return max - min;
  }

  listen() {
    const { canvas, handlers } = this;
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerleave", () => this.leave());
    canvas.addEventListener("blur", () => this.leave());
    canvas.addEventListener("keydown", (event) => this.press(event));
    document.addEventListener("themechange", () => this.scene && this.draw(this.scene));
    if (!handlers.select) return;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.dragStart = this.withinChart(event.offsetX);
    });
    canvas.addEventListener("pointerup", (event) => this.finishDrag(event));
    canvas.addEventListener("pointercancel", () => (this.dragStart = null));
    canvas.addEventListener("dblclick", () => handlers.select?.(null));
  }

  /** @param {number} x */
  withinChart(x) {
    const { left = x, right = x } = this.chart?.chartArea ?? {};
    return Math.max(left, Math.min(right, x));
  }

  /** @param {number} x */
  timeAt(x) {
    return this.chart?.scales.x.getValueForPixel(this.withinChart(x)) ?? 0;
  }

  /** @param {PointerEvent} event */
  move({ offsetX, offsetY }) {
    if (this.dragStart === null) {
      this.point(nearest(this.scene?.stops ?? [], this.timeAt(offsetX)), offsetX, offsetY);
    } else {
      this.tooltip.hidden = true;
      this.showCursor(this.dragStart, this.withinChart(offsetX));
    }
  }

  /** @param {PointerEvent} event */
  finishDrag({ offsetX }) {
    const start = this.dragStart;
    this.dragStart = null;
    if (start === null || Math.abs(this.withinChart(offsetX) - start) < LEAST_DRAG_PIXELS) return;
    const [from, to] = [start, offsetX].map((x) => this.timeAt(x)).sort((a, b) => a - b);
    const decimals = Math.min(9, Math.max(0, 2 - Math.floor(Math.log10(to - from))));
    this.leave();
    this.handlers.select?.({ from: +from.toFixed(decimals), to: +to.toFixed(decimals) });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const last = (this.scene?.stops.length ?? 0) - 1;
    const stride = event.shiftKey ? 10 : 1;
    const stop = {
      ArrowLeft: this.stop - stride,
      ArrowRight: this.stop + stride,
      Home: 0,
      End: last,
    }[event.key];
    if (event.key === "Escape") this.handlers.select?.(null);
    if (stop === undefined) return;
    event.preventDefault();
    this.point(Math.max(0, Math.min(last, stop)));
  }

  /**
   * @param {number} stop
   * @param {number} [pointerX]
   * @param {number} [pointerY]
   */
  point(stop, pointerX, pointerY) {
    if (!this.chart || !this.scene?.stops.length) return;
    this.stop = stop;
    const { x: xAxis, y: yAxis } = this.chart.scales;
    const x = this.withinChart(xAxis.getPixelForValue(this.scene.stops[stop]));
    const anchor = pointerX ?? x;
    const markers = this.scene.markers
      .filter(({ time }) => Math.abs(xAxis.getPixelForValue(time) - anchor) <= MARKER_REACH_PIXELS)
      .slice(0, 5);
    const value = pointerY === undefined ? null : (yAxis.getValueForPixel(pointerY) ?? 0);
    fill(this.tooltip, [
      ...this.handlers.describe(stop, value),
      ...markers.map(({ text }) => element("div", { class: "marker" }, text)),
    ]);
    this.showCursor(x, x);
    this.showTooltip(anchor, pointerY ?? 0);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  showCursor(from, to) {
    const { top = 0, height = 0 } = this.chart?.chartArea ?? {};
    this.cursor.hidden = false;
    Object.assign(this.cursor.style, {
      left: `${Math.min(from, to)}px`,
      width: `${Math.abs(to - from)}px`,
      top: `${top}px`,
      height: `${height}px`,
    });
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  showTooltip(x, y) {
    const { tooltip, node } = this;
    tooltip.hidden = false;
    const left = x > node.clientWidth / 2 ? x - tooltip.offsetWidth - 14 : x + 14;
    tooltip.style.left = `${Math.max(0, left)}px`;
    tooltip.style.top = `${Math.min(y + 14, node.clientHeight - tooltip.offsetHeight)}px`;
  }

  leave() {
    this.cursor.hidden = this.tooltip.hidden = true;
    this.handlers.leave?.();
  }
}
