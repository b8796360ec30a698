// From bands to the layers of the chart, and from layers to curves.

import { isFiltered } from "./bands.js";
import { formatCount } from "./format.js";
import { emptyHistory, historyOf, isOutline } from "./history.js";

/**
 * @typedef {object} Layer
 * @property {import("./bands.js").Band | null} band null for the rest
 * @property {string} key
 * @property {string} name
 * @property {string} colour
 * @property {Float64Array} samples
 * @property {Float64Array} peaks
 * @property {boolean} rough
 *
 * @typedef {"stacked" | "normalised" | "stream" | "lines"} Style
 */

// prettier-ignore
export const BAND_COLOURS = [
  "#4a7fd0", "#ee8f35", "#45a876", "#dd5c5c", "#9370ce", "#3fb0c0", "#e2bb3b",
  "#d873b0", "#8faa3d", "#a87552", "#8fb4ee", "#f5bc84", "#8fd3ae", "#f09f9b",
  "#c3abec", "#2a7f8c", "#a68420", "#a34b82", "#5b7a2c", "#4f5aa8",
];

/** Lets a band keep its colour for as long as it stays in the chart. */
export class Palette {
  constructor() {
    /** @type {Map<number, number>} */
    this.slots = new Map();
  }

  /** @param {number[]} rows */
  assign(rows) {
    const reusable = Math.max(rows.length, BAND_COLOURS.length);
    const kept = [...this.slots].filter(([row, slot]) => rows.includes(row) && slot < reusable);
    this.slots = new Map(kept);
    const taken = new Set(this.slots.values());
    let free = 0;
    for (const row of rows.filter((row) => !this.slots.has(row))) {
      while (taken.has(free)) free++;
      this.slots.set(row, free++);
    }
  }

  /** @param {number} row */
  colourOf(row) {
    const slot = this.slots.get(row);
    return slot === undefined ? undefined : BAND_COLOURS[slot % BAND_COLOURS.length];
  }
}

/**
 * What all of `bands` add up to in each column.
 * @param {import("./bands.js").View} view
 * @param {import("./bands.js").Band[]} bands
 */
function sumOfBands(view, bands) {
  const { measure } = view;
  if (!isFiltered(view)) return Float64Array.from(measure.columns, ({ total }) => total);
  const sum = new Float64Array(measure.columns.length);
  const scratch = emptyHistory(measure);
  for (const { row } of bands) {
    const { samples } = historyOf(measure, row, scratch);
    for (let i = 0; i < sum.length; i++) sum[i] += samples[i];
  }
  return sum;
}

/**
 * A layer for each leading band, then one for the rest of `bands`.
 * @param {import("./bands.js").View} view
 * @param {import("./bands.js").Band[]} bands
 * @param {import("./bands.js").Band[]} leaders
 * @param {Palette} palette
 * @returns {Layer[]}
 */
export function layersOf(view, bands, leaders, palette) {
  palette.assign(leaders.map(({ row }) => row));
  const layers = leaders.map((band) => ({
    band,
    key: String(band.row),
    name: band.name,
    colour: palette.colourOf(band.row) ?? "",
    rough: isOutline(view.measure, band.row),
    ...historyOf(view.measure, band.row),
  }));
  const others = bands.length - leaders.length;
  if (!others) return layers;
  const samples = sumOfBands(view, bands).map((sum, i) =>
    Math.max(
      0,
      layers.reduce((rest, layer) => rest - layer.samples[i], sum),
    ),
  );
  const name = `The rest (${formatCount(others)})`;
  const rough = layers.some((layer) => layer.rough);
  return [
    ...layers,
    { band: null, key: "rest", name, colour: "--rest", rough, samples, peaks: samples },
  ];
}

/**
 * The bottom of the stack, then the top edge of each layer. Lines do not stack,
 * so they can show each band's own peaks.
 * @param {Layer[]} layers
 * @param {Style} style
 * @param {{first: number, end: number}} columns
 * @returns {Float64Array[]}
 */
export function edgesOf(layers, style, { first, end }) {
  const edges = [new Float64Array(end - first)];
  if (style === "lines") return [...edges, ...layers.map(({ peaks }) => peaks.slice(first, end))];
  for (const { samples } of layers) {
    edges.push(edges[edges.length - 1].map((below, i) => below + samples[first + i]));
  }
  const totals = edges[edges.length - 1];
  if (style === "stacked") return edges;
  return edges.map((edge) =>
    edge.map((value, i) => (style === "stream" ? value - totals[i] / 2 : value / (totals[i] || 1))),
  );
}

/**
 * The index of the layer at a height in one column, or -1.
 * @param {Float64Array[]} edges
 * @param {Style} style
 * @param {number} column
 * @param {number} height
 */
export function layerAt(edges, style, column, height) {
  const [bottom, ...tops] = edges.map((edge) => edge[column]);
  if (style !== "lines") return height < bottom ? -1 : tops.findIndex((top) => height <= top);
  const distances = tops.map((top) => Math.abs(top - height));
  return distances.indexOf(Math.min(...distances));
}
