// The heap's two sections, chart and table, and the choices that they share.

import { BandTable } from "./band_table.js";
import { filterBands, leadingBands, measureBands } from "./bands.js";
import { caveats } from "./caveats.js";
import {
  button,
  element,
  fill,
  heading,
  labelled,
  matcher,
  menu,
  remark,
  searchBox,
  section,
  switcher,
  toolbar,
  withCode,
} from "./dom.js";
import { formatTitle, formatValue, parseSize } from "./format.js";
import { HeapChart } from "./heap_chart.js";
import { Palette, layersOf } from "./layers.js";

/** @type {[import("./layers.js").Style, string][]} */
const CHART_STYLES = [
  ["stacked", "Stacked"],
  ["normalised", "Normalised"],
  ["stream", "Stream"],
  ["lines", "Lines"],
];

/** @type {[import("./bands.js").Order, string][]} */
const BAND_ORDERS = [
  ["peak", "peak size"],
  ["integral", "integrated size"],
  ["deviation", "deviation"],
  ["slope", "gradient"],
  ["name", "name"],
];

const BAND_COUNTS = ["5", "10", "15", "20", "30", "50"];

/**
 * @param {import("./data.js").Measure} measure
 * @param {import("./data.js").Marker[]} markers
 */
function wholeSpan({ columns }, markers) {
  const times = [
    columns[0].start,
    columns[columns.length - 1].end,
    ...markers.map(({ time }) => time),
  ];
  const [from, to] = [Math.min(...times), Math.max(...times)];
  return from < to ? { from, to } : { from: 0, to: 2 * to || 1 };
}

export class HeapExplorer {
  /**
   * @param {import("./data.js").Run} run
   * @param {import("./data.js").Heap} heap
   */
  constructor(run, heap) {
    this.run = run;
    /** @type {import("./bands.js").View} */
    this.view = {
      heap,
      grouping: heap.groupings[0],
      measure: heap.measures[0],
      whole: wholeSpan(heap.measures[0], run.markers.items),
      window: null,
      query: "",
      within: null,
    };
    /** @type {import("./heap_chart.js").Look} */
    this.look = { style: "stacked", ceiling: null, markers: run.markers.items };
    /** @type {import("./bands.js").Order} */
    this.order = "peak";
    this.bandCount = 15;
    /** @type {import("./bands.js").Band[]} */
    this.allBands = [];
    this.bands = this.allBands;
    /** @type {import("./layers.js").Layer[]} */
    this.layers = [];

    this.palette = new Palette();
    this.chart = new HeapChart(this, run.gauges, (window) => this.change({ window }));
    this.table = new BandTable(this.palette, (...what) => this.isolate(...what));
    this.groupMenu = this.makeGroupMenu();
    this.search = searchBox("Search bands", (query) => this.filter({ query }));
    this.bounds = ["from", "to"].map((name) => this.makeBoundInput(name));
    this.ceilingInput = element("input", {
      name: "ceiling",
      size: 9,
      hidden: "",
      "aria-label": "Top of the y axis",
    });
    this.fixBox = element("input", { type: "checkbox", name: "fixed" });
    this.chips = element("span", { class: "chips" });
    this.caveats = remark();
    this.sections = [
      this.makeChartSection(),
      section("bands", "Bands", heading("Bands", this.search), this.table.node),
    ];
  }

  makeChartSection() {
    const { measures } = this.view.heap;
    const chooseMeasure = (/** @type {string} */ index) => {
      this.fixAxis(false);
      this.change({ measure: measures[Number(index)] });
    };
    const chooseStyle = (/** @type {string} */ value) => {
      this.restyle({ style: /** @type {import("./layers.js").Style} */ (value) });
    };
    return section(
      "heap",
      "Heap",
      heading(
        "Heap",
        switcher("Chart", CHART_STYLES, chooseStyle),
        measures.length > 1 &&
          switcher(
            "Measure",
            measures.map(({ name }, i) => [String(i), formatTitle(name)]),
            chooseMeasure,
          ),
        labelled("Group by", this.groupMenu),
        ...this.makeRankingControls(),
      ),
      this.chart.node,
      toolbar(
        labelled("Window", this.bounds[0], "to", this.bounds[1], "s"),
        this.chips,
        ...this.makeMarkerControls(),
        this.makeAxisControl(),
      ),
      this.caveats,
    );
  }

  makeGroupMenu() {
    const { groupings } = this.view.heap;
    return menu(
      "group",
      groupings.map(({ key }) => [key, key]),
      (key) =>
        this.change({ grouping: groupings.find((grouping) => grouping.key === key), within: null }),
    );
  }

  makeRankingControls() {
    const order = menu("order", BAND_ORDERS, (value) => {
      this.order = /** @type {import("./bands.js").Order} */ (value);
      Object.assign(this.table, { sortKey: value, reversed: false });
      this.rank();
    });
    const count = menu(
      "count",
      BAND_COUNTS.map((text) => [text, text]),
      (value) => {
        this.bandCount = Number(value);
        this.rank();
      },
    );
    count.value = String(this.bandCount);
    return [labelled("Order by", order), labelled("Bands", count)];
  }

