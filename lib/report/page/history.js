// One band's figures and history, unpacked from the text that lib/report/history.c writes.

import { Unpacker } from "./packing.js";

const OUTLINE_LEVELS = 31;

/**
 * @typedef {object} History
 * @property {Float64Array} samples in the frame that each column shows
 * @property {Float64Array} peaks over all the frames of each column
 */

class RowUnpacker extends Unpacker {
  real() {
    return this.signed() * 2 ** this.signed();
  }

  figures() {
    return {
      peak: this.number(),
      atPeak: this.number(),
      integral: this.real(),
      deviation: this.real(),
      growth: this.real(),
      fit: this.number() / 1000,
      shape: this.number(),
    };
  }

  /**
   * Reads to the end, or past a full stop.
   * @param {Float64Array} values zeroed, and long enough
   */
  list(values) {
    let [value, count] = [0, 0];
    while (!this.isAtEnd && this.text[this.position] !== ".") {
      const step = this.signed();
      const end = count + (step ? 1 : this.number());
      value += step;
      while (count < end) values[count++] = value;
    }
    this.position++;
  }
}

/**
 * A row's figures over every frame of the run.
 * @param {import("./data.js").Measure} measure
 * @param {number} row
 */
export function figuresOf(measure, row) {
  const figures = new RowUnpacker(measure.rows[row]).figures();
  return { ...figures, shape: measure.shapes[figures.shape] };
}

/**
 * Whether the page holds only a rough outline of the row's peaks.
 * @param {import("./data.js").Measure} measure
 * @param {number} row
 */
export function isOutline(measure, row) {
  return !measure.rows[row].includes(".");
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
  const packed = new RowUnpacker(measure.rows[row]);
  const { peak } = packed.figures();
  if (isOutline(measure, row)) {
    packed.list(peaks);
    const stride = measure.outlineStride;
    for (let i = 0; i * stride < samples.length; i++) {
      const value = Math.round((peaks[i] * peak) / OUTLINE_LEVELS);
      samples.fill(value, i * stride, (i + 1) * stride);
    }
    peaks.set(samples);
  } else {
    packed.list(samples);
    packed.list(peaks);
    for (let i = 0; i < samples.length; i++) peaks[i] += samples[i];
  }
  return history;
}
