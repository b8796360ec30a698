// The heap's two sections, chart and table, and the choices that they share.

import { changesOf, choose, chosen } from "./address.js";
import { BandTable } from "./band_table.js";
import { filterBands, leadingBands, measureBands, membersOf } from "./bands.js";
import { caveats } from "./caveats.js";
import { Choice, checkbox, chip, isTicked, searchBox } from "./controls.js";
import { element, fill, heading, matcher, remark, section, toolbar, withCode } from "./dom.js";
import { formatTitle, formatValue, parseSize } from "./format.js";
import { HeapChart } from "./heap_chart.js";
import { Palette, layersOf } from "./layers.js";
import { WINDOW_KEYS } from "./time_window.js";

/** @type {[import("./layers.js").Style, string][]} */
const CHART_STYLES = [
  ["stacked", "Stacked"],
  ["normalised", "Normalised"],
  ["stream", "Stream"],
  ["lines", "Lines"],
];

/** @type {[import("./bands.js").Order, string][]} */
const BAND_ORDERS = [
  ["peak", "own peak"],
  ["integral", "integrated"],
  ["deviation", "deviation"],
  ["growth", "growth"],
  ["name", "name"],
];

const BAND_COUNTS = ["5", "10", "15", "20", "30", "50"];

// Each step depends on the choices of the one before, and on more.
const MEASURING = [...WINDOW_KEYS, "group", "measure"];
const RANKING = [...MEASURING, "search", "only", "order", "count"];
const DRAWING = [...RANKING, "style", "hide", "ceiling", "markers", "messages", "markers.search"];

/** @param {import("./data.js").Heap} heap */
function choicesOf({ groupings, measures }) {
  return {
    style: new Choice("style", CHART_STYLES),
    measure: new Choice(
      "measure",
      measures.map(({ name }) => [name, formatTitle(name)]),
      { clears: ["ceiling"] },
    ),
    group: new Choice(
      "group",
      groupings.map(({ key }) => [key, key]),
      { clears: ["only"] },
    ),
    order: new Choice("order", BAND_ORDERS, { clears: ["sort"] }),
    count: new Choice(
      "count",
      BAND_COUNTS.map((text) => [text, text]),
      { initial: "15" },
    ),
  };
}

/**
 * The band that "only" names, as its grouping's key and its index there.
 * @param {import("./data.js").Heap} heap
 */
function isolatedBand({ groupings }) {
  const [key, index] = chosen("only").split(".");
  const grouping = groupings.find((each) => each.key === key);
  const name = grouping?.names[Number(index)];
  return grouping && name ? { name, buckets: membersOf(grouping, Number(index)) } : null;
}

/** @param {import("./data.js").Run} run */
function chosenMarkers({ markers, messages }) {
  const matches = matcher(chosen("markers.search"));
  const all = [
    ...(isTicked("markers", true) ? markers.items : []),
    ...(isTicked("messages", false) ? messages.items : []),
  ];
  return all.filter(({ text }) => matches(text)).sort((a, b) => a.time - b.time);
}

export class HeapExplorer {
  /**
   * @param {import("./data.js").Run} run
   * @param {import("./data.js").Heap} heap
   * @param {import("./time_window.js").TimeWindow} window
   * @param {number} leastReach
   */
  constructor(run, heap, window, leastReach) {
    this.window = window;
    this.choices = choicesOf(heap);
    /** @type {import("./bands.js").View} */
    this.view = {
      run,
      heap,
      grouping: heap.groupings[0],
      measure: heap.measures[0],
      whole: window.whole,
      window: null,
      query: "",
      within: null,
    };
    /** @type {import("./heap_chart.js").Look} */
    this.look = { style: "stacked", ceiling: null, leastReach, markers: [] };
    /** @type {import("./bands.js").Band[]} */
    this.bands = [];
    /** @type {import("./layers.js").Layer[]} */
    this.layers = [];
    this.steps = [
      { isDue: changesOf(...MEASURING), take: () => this.measure() },
      { isDue: changesOf(...RANKING), take: () => this.rank() },
      { isDue: changesOf(...DRAWING), take: () => this.draw() },
    ];

    this.palette = new Palette();
    this.chart = new HeapChart(this, run.gauges);
    this.table = new BandTable(this.palette, (choices) => this.isolate(choices));
    this.fixBox = element("input", { type: "checkbox", name: "fixed" });
    const label = "Top of the y axis";
    this.ceilingInput = element("input", { name: "ceiling", size: 9, "aria-label": label });
    this.ceilingFault = element("span", { class: "fault", role: "alert" });
    this.chips = element("span", { class: "chips" });
    this.caveats = remark();
    const search = searchBox("search", "Search bands");
    this.sections = [
      this.makeChartSection(),
      section("bands", "Bands", heading("Bands", search), this.table.node),
    ];
  }

