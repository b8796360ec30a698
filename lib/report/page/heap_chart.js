// The heap chart and its legend.

import { columnsInView, factsOf, fullestColumn } from "./bands.js";
import { button, element, fill } from "./dom.js";
import { formatFlags, formatSeconds, formatShare, formatValue } from "./format.js";
import { edgesOf, layerAt } from "./layers.js";
import { Plot, nearest, swatch } from "./plot.js";

/**
 * @typedef {object} Look how the reader has chosen to draw the view
 * @property {import("./layers.js").Style} style
 * @property {number | null} ceiling
 * @property {import("./data.js").Marker[]} markers
 *
 * @typedef {object} Picture
 * @property {import("./bands.js").View} view
 * @property {Look} look
 * @property {import("./layers.js").Layer[]} layers
 */

/** @type {Record<string, {title: string, colour: string, dashes: number[]}>} */
export const GAUGE_STYLES = {
  live_bytes: { title: "Live bytes", colour: "#45a876", dashes: [] },
  block_bytes: { title: "Block size", colour: "#ee8f35", dashes: [2, 3] },
  heap_bytes: { title: "Heap size", colour: "#4a7fd0", dashes: [7, 4] },
};

/** A gauge that would squash the bands more than this starts out hidden. */
const MOST_GAUGE_OVER_PEAK = 2;

/**
 * The part of a gauge that is in the span, with a point beyond each end.
 * @param {import("./data.js").Gauge} gauge
 * @param {import("./bands.js").Span} span
 * @returns {import("./plot.js").Curve}
 */
function gaugeCurve({ name, times, values }, { from, to }) {
  const first = Math.max(0, times.filter((time) => time < from).length - 1);
  const end = times.filter((time) => time <= to).length + 1;
  return {
    times: times.slice(first, end),
    values: values.slice(first, end),
    colour: "--text",
    width: 1.25,
    dashes: GAUGE_STYLES[name].dashes,
  };
}

export class HeapChart {
  /**
   * @param {import("./data.js").Gauge[]} gauges
   * @param {number} peakBytes
   * @param {(span: import("./bands.js").Span | null) => void} select
   */
  constructor(gauges, peakBytes, select) {
    this.gauges = gauges;
    /** @type {Set<string>} The keys of what is switched off in the legend. */
    this.hidden = new Set(
      gauges
        .filter(({ values }) => Math.max(...values) > MOST_GAUGE_OVER_PEAK * peakBytes)
        .map(({ name }) => name),
    );
    this.plot = new Plot("The heap over time", {
      describe: (stop, height) => this.describe(stop, height),
      leave: () => this.showPeakInLegend(),
      select,
    });
    this.legend = element("div", { class: "legend" });
    this.node = element("div", { class: "figure" }, this.plot.node, this.legend);
    /** @type {Picture | null} */
    this.picture = null;
    /** @type {import("./layers.js").Layer | null} */
    this.highlighted = null;
    /** @type {Float64Array[]} */
    this.edges = [];
    this.firstDrawn = 0;
  }

  /** @param {Picture} picture */
  show(picture) {
    this.picture = picture;
    this.highlighted = null;
    this.drawPlot(picture);
    this.showPeakInLegend();
  }

  /** @param {Picture} picture */
  visibleLayers({ layers }) {
    return layers.filter((layer) => !this.hidden.has(layerKey(layer)));
  }

  /** @param {Picture} picture */
  applicableGauges({ view, look }) {
    const applies = view.measure.unit === "bytes" && ["stacked", "lines"].includes(look.style);
    return applies ? this.gauges : [];
  }

  /** @param {Picture} picture */
  drawPlot(picture) {
    const { view, look } = picture;
    const { first, end } = columnsInView(view);
    const allTimes = view.measure.columns.map(({ time }) => time);
    const drawn = { first: Math.max(0, first - 1), end: Math.min(allTimes.length, end + 1) };
    const times = allTimes.slice(drawn.first, drawn.end);
    const layers = this.visibleLayers(picture);
    const span = view.window ?? wholeSpan(view.measure, look.markers);
    this.edges = edgesOf(layers, look.style, drawn);
    this.firstDrawn = drawn.first;
    const filled = look.style !== "lines";
    const gauges = this.applicableGauges(picture).filter(({ name }) => !this.hidden.has(name));
    this.plot.draw({
      curves: [
        { times, values: this.edges[0], colour: "transparent" },
        ...layers.map((layer, i) => ({
          times,
          values: this.edges[i + 1],
          colour: layer.colour,
          filled,
          faded: this.highlighted !== null && layer !== this.highlighted,
        })),
        ...gauges.map((gauge) => gaugeCurve(gauge, span)),
      ],
      span,
      markers: look.markers.filter(({ time }) => time >= span.from && time <= span.to),
      stops: allTimes.slice(first, end),
      ...valueAxis(picture, this.edges[0]),
    });
  }