  /** @param {string} name */
  makeBoundInput(name) {
    const input = element("input", {
      type: "number",
      step: "any",
      min: 0,
      name,
      "aria-label": `Window ${name}, in seconds`,
    });
    input.addEventListener("change", () => {
      const { whole } = this.view;
      const [from, to] = this.bounds.map(({ value }) => (value ? Number(value) : null));
      const window = { from: from ?? whole.from, to: to ?? whole.to };
      if (from === null && to === null) this.change({ window: null });
      else if (window.from < window.to) this.change({ window });
    });
    return input;
  }

  makeMarkerControls() {
    const { markers, messages } = this.run;
    const filter = searchBox("Filter markers", () => apply());
    const withMarkers = element("input", { type: "checkbox", name: "markers", checked: "" });
    const withMessages = element("input", { type: "checkbox", name: "messages" });
    const apply = () => {
      const matches = matcher(filter.value);
      const all = [
        ...(withMarkers.checked ? markers.items : []),
        ...(withMessages.checked ? messages.items : []),
      ];
      this.restyle({
        markers: all.filter(({ text }) => matches(text)).sort((a, b) => a.time - b.time),
      });
    };
    withMarkers.addEventListener("change", apply);
    withMessages.addEventListener("change", apply);
    return [
      markers.count > 0 && element("label", {}, withMarkers, "Markers"),
      messages.count > 0 && element("label", {}, withMessages, "Log messages"),
      markers.count + messages.count > 0 && filter,
    ];
  }

  makeAxisControl() {
    this.fixBox.addEventListener("change", () => {
      this.fixAxis(this.fixBox.checked);
      this.restyle({});
    });
    this.ceilingInput.addEventListener("change", () =>
      this.restyle({ ceiling: parseSize(this.ceilingInput.value) }),
    );
    return element(
      "span",
      { class: "axis" },
      element("label", {}, this.fixBox, "Fix the y axis"),
      this.ceilingInput,
    );
  }

  /** @param {boolean} fixed */
  fixAxis(fixed) {
    const { columns, unit } = this.view.measure;
    const reach =
      this.look.style === "normalised"
        ? Math.max(...columns.map(({ total }) => total))
        : this.chart.plot.range();
    this.look.ceiling = fixed ? reach : null;
    this.fixBox.checked = fixed;
    this.ceilingInput.hidden = !fixed;
    this.ceilingInput.value = formatValue(reach, unit);
  }

  /**
   * Shows only the bands that have one of `buckets`.
   * @param {string} name
   * @param {number[]} buckets
   * @param {import("./data.js").Grouping} grouping
   */
  isolate(name, buckets, grouping) {
    this.search.value = "";
    this.change({ within: { name, buckets }, grouping, query: "" });
    this.sections[0].scrollIntoView({ block: "nearest" });
    this.chart.plot.canvas.focus({ preventScroll: true });
  }

  /** @param {Partial<import("./bands.js").View>} choices */
  change(choices) {
    Object.assign(this.view, choices);
    this.allBands = measureBands(this.view).sort((a, b) => b.peak - a.peak);
    fill(this.caveats, withCode(caveats(this.view)));
    this.filter({});
  }

  /** @param {Partial<Pick<import("./bands.js").View, "query" | "within">>} choices */
  filter(choices) {
    Object.assign(this.view, choices);
    this.bands = filterBands(this.view, this.allBands);
    this.showChoices();
    this.rank();
  }

  rank() {
    const leaders = leadingBands(this.bands, this.order, this.bandCount);
    this.layers = layersOf(this.view, this.bands, leaders, this.palette);
    this.restyle({});
    this.table.showBands(this.view, this.bands);
  }

  /** @param {Partial<import("./heap_chart.js").Look>} choices */
  restyle(choices) {
    Object.assign(this.look, choices);
    this.chart.show();
  }

  showChoices() {
    const { window, within, query, grouping, whole } = this.view;
    const clearSearch = () => this.filter({ query: (this.search.value = "") });
    /** @type {(text: string, undo: () => void) => Node} */
    const chip = (text, undo) => button({ class: "chip", title: text }, undo, text);
    this.groupMenu.value = grouping.key;
    this.bounds.forEach((input, i) => {
      const bound = i ? "to" : "from";
      input.placeholder = whole[bound].toFixed(3);
      input.value = window && window[bound] !== whole[bound] ? String(window[bound]) : "";
    });
    fill(this.chips, [
      window
        ? chip("Zoomed in", () => this.change({ window: null }))
        : element("span", { class: "muted" }, "or drag across the chart"),
      within && chip(`Only ${within.name}`, () => this.filter({ within: null })),
      query.trim() && chip(`Matching “${query}”`, clearSearch),
    ]);
  }
}
