// The heap chart: bands, gauges and markers.

import { columnsInView, factsOf, fullestColumn, isFiltered } from "./bands.js";
import { element } from "./dom.js";
import { formatFlags, formatSeconds, formatShare, formatValue } from "./format.js";
import { edgesOf, layerAt } from "./layers.js";
import { Legend } from "./legend.js";
import { Plot, nearest, swatch } from "./plot.js";
import { rangeAround, selectWindow } from "./time_window.js";

/**
 * @typedef {object} Look how the reader has chosen to draw the view
 * @property {import("./layers.js").Style} style
 * @property {number | null} ceiling
 * @property {number} leastReach of the y axis, while it shows the whole heap in bytes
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
 * @param {import("./data.js").Gauge} gauge
 * @param {import("./bands.js").Span} span
 * @returns {import("./plot.js").Curve}
 */
function gaugeCurve({ name, times, values }, span) {
  const [first, end] = rangeAround(times, span);
  return {
    times: times.slice(first, end),
    values: values.slice(first, end),
    colour: "--text",
    width: 1.25,
    dashes: GAUGE_STYLES[name].dashes,
  };
}

/**
 * Gauges are of the whole heap in bytes, so they fit only some charts.
 * @param {Picture} picture
 */
function showsGauges({ view, look }) {
  return (
    view.measure.unit === "bytes" && !isFiltered(view) && ["stacked", "lines"].includes(look.style)
  );
}

/**
 * @param {import("./data.js").Gauge} gauge
 * @param {import("./data.js").Measure} measure
 * @returns {import("./legend.js").LegendEntry}
 */
function gaugeEntry({ name, times, values }, { columns }) {
  return {
    key: name,
    name: GAUGE_STYLES[name].title,
    sample: swatch("--text", GAUGE_STYLES[name].dashes),
    valueAt: (column) => formatValue(values[nearest(times, columns[column].time)], "bytes"),
  };
}

/**
 * @param {import("./layers.js").Layer} layer
 * @param {import("./data.js").Measure} measure
 * @returns {import("./legend.js").LegendEntry}
 */
function layerEntry({ key, name, colour, samples, rough }, { unit }) {
  return {
    key,
    name,
    sample: swatch(colour),
    valueAt: (column) => (rough ? "≈ " : "") + formatValue(samples[column], unit),
  };
}

export class HeapChart {
  /**
   * @param {Picture} picture which its owner changes before calling `show`
   * @param {import("./data.js").Gauge[]} gauges
   */
  constructor(picture, gauges) {
    this.picture = picture;
    this.gauges = gauges;
    const peak = Math.max(...picture.view.measure.columns.map(({ total }) => total));
    const tall = gauges.filter(({ values }) => Math.max(...values) > MOST_GAUGE_OVER_PEAK * peak);
    this.legend = new Legend(
      tall.map(({ name }) => name),
      (key) => this.drawPlot(key),
    );
    this.plot = new Plot("The heap over time", {
      describe: (stop, height) => this.describe(stop, height),
      leave: () => this.showPeakValues(),
      select: selectWindow,
    });
    this.node = element("div", { class: "figure" }, this.plot.node, this.legend.node);
    /** @type {Float64Array[]} */
    this.edges = [];
    this.firstDrawn = 0;
  }

  show() {
    const { view, layers } = this.picture;
    this.drawPlot(null);
    this.legend.list(
      layers.map((layer) => layerEntry(layer, view.measure)),
      showsGauges(this.picture) ? this.gauges.map((gauge) => gaugeEntry(gauge, view.measure)) : [],
    );
    this.showPeakValues();
  }

  visibleLayers() {
    return this.picture.layers.filter(({ key }) => this.legend.shows(key));
  }

