// The table of all bands.

import { columnsInView, factsOf, membersOf } from "./bands.js";
import { button, element, factList, remark, toolbar, withCode } from "./dom.js";
import { formatChange, formatCount, formatCounted, formatTitle, formatValue } from "./format.js";
import { historyOf } from "./history.js";
import { Table } from "./table.js";
import { explainName } from "./unknowns.js";

/** @typedef {import("./bands.js").Band} Band */
/** @typedef {import("./bands.js").View} View */
/** @typedef {"atPeak" | "peak" | "integral" | "deviation" | "growth" | "fit"} FigureKey */

const LOOKUP_WORDS = ["found", "missing", "no map"];
const LOOKUP_HINTS = [
  "The program's provenance map has this entry",
  "The program has a provenance map, and this is not in it",
  "The profile has no provenance map for this",
];
const GROWTH_HINT = "If it leaks, the rate that `leaks` gives; otherwise the slope of its line";
const SPARKLINE_POINTS = 110;

/**
 * Each point is the highest of the columns that it covers.
 * @param {View} view
 * @param {Band} band
 * @param {string | undefined} colour
 */
function sparkline(view, band, colour) {
  const { first, end } = columnsInView(view);
  const { columns } = view.measure;
  const { peaks } = historyOf(view.measure, band.row);
  const [from, to] = [columns[first].time, columns[end - 1].time];
  /** @type {Map<number, number>} */
  const heights = new Map();
  for (let i = first; i < end; i++) {
    const x = Math.round(((columns[i].time - from) / (to - from || 1)) * SPARKLINE_POINTS);
    heights.set(x, Math.max(heights.get(x) ?? 0, peaks[i] / (band.peak || 1)));
  }
  if (heights.size === 1) heights.set(SPARKLINE_POINTS, heights.get(0) ?? 0);
  const points = [...heights].map(([x, height]) => `${x},${(1 - height).toFixed(2)}`);

  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  const path = svg.appendChild(document.createElementNS(namespace, "path"));
  svg.setAttribute("viewBox", `0 -0.05 ${SPARKLINE_POINTS} 1.05`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.style.color = colour ?? "";
  path.setAttribute("d", `M-2,2 -2,${points[0].split(",")[1]} ${points.join(" ")}h2V2Z`);
  return svg;
}

/**
 * @param {View} view
 * @param {Band} band
 */
function provenanceOf({ heap, grouping }, band) {
  const lookups = membersOf(grouping, band.group).map((bucket) => heap.lookups[bucket]);
  if (lookups.every((lookup) => lookup === lookups[0])) {
    return { text: LOOKUP_WORDS[lookups[0]], hint: LOOKUP_HINTS[lookups[0]] };
  }
  const found = lookups.filter((lookup) => lookup === 0).length;
  return { text: `${formatCount(found)} of ${formatCount(lookups.length)} found`, hint: "" };
}

/**
 * @param {View} view
 * @returns {import("./table.js").Column<Band>[]}
 */
function figureColumns({ measure: { unit }, window }) {
  const amount = (/** @type {number} */ value) => formatValue(value, unit);
  /** @type {[key: FigureKey, title: string, hint: string, format: (value: number) => string][]} */
  const figures = [
    [
      "atPeak",
      "At peak",
      `Its size when the heap is at its largest${window ? " in the window" : ""}`,
      amount,
    ],
    ["peak", "Own peak", "Its largest size", amount],
    ["integral", "Integrated", "Size times seconds", (value) => `${amount(value)}·s`],
    ["deviation", "Deviation", "The standard deviation of its size", amount],
    [
      "growth",
      "Growth",
      window ? "The slope of its line in the window" : GROWTH_HINT,
      (value) => `${formatChange(value, unit)}/s`,
    ],
    ["fit", "Fit", "How straight its history is: the R² of its line", (value) => value.toFixed(2)],
  ];
  return figures.map(([key, title, hint, format]) => ({
    key,
    title,
    hint,
    number: (band) => band[key],
    show: (band) => (band.rough ? "≈ " : "") + format(band[key]),
  }));
}

/** @extends {Table<Band>} */
export class BandTable extends Table {
  /**
   * @param {import("./layers.js").Palette} palette
   * @param {import("./heap.js").HeapExplorer["isolate"]} isolate
   */
  constructor(palette, isolate) {
    super("sort", "bands");
    this.palette = palette;
    this.isolate = isolate;
  }

  /**
   * @param {View} view
   * @param {Band[]} bands
   * @param {string} order
   */
  showBands(view, bands, order) {
    this.show(
      [
        {
          key: "history",
          title: "History",
          show: (band) => sparkline(view, band, this.palette.colourOf(band.row)),
        },
        {
          key: "name",
          title: "Band",
          text: ({ name }) => name,
          show: (band) => this.nameCell(view, band),
        },
        {
          key: "provenance",
          title: "Provenance",
          text: (band) => provenanceOf(view, band).text,
          show: (band) => {
            const { text, hint } = provenanceOf(view, band);
            return element("span", { class: "muted", title: hint }, text);
          },
        },
        ...figureColumns(view),
        {
          key: "shape",
          title: "Shape",
          hint: "Over the whole run",
          text: ({ shape }) => shape,
          show: ({ shape }) => element("span", { class: "tag", "data-shape": shape }, shape),
        },
      ],
      bands,
      order,
    );
  }

  /**
   * @param {View} view
   * @param {Band} band
   */
  nameCell(view, band) {
    const { site, kind, type, module } = factsOf(view, band.group);
    const facts = [
      view.grouping.key === "id" && site,
      kind,
      type,
      module,
      explainName(view.run, band.name),
    ];
    return this.nameButton(band, band.name, facts, () => this.detailsOf(view, band));
  }

  /**
   * @param {View} view
   * @param {Band} band
   */
  detailsOf(view, band) {
    const members = membersOf(view.grouping, band.group);
    const only = `${view.grouping.key}.${band.group}`;
    const facts = Object.entries(factsOf(view, band.group)).filter(([key]) => key !== "site");
    return element(
      "div",
      {},
      remark(...withCode(explainName(view.run, band.name))),
      factList(facts.map(([key, value]) => [formatTitle(key), value])),
      toolbar(
        button({}, () => this.isolate({ only }), "Chart it alone"),
        members.length > 1 &&
          button(
            {},
            () => this.isolate({ only, group: "id" }),
            `Split into ${formatCounted(members.length, "bucket")}`,
          ),
      ),
    );
  }
}