  /**
   * @param {Picture} picture
   * @param {number} column whose values to list
   * @param {string} caption
   */
  drawLegend(picture, column, caption) {
    if (column < 0) return fill(this.legend, ["There is no census in this window."]);
    const { unit, columns } = picture.view.measure;
    const { time, total } = columns[column];
    const gauges = this.applicableGauges(picture).map((gauge) => {
      const { title, dashes } = GAUGE_STYLES[gauge.name];
      const value = gauge.values[nearest(gauge.times, time)];
      return this.entry(gauge.name, swatch("--text", dashes), title, formatValue(value, unit));
    });
    const bands = picture.layers.map((layer) => this.bandEntry(picture, layer, column));
    const whole = element("b", { "data-value": total }, formatValue(total, unit));
    fill(this.legend, [
      element("div", { class: "caption" }, `${caption} ${formatSeconds(time)}`, whole),
      element("div", { class: "bands" }, ...bands),
      gauges.length > 0 && element("div", { class: "gauges" }, ...gauges),
    ]);
  }

  /**
   * @param {Picture} picture
   * @param {import("./layers.js").Layer} layer
   * @param {number} column
   */
  bandEntry({ view }, layer, column) {
    const value = layer.samples[column];
    const text = (layer.rough ? "≈ " : "") + formatValue(value, view.measure.unit);
    const entry = this.entry(layerKey(layer), swatch(layer.colour), layer.name, text);
    entry.dataset.value = String(value);
    entry.addEventListener("pointerenter", () => this.highlight(layer));
    entry.addEventListener("pointerleave", () => this.highlight(null));
    return entry;
  }

  /**
   * @param {string} key
   * @param {Node} sample
   * @param {string} name
   * @param {string} value
   */
  entry(key, sample, name, value) {
    const toggle = () => {
      if (!this.hidden.delete(key)) this.hidden.add(key);
      if (this.picture) this.show(this.picture);
    };
    return button(
      { "data-key": key, "aria-pressed": String(!this.hidden.has(key)), title: name },
      toggle,
      sample,
      element("span", { class: "name" }, name),
      element("span", { class: "number" }, value),
    );
  }

  /** @param {import("./layers.js").Layer | null} layer */
  highlight(layer) {
    const visible = layer && !this.hidden.has(layerKey(layer)) ? layer : null;
    if (!this.picture || visible === this.highlighted) return;
    this.highlighted = visible;
    this.drawPlot(this.picture);
  }

  showPeakInLegend() {
    if (!this.picture) return;
    this.drawLegend(this.picture, fullestColumn(this.picture.view), "Peak, at");
  }

  /**
   * @param {number} stop
   * @param {number | null} height
   */
  describe(stop, height) {
    if (!this.picture) return [];
    const { view, look } = this.picture;
    const column = columnsInView(view).first + stop;
    const index =
      height === null ? -1 : layerAt(this.edges, look.style, column - this.firstDrawn, height);
    const layer = this.visibleLayers(this.picture)[index] ?? null;
    this.drawLegend(this.picture, column, "At");
    return tooltipLines(this.picture, column, layer);
  }
}

/** @param {import("./layers.js").Layer} layer */
function layerKey({ band }) {
  return band ? `row ${band.row}` : "rest";
}

/**
 * @param {import("./data.js").Measure} measure
 * @param {import("./data.js").Marker[]} markers
 */
export function wholeSpan({ columns }, markers) {
  const times = [
    columns[0].start,
    columns[columns.length - 1].end,
    ...markers.map(({ time }) => time),
  ];
  const [from, to] = [Math.min(...times), Math.max(...times)];
  return from < to ? { from, to } : { from: 0, to: 2 * to || 1 };
}

/**
 * @param {Picture} picture
 * @param {Float64Array} bottom
 */
function valueAxis({ view, look }, bottom) {
  if (look.style === "normalised") return { unit: "share", ceiling: 1 };
  const { unit } = view.measure;
  if (look.style !== "stream") return { unit, ceiling: look.ceiling ?? undefined };
  const reach = look.ceiling ? look.ceiling / 2 : Math.max(1, -Math.min(...bottom) * 1.04);
  return { unit, floor: -reach, ceiling: reach };
}

/**
 * @param {Picture} picture
 * @param {number} column
 * @param {import("./layers.js").Layer | null} layer
 */
function tooltipLines({ view, look }, column, layer) {
  const { unit, columns } = view.measure;
  const { time, total } = columns[column];
  const flags = formatFlags(columns[column].flags);
  const whole = `${formatValue(total, unit)} in all at ${formatSeconds(time)}`;
  const footer = element("div", { class: "muted" }, flags ? `${whole} (${flags})` : whole);
  if (!layer) return [footer];
  const value = (look.style === "lines" ? layer.peaks : layer.samples)[column];
  const { type, line } = layer.band ? factsOf(view, layer.band.group) : {};
  const share = formatShare(value / (total || 1));
  return [
    element("b", {}, swatch(layer.colour), layer.name),
    ...[type, line].map(
      (fact) => fact && !layer.name.includes(fact) && element("div", { class: "code" }, fact),
    ),
    element("div", {}, `${layer.rough ? "≈ " : ""}${formatValue(value, unit)}, ${share}`),
    footer,
  ];
}