  /** @param {string | null} highlighted a layer's key */
  drawPlot(highlighted) {
    const { view, look } = this.picture;
    const { first, end } = columnsInView(view);
    const allTimes = view.measure.columns.map(({ time }) => time);
    const drawn = { first: Math.max(0, first - 1), end: Math.min(allTimes.length, end + 1) };
    const times = allTimes.slice(drawn.first, drawn.end);
    const layers = this.visibleLayers();
    const fades = layers.some(({ key }) => key === highlighted);
    const span = view.window ?? view.whole;
    const gauges = this.gauges.filter(
      ({ name }) => showsGauges(this.picture) && this.legend.shows(name),
    );
    this.edges = edgesOf(layers, look.style, drawn);
    this.firstDrawn = drawn.first;
    this.plot.draw({
      curves: [
        { times, values: this.edges[0], colour: "transparent" },
        ...layers.map(({ key, colour }, i) => ({
          times,
          values: this.edges[i + 1],
          colour,
          filled: look.style !== "lines",
          faded: fades && key !== highlighted,
        })),
        ...gauges.map((gauge) => gaugeCurve(gauge, span)),
      ],
      span,
      markers: look.markers.filter(({ time }) => time >= span.from && time <= span.to),
      stops: allTimes.slice(first, end),
      ...valueAxis(this.picture, this.edges[0]),
    });
  }

  /**
   * @param {number} column
   * @param {string} words
   */
  showValues(column, words) {
    const { unit, columns } = this.picture.view.measure;
    const { time, total } = columns[column];
    const whole = element("b", { "data-value": total }, formatValue(total, unit));
    this.legend.showValues(column, [`${words} ${formatSeconds(time)}`, whole]);
  }

  showPeakValues() {
    const column = fullestColumn(this.picture.view);
    if (column < 0) this.legend.showValues(column, ["There is no census in this window."]);
    else this.showValues(column, "The heap at its peak,");
  }

  /**
   * @param {number} stop
   * @param {number | null} height
   */
  describe(stop, height) {
    const { view, look } = this.picture;
    const column = columnsInView(view).first + stop;
    const index =
      height === null ? -1 : layerAt(this.edges, look.style, column - this.firstDrawn, height);
    const layers = this.visibleLayers();
    const drawn = layers.reduce((sum, { samples }) => sum + samples[column], 0);
    this.showValues(column, "The heap at");
    return tooltipLines(this.picture, column, layers[index] ?? null, drawn);
  }
}

/**
 * @param {Picture} picture
 * @param {Float64Array} bottom
 */
function valueAxis({ view, look }, bottom) {
  if (look.style === "normalised") return { unit: "share", ceiling: 1 };
  const { unit } = view.measure;
  if (look.style !== "stream") {
    const isWhole = view.measure === view.heap.measures[0] && !isFiltered(view) && !view.window;
    const leastReach = isWhole && look.style === "stacked" ? look.leastReach : 0;
    return { unit, ceiling: look.ceiling ?? undefined, leastReach };
  }
  const reach = look.ceiling ? look.ceiling / 2 : Math.max(1, -Math.min(...bottom) * 1.04);
  return { unit, floor: -reach, ceiling: reach };
}

/**
 * @param {Picture} picture
 * @param {number} column
 * @param {import("./layers.js").Layer | null} layer
 * @param {number} drawn the sum of the layers on show
 */
function tooltipLines({ view, look }, column, layer, drawn) {
  const { unit, columns } = view.measure;
  const { time, total } = columns[column];
  const flags = formatFlags(columns[column].flags);
  const whole = `${formatValue(total, unit)} in all at ${formatSeconds(time)}`;
  const footer = element("div", { class: "muted" }, flags ? `${whole} (${flags})` : whole);
  if (!layer) return [footer];
  const value = (look.style === "lines" ? layer.peaks : layer.samples)[column];
  const { type, line } = layer.band ? factsOf(view, layer.band.group) : {};
  const ofHeap = formatShare(value / (total || 1));
  const share =
    look.style === "normalised" && drawn !== total
      ? `${formatShare(value / (drawn || 1))} of the chart, ${ofHeap} of the heap`
      : ofHeap;
  return [
    element("b", {}, swatch(layer.colour), layer.name),
    ...[type, line].map(
      (fact) => fact && !layer.name.includes(fact) && element("div", { class: "code" }, fact),
    ),
    element("div", {}, `${layer.rough ? "≈ " : ""}${formatValue(value, unit)}, ${share}`),
    footer,
  ];
}