  makeChartSection() {
    const { style, measure, group, order, count } = this.choices;
    const { markers, messages } = this.view.run;
    return section(
      "heap",
      "Heap",
      heading(
        "Heap",
        style.switcher("Chart"),
        measure.switcher("Measure"),
        group.menu("Group by"),
        order.menu("Order by"),
        count.menu("Bands"),
      ),
      this.chart.node,
      toolbar(
        this.chips,
        markers.count > 0 && checkbox("markers", true, "Markers"),
        messages.count > 0 && checkbox("messages", false, "Log messages"),
        markers.count + messages.count > 0 && searchBox("markers.search", "Filter markers"),
        this.makeAxisControl(),
      ),
      this.caveats,
    );
  }

  makeAxisControl() {
    const { fixBox, ceilingInput, ceilingFault } = this;
    fixBox.addEventListener("change", () => {
      const reach =
        this.look.style === "normalised"
          ? Math.max(...this.view.measure.columns.map(({ total }) => total))
          : this.chart.plot.range();
      choose({ ceiling: fixBox.checked ? String(reach) : "" });
    });
    ceilingInput.addEventListener("change", () => {
      const [text, size] = [ceilingInput.value.trim(), parseSize(ceilingInput.value)];
      fill(ceilingFault, [text && !size && `“${text}” is not a size: try 200M.`]);
      if (size || !text) choose({ ceiling: String(size ?? "") });
    });
    const label = element("label", {}, fixBox, "Fix the y axis");
    return element("span", { class: "axis" }, ceilingFault, label, ceilingInput);
  }

  /** @param {import("./address.js").Choices} choices that leave some bands alone */
  isolate(choices) {
    choose({ ...choices, search: "", hide: "", at: "heap" });
    this.sections[0].scrollIntoView({ block: "nearest" });
    this.chart.plot.canvas.focus({ preventScroll: true });
  }

  update() {
    for (const { isDue, take } of this.steps) if (isDue()) take();
  }

  measure() {
    const { view, choices } = this;
    view.grouping = view.heap.groupings[choices.group.index];
    view.measure = view.heap.measures[choices.measure.index];
    view.window = this.window.span;
    this.bands = measureBands(view).sort((a, b) => b.peak - a.peak);
  }

  rank() {
    const { view, choices } = this;
    view.query = chosen("search");
    view.within = isolatedBand(view.heap);
    const bands = filterBands(view, this.bands);
    const leaders = leadingBands(bands, choices.order.value, Number(choices.count.value));
    this.layers = layersOf(view, bands, leaders, this.palette);
    this.table.showBands(view, bands, choices.order.value);
    fill(this.caveats, withCode(caveats(view, leaders)));
    fill(this.chips, [
      view.within && chip(`Only ${view.within.name}`, "only"),
      view.query.trim() && chip(`Matching “${view.query}”`, "search"),
    ]);
  }

  draw() {
    const { look, view } = this;
    look.style = this.choices.style.value;
    look.ceiling = parseSize(chosen("ceiling"));
    look.markers = chosenMarkers(view.run);
    this.fixBox.checked = Boolean(look.ceiling);
    this.ceilingInput.hidden = !look.ceiling;
    this.ceilingInput.value = formatValue(look.ceiling ?? 0, view.measure.unit);
    fill(this.ceilingFault, []);
    this.chart.show();
  }
}
