// One band over time, unpacked from the text that lib/report/history.c writes.

import { statisticsOf } from "./data.js";

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const DIGIT_VALUES = Int8Array.from({ length: 128 }, (_, code) =>
  DIGITS.indexOf(String.fromCharCode(code)),
);
const DIGIT_BASE = 32;
const OUTLINE_LEVELS = 31;

/**
 * @typedef {object} History
 * @property {Float64Array} samples in the frame that each column shows
 * @property {Float64Array} peaks over all the frames of each column
 */

/**
 * @param {string} text
 * @param {Float64Array} values zeroed, and long enough
 */
function unpack(text, values) {
  let position = 0;
  const next = () => {
    let number = 0;
    for (let scale = 1; ; scale *= DIGIT_BASE) {
      const digit = DIGIT_VALUES[text.charCodeAt(position++)];
      number += (digit % DIGIT_BASE) * scale;
      if (digit < DIGIT_BASE) return number;
    }
  };
  let value = 0;
  let count = 0;
  while (position < text.length) {
    const step = next();
    if (step === 0) {
      const end = count + next();
      values.fill(value, count, end);
      count = end;
    } else {
      value += step % 2 ? -(step + 1) / 2 : step / 2;
      values[count++] = value;
    }
  }
}

/**
 * Whether the page holds only a rough outline of the row's peaks.
 * @param {import("./data.js").Measure} measure
 * @param {number} row
 */
export function isOutline(measure, row) {
  return !measure.history[row].includes(".");
}

/**
 * @param {import("./data.js").Measure} measure
 * @returns {History}
 */
export function emptyHistory({ columns }) {
  return {
    samples: new Float64Array(columns.length),
    peaks: new Float64Array(columns.length),
  };
}

/**
 * @param {import("./data.js").Measure} measure
 * @param {number} row
 * @param {History} history is overwritten, to spare an allocation
 */
export function historyOf(measure, row, history = emptyHistory(measure)) {
  const samples = history.samples.fill(0);
  const peaks = history.peaks.fill(0);
  const [first, excess] = measure.history[row].split(".");
  if (excess === undefined) {
    unpack(first, peaks);
    const stride = measure.outlineStride;
    const { peak } = statisticsOf(measure, row);
    for (let i = 0; i * stride < samples.length; i++) {
      const value = Math.round((peaks[i] * peak) / OUTLINE_LEVELS);
      samples.fill(value, i * stride, (i + 1) * stride);
    }
    peaks.set(samples);
  } else {
    unpack(first, samples);
    unpack(excess, peaks);
    for (let i = 0; i < samples.length; i++) peaks[i] += samples[i];
  }
  return history;
}
