// The stretch of the run that every chart and table shows.

import { choose, chosen, follow } from "./address.js";
import { chip } from "./controls.js";
import { element, fill } from "./dom.js";
import { formatSeconds, parseSeconds } from "./format.js";

/** @typedef {{from: number, to: number}} Span */

export const WINDOW_KEYS = ["from", "to"];

/** @param {Span | null} span */
export function selectWindow(span) {
  choose({ from: span ? String(span.from) : "", to: span ? String(span.to) : "" });
}

/** @param {import("./data.js").Run} run */
function timesOf({ heap, resident, gauges, breakdowns, markers }) {
  const columns = [heap?.measures[0].columns ?? [], ...breakdowns.map((each) => each.stretches)];
  return [
    ...columns.flat().flatMap(({ start, end }) => [start, end]),
    ...[resident, ...gauges].flatMap((curve) => curve?.times ?? []),
    ...markers.items.map(({ time }) => time),
  ];
}

export class TimeWindow {
  /** @param {import("./data.js").Run[]} runs */
  constructor(runs) {
    const times = runs.flatMap(timesOf).sort((a, b) => a - b);
    const [from, to] = [times[0] ?? 0, times.at(-1) ?? 0];
    this.hasLength = from < to;
    /** @type {Span} */
    this.whole = this.hasLength ? { from, to } : { from: 0, to: 2 * to || 1 };
    this.markers = runs.flatMap(({ markers }) => markers.items);
  }

  /**
   * @param {string[]} texts of its start and its end
   * @returns {{span: Span | null, fault: string}}
   */
  interpret(texts) {
    const refuse = (/** @type {string} */ fault) => ({ span: null, fault });
    const ends = [this.whole.from, this.whole.to];
    for (const [i, text] of texts.entries()) {
      if (!text) continue;
      const time = parseSeconds(text) ?? this.markers.find((each) => each.text === text)?.time;
      if (time === undefined) {
        return refuse(`“${text}” is not a time: try 1.5, 200ms or a marker's text.`);
      }
      ends[i] = time;
    }
    const [from, to] = ends;
    if (from < to) return { span: texts.some(Boolean) ? { from, to } : null, fault: "" };
    if (texts.every(Boolean)) return refuse("The end must come after the start.");
    return refuse(
      `The run lasts from ${formatSeconds(this.whole.from)} to ${formatSeconds(this.whole.to)}.`,
    );
  }

  /** Null for the whole run. */
  get span() {
    return this.hasLength ? this.interpret(WINDOW_KEYS.map(chosen)).span : null;
  }

  /** The part of the time axis to draw. */
  get shown() {
    return this.span ?? this.whole;
  }

  /** Nothing if the profile has only one time. What cannot be used stays out of the address. */
  controls() {
    if (!this.hasLength) return null;
    const inputs = WINDOW_KEYS.map((name, i) => {
      const placeholder = (i ? this.whole.to : this.whole.from).toFixed(3);
      return element("input", { name, placeholder, "aria-label": `Window ${name}, in seconds` });
    });
    const [state, message] = [element("span"), element("span", { class: "fault", role: "alert" })];
    const judge = () => {
      const texts = inputs.map(({ value }) => value.trim());
      const { fault } = this.interpret(texts);
      fill(message, [fault]);
      for (const input of inputs) input.ariaInvalid = String(Boolean(fault));
      return fault ? null : texts;
    };
    for (const input of inputs) {
      input.addEventListener("change", () => {
        const texts = judge();
        if (texts) choose({ from: texts[0], to: texts[1] });
      });
    }
    follow(() => {
      for (const input of inputs) input.value = chosen(input.name);
      judge();
      fill(state, [
        this.span
          ? chip("Zoomed in", ...WINDOW_KEYS)
          : element("span", { class: "muted" }, "or drag across a chart"),
      ]);
    });
    const title = element("span", { class: "muted" }, "Window");
    return element("div", { class: "window" }, title, inputs[0], "to", inputs[1], state, message);
  }
}

/**
 * The part of a curve that is in the span, with a point beyond each end.
 * @param {number[]} times
 * @param {Span} span
 * @returns {[first: number, end: number]}
 */
export function rangeAround(times, { from, to }) {
  const first = Math.max(0, times.filter((time) => time <= from).length - 1);
  return [first, times.filter((time) => time < to).length + 1];
}
