// The bands of one grouping, with their figures over the run or over a window.

import { matcher } from "./dom.js";
import { emptyHistory, figuresOf, historyOf, isOutline } from "./history.js";
import { bucketsMentioned } from "./mentions.js";
import { compareText } from "./table.js";

/**
 * @typedef {import("./time_window.js").Span} Span
 *
 * @typedef {object} Band
 * @property {number} group its index in the grouping
 * @property {number} row its index in the measure
 * @property {string} name
 * @property {number} atPeak in the fullest frame in view
 * @property {number} peak
 * @property {number} integral
 * @property {number} deviation
 * @property {number} growth a second
 * @property {number} fit
 * @property {string} shape over the whole run
 * @property {boolean} rough whether the figures come from an outline
 * @property {string} [searchText] kept from the first search
 *
 * @typedef {object} View what the reader has chosen to look at
 * @property {import("./data.js").Run} run
 * @property {import("./data.js").Heap} heap
 * @property {import("./data.js").Grouping} grouping
 * @property {import("./data.js").Measure} measure
 * @property {Span} whole the run
 * @property {Span | null} window
 * @property {string} query
 * @property {{name: string, buckets: number[]} | null} within
 *   keeps the bands that have one of these buckets
 *
 * @typedef {"peak" | "integral" | "deviation" | "growth" | "name"} Order
 */

/**
 * The columns that have a frame in the window, as a half-open range.
 * @param {View} view
 */
export function columnsInView({ measure: { columns }, window }) {
  if (!window) return { first: 0, end: columns.length };
  const first = columns.filter(({ end }) => end < window.from).length;
  return { first, end: Math.max(first, columns.filter(({ start }) => start <= window.to).length) };
}

/**
 * The definitions are those of lib/profile/statistics.h.
 * @param {number[]} times
 * @param {import("./history.js").History} history
 * @param {{first: number, end: number}} columns
 */
function windowFigures(times, { samples, peaks }, { first, end }) {
  const count = Math.max(1, end - first);
  let [peak, integral, meanTime, mean] = [0, 0, 0, 0];
  for (let i = first; i < end; i++) {
    peak = Math.max(peak, peaks[i]);
    meanTime += times[i] / count;
    mean += (samples[i] - samples[first]) / count;
    if (i > first) integral += ((samples[i] + samples[i - 1]) / 2) * (times[i] - times[i - 1]);
  }
  let [timeSquares, squares, products] = [0, 0, 0];
  for (let i = first; i < end; i++) {
    const offset = samples[i] - samples[first] - mean;
    timeSquares += (times[i] - meanTime) ** 2;
    squares += offset ** 2;
    products += offset * (times[i] - meanTime);
  }
  const slope = timeSquares ? products / timeSquares : 0;
  const fit = squares ? (slope * products) / squares : 0;
  return { peak, integral, deviation: Math.sqrt(squares / count), growth: slope, fit };
}

/** @type {WeakMap<import("./data.js").Grouping, number[][]>} */
const memberLists = new WeakMap();

/**
 * The buckets that make up a band.
 * @param {import("./data.js").Grouping} grouping
 * @param {number} group
 */
export function membersOf(grouping, group) {
  let lists = memberLists.get(grouping);
  if (!lists) {
    lists = grouping.names.map(() => /** @type {number[]} */ ([]));
    for (const [bucket, index] of grouping.groupOf.entries()) lists[index].push(bucket);
    memberLists.set(grouping, lists);
  }
  return lists[group];
}

/**
 * What is known of every bucket of a band alike, by provenance key.
 * @param {View} view
 * @param {number} group
 * @returns {Record<string, string>}
 */
export function factsOf({ heap, grouping }, group) {
  const members = membersOf(grouping, group);
  /** @type {Record<string, string>} */
  const facts = {};
  for (const { key, names, groupOf, unknown } of heap.groupings) {
    const shared = groupOf[members[0]];
    if (shared !== unknown && members.every((bucket) => groupOf[bucket] === shared)) {
      facts[key] = names[shared];
    }
  }
  return members.length === 1 ? { ...facts, ...heap.facts[members[0]] } : facts;
}

/** @param {View} view */
export function isFiltered({ query, within }) {
  return Boolean(query.trim() || within);
}

/**
 * @param {View} view
 * @param {Band[]} bands
 */
export function filterBands(view, bands) {
  const { run, grouping, within, query } = view;
  const groupsOf = (/** @type {number[]} */ buckets) =>
    new Set(buckets.map((bucket) => grouping.groupOf[bucket]));
  const isolated = groupsOf(within?.buckets ?? []);
  const rows = within ? bands.filter(({ group }) => isolated.has(group)) : bands;
  if (!query.trim()) return rows;
  const matches = matcher(query);
  const isMatch = (/** @type {Band} */ band) =>
    matches(
      (band.searchText ??= [band.name, ...Object.values(factsOf(view, band.group))].join("\n")),
    );
  const found = new Set(rows.filter(isMatch));
  const mentioned = groupsOf(bucketsMentioned(run, "heap", query, found.size).flat());
  return rows.filter((band) => found.has(band) || mentioned.has(band.group));
}

/**
 * A band that is all that a suspect holds has that suspect's rate and shape.
 * @param {View} view
 * @param {Band[]} bands by group
 */
function agreeWithSuspects({ run, heap, grouping, measure }, bands) {
  if (measure !== heap.measures[0]) return;
  for (const [i, { bytes_per_second: rate, shape, memory }] of run.findings.suspects.entries()) {
    const buckets = run.holdings[i].buckets.heap ?? [];
    const band = bands[grouping.groupOf[buckets[0]]];
    if (!band || memory === "native") continue;
    const isOneBand = buckets.every((bucket) => grouping.groupOf[bucket] === band.group);
    const peak = Math.max(...(run.holdings[i].kinds?.values ?? []));
    if (isOneBand && band.peak === peak) Object.assign(band, { growth: rate, shape });
  }
}

/**
 * In a window, bands that are absent are left out.
 * @param {View} view
 * @returns {Band[]}
 */
export function measureBands(view) {
  const { grouping, measure, window } = view;
  const bands = grouping.rows.map((row, group) => {
    return Object.assign(figuresOf(measure, row), {
      group,
      row,
      name: grouping.names[group],
      rough: false,
    });
  });
  agreeWithSuspects(view, bands);
  if (!window) return bands;
  const columns = columnsInView(view);
  const scratch = emptyHistory(measure);
  const times = measure.columns.map(({ time }) => time);
  const fullest = fullestColumn(view);
  for (const band of bands) {
    const history = historyOf(measure, band.row, scratch);
    Object.assign(band, windowFigures(times, history, columns));
    band.atPeak = history.samples[fullest];
    band.rough = isOutline(measure, band.row);
  }
  return bands.filter(({ peak }) => peak > 0);
}

/**
 * The first `count` in an order. By name, they are still the largest.
 * @param {Band[]} bands largest peak first
 * @param {Order} order
 * @param {number} count
 */
export function leadingBands(bands, order, count) {
  if (order === "name") return bands.slice(0, count).sort((a, b) => compareText(a.name, b.name));
  return [...bands].sort((a, b) => b[order] - a[order]).slice(0, count);
}

/**
 * The column in view that has the largest total, or -1 if there is none.
 * @param {View} view
 */
export function fullestColumn(view) {
  const { first, end } = columnsInView(view);
  const totals = view.measure.columns.slice(first, end).map(({ total }) => total);
  return totals.length ? first + totals.indexOf(Math.max(...totals)) : -1;
}
