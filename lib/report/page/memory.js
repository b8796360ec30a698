// The size of the process, and the collector's own figures.

import { element, heading, remark, section, toolbar } from "./dom.js";
import { formatSeconds, formatValue } from "./format.js";
import { GAUGE_STYLES } from "./heap_chart.js";
import { TimeChart, keyOf } from "./time_chart.js";

/** @type {Record<string, string>} */
const PART_COLOURS = {
  live_bytes: "#4a7fd0",
  garbage_bytes: "#8fb4ee",
  collector_free_bytes: "#8fd3ae",
  stack_bytes: "#9370ce",
  malloc_used_bytes: "#ee8f35",
  malloc_free_bytes: "#f5bc84",
  mapped_bytes: "#a87552",
  lazy_free_bytes: "#e2bb3b",
  recording_bytes: "#e08fb4",
};

/** A limit that would squash the parts more than this is only stated. */
const MOST_LIMIT_OVER_PEAK = 2;

/**
 * The table of `leaks`, which is also the chart's legend.
 * @param {(import("./time_chart.js").Quantity & {key: string})[]} parts
 * @param {import("./data.js").ResidentFigures} figures
 */
function residentTable(parts, { peak, last }) {
  /** @type {(name: Node | string, key: string) => Node} */
  const row = (name, key) =>
    element(
      "tr",
      { class: "row" },
      element("td", { "data-column": "name" }, name),
      ...Object.entries({ peak, last }).map(([column, frame]) => {
        const attributes = { class: "number", "data-column": column, "data-value": frame[key] };
        return element("td", attributes, formatValue(frame[key], "bytes"));
      }),
    );
  const titles = [
    element("th", { scope: "col" }, "Part"),
    element(
      "th",
      { scope: "col", class: "number", title: formatSeconds(peak.time) },
      "At its peak",
    ),
    element("th", { scope: "col", class: "number", title: formatSeconds(last.time) }, "At the end"),
  ];
  return element(
    "table",
    { class: "compact" },
    element("thead", {}, element("tr", {}, ...titles)),
    element("tbody", {}, ...parts.map((part) => row(keyOf(part), part.key)).reverse()),
    element("tfoot", {}, row("total", "resident_bytes")),
  );
}

/**
 * @param {import("./data.js").Run} run
 * @param {import("./time_window.js").TimeWindow} window
 * @returns {import("./sheets.js").Part | null}
 */
export function residentPart({ resident, findings, markers }, window) {
  if (!resident || !findings.resident) return null;
  const { times } = resident;
  const { peak, last, limit_bytes: limit } = findings.resident;
  const parts = resident.parts
    .filter(({ key, values }) => last[key] || values.some(Boolean))
    .map((part) => ({ ...part, times, colour: PART_COLOURS[part.key] ?? "--rest" }));
  const line = { name: "the cgroup's limit", times, colour: "--bad", dashes: [7, 4] };
  const isLimitNear = limit && limit <= MOST_LIMIT_OVER_PEAK * peak.resident_bytes;
  const quantities = [
    ...parts,
    ...(isLimitNear ? [{ ...line, values: times.map(() => limit) }] : []),
  ];
  const chart = new TimeChart("Resident memory", quantities, "bytes", window, markers.items);
  const stated = limit ? remark(`The cgroup's limit is ${formatValue(limit, "bytes")}.`) : null;
  const table = residentTable(parts, findings.resident);
  return {
    sections: [
      section(
        "resident",
        "Resident memory",
        heading("Resident memory", stated),
        element("div", { class: "figure low" }, chart.node, element("div", {}, table)),
      ),
    ],
    update: () => chart.draw(),
  };
}

/**
 * For a profile that has no census to draw the gauges with.
 * @param {import("./data.js").Run} run
 * @param {import("./time_window.js").TimeWindow} window
 * @returns {import("./sheets.js").Part | null}
 */
export function gaugePart({ heap, gauges, markers }, window) {
  if (heap || !gauges.length) return null;
  const lines = gauges.map((gauge) => {
    const { title, colour } = GAUGE_STYLES[gauge.name];
    return { ...gauge, name: title, colour, dashes: [] };
  });
  const chart = new TimeChart("Memory over time", lines, "bytes", window, markers.items);
  const keys = toolbar(...lines.map(keyOf));
  return {
    sections: [section("memory", "Memory", heading("Memory"), keys, chart.node)],
    update: () => chart.draw(),
  };
}
