// A series other than the heap over time, as a flame graph and a table.

import { changesOf, chosen } from "./address.js";
import { Choice, searchBox } from "./controls.js";
import { element, factList, fill, heading, matcher, remark, section } from "./dom.js";
import { Flame } from "./flame.js";
import {
  formatCount,
  formatFlags,
  formatSeconds,
  formatShare,
  formatTitle,
  formatValue,
} from "./format.js";
import { bucketsMentioned } from "./mentions.js";
import { wordingOf } from "./series_wording.js";
import { Table } from "./table.js";
import { WINDOW_KEYS } from "./time_window.js";
import { Tree } from "./tree.js";
import { explainName } from "./unknowns.js";

/** @typedef {import("./tree.js").Site} Site */

/**
 * A figure beside its share of the whole, over a bar of that share.
 * @param {number} value
 * @param {number} total
 * @param {string} unit
 */
function shareCell(value, total, unit) {
  const share = value / (total || 1);
  const bar = element("span", { class: "share" }, formatShare(share));
  bar.style.setProperty("--share", `${share * 100}%`);
  return element("span", {}, formatValue(value, unit), " ", bar);
}

/** @param {Site} site */
function otherKeysOf({ otherKeys = {} }) {
  return Object.entries(otherKeys).map(([key, label]) => `${key}: ${label}`);
}

/** @param {Site} site */
function textOf(site) {
  const { name, place, facts } = site;
  return [`${name} (${place})`, ...Object.values(facts), ...otherKeysOf(site)].join("\n");
}

export class BreakdownPart {
  /**
   * @param {import("./data.js").Run} run
   * @param {import("./data.js").Breakdown} breakdown
   * @param {import("./time_window.js").TimeWindow} window
   */
  constructor(run, breakdown, window) {
    const { series, columns, mainColumn } = breakdown;
    this.run = run;
    this.breakdown = breakdown;
    this.window = window;
    this.wording = wordingOf(series);
    this.tree = new Tree(breakdown);
    const bare = this.tree.childrenOf(0).filter((node) => !this.tree.firstChildren[node]);
    this.pathless = new Set(bare.map((node) => this.tree.siteIndices[node]));
    /** @type {import("./flame.js").FlameView} */
    this.view = { figures: this.tree.figuresIn(window.whole), column: mainColumn, matches: null };
    this.wholeRun = this.view.figures;
    this.shownColumns = [...columns.keys()].filter(
      (i) => i === mainColumn || (columns[i].shown && this.wholeRun.ofNodes[i][0]),
    );
    const drawable = new Set([mainColumn, ...this.shownColumns]);
    this.measure = new Choice(
      `${series}.measure`,
      [...drawable].map((i) => [columns[i].name, formatTitle(columns[i].name)]),
      { clears: [`${series}.sort`] },
    );
    this.flame = breakdown.hasPaths ? new Flame(this.tree, `${series}.zoom`, this.view) : null;
    /** @type {Table<Site>} */
    this.table = new Table(`${series}.sort`, this.wording.noun);
    this.introduction = remark();
    this.windowChanged = changesOf(...WINDOW_KEYS);
    this.rowsChanged = changesOf(...WINDOW_KEYS, `${series}.measure`, `${series}.search`);
    this.zoomChanged = changesOf(`${series}.zoom`);
    const { title, noun } = this.wording;
    const controls = [
      this.flame && this.measure.switcher("Measure"),
      searchBox(`${series}.search`, `Search ${noun}`),
    ];
    const content = [this.introduction, this.flame?.node, this.table.node];
    this.sections = [section(`series-${series}`, title, heading(title, ...controls), ...content)];
  }

  update() {
    const { view, window } = this;
    if (this.windowChanged()) {
      view.figures = window.span ? this.tree.figuresIn(window.span) : this.wholeRun;
      fill(this.introduction, this.introduce());
    }
    const rowsChanged = this.rowsChanged();
    if (rowsChanged) this.showRows();
    if (this.zoomChanged() || rowsChanged) this.flame?.draw();
  }

  showRows() {
    const { view, wording, breakdown } = this;
    view.column = breakdown.columns.findIndex(({ name }) => name === this.measure.value);
    const rows = this.tree.sites.filter(
      (site) => this.isListed(site) && view.figures.inclusive.some((sums) => sums[site.index]),
    );
    const query = chosen(`${breakdown.series}.search`);
    const found = query.trim() ? this.search(rows, query) : rows;
    view.matches = found === rows ? null : new Set(found);
    const part = wording.leadsWithInclusive ? "inclusive" : "own";
    this.table.show(this.columns(), found, `${part} ${this.measure.value}`);
  }

  /**
   * A bucket without a path has no leaf, and is listed itself.
   * @param {Site} site
   */
  isListed({ role, index }) {
    if (!this.wording.listsLeaves) return role === "link";
    return role === "leaf" || this.pathless.has(index);
  }

  /**
   * @param {Site[]} rows
   * @param {string} query
   */
  search(rows, query) {
    const matches = matcher(query);
    const found = new Set(rows.filter((site) => matches(textOf(site))));
    for (const buckets of bucketsMentioned(this.run, this.breakdown.series, query, found.size)) {
      for (const site of this.tree.sitesAbove(buckets)) found.add(site);
    }
    return rows.filter((site) => found.has(site));
  }

  /** @returns {import("./table.js").Column<Site>[]} */
  columns() {
    const { figures, column: measure } = this.view;
    const { leadsWithInclusive, listsLeaves } = this.wording;
    /** @type {(i: number, part: "own" | "inclusive") => import("./table.js").Column<Site>} */
    const figure = (i, part) => {
      const { name, unit } = this.breakdown.columns[i];
      const sums = figures[listsLeaves ? "inclusive" : part][i];
      const isSplit = this.flame && !listsLeaves;
      return {
        key: `${part} ${name}`,
        title: formatTitle(isSplit ? `${name}, ${part === "own" ? "own" : "in all"}` : name),
        hint: part === "own" ? "" : "With all that is below it: its boxes in the graph, added up",
        number: ({ index }) => sums[index],
        show: ({ index }) => shareCell(sums[index], figures.ofNodes[i][0], unit),
      };
    };
    const figuresOf = (/** @type {number} */ i) => {
      if (i !== measure || !this.flame || listsLeaves) return [figure(i, "own")];
      const both = [figure(i, "own"), figure(i, "inclusive")];
      return leadsWithInclusive ? both.reverse() : both;
    };
    return [
      { key: "name", title: "Name", text: ({ name }) => name, show: (site) => this.nameCell(site) },
      ...this.shownColumns.flatMap(figuresOf),
    ];
  }

  /** @param {Site} site */
  nameCell(site) {
    const { name, place, facts, otherKeys, index } = site;
    const places = this.view.figures.places[index];
    const explanation = explainName(this.run, name);
    const beneath = [
      explanation,
      place,
      ...otherKeysOf(site),
      facts.label,
      facts.type,
      facts.module,
      facts.expression,
      facts.argument_kinds && `arguments ${facts.argument_kinds}`,
      facts.free_variable_kinds && `free variables ${facts.free_variable_kinds}`,
      places > 1 && `in ${formatCount(places)} places`,
    ];
    const all = Object.entries({
      name,
      meaning: explanation,
      source: place,
      ...otherKeys,
      ...facts,
    });
    return this.table.nameButton(site, name, beneath, () =>
      factList(all.map(([key, value]) => [formatTitle(key), value])),
    );
  }

  when() {
    const { stretches } = this.view.figures;
    const [{ start, time }, { end }] = [stretches[0], stretches[stretches.length - 1]];
    if (this.tree.isLevel) {
      return `at its peak${this.window.span ? " in the window" : ""}, ${formatSeconds(time)}`;
    }
    if (!this.window.span) return "over the whole run";
    return `in the frames from ${formatSeconds(start)} to ${formatSeconds(end)}`;
  }

  introduce() {
    const { columns, stretches: all, framesPerStretch } = this.breakdown;
    const { stretches, ofNodes } = this.view.figures;
    const { about, leaves } = this.wording;
    if (!stretches.length) {
      const [first, last] = [all[0].start, all[all.length - 1].end].map(formatSeconds);
      return [`None of its frames is in this window; they run from ${first} to ${last}.`];
    }
    const totals = this.shownColumns.map(
      (i) => `${formatTitle(columns[i].name)}: ${formatValue(ofNodes[i][0], columns[i].unit)}.`,
    );
    const flags = stretches.reduce((union, each) => union | each.flags, 0);
    const hasLeaves = this.tree.sites.some(({ role }) => role === "leaf");
    return [
      `${about}, ${this.when()}. ${totals.join(" ")}`,
      flags > 0 && ` Not exact: ${formatFlags(flags)}.`,
      leaves && hasLeaves && ` Blue boxes are ${leaves}.`,
      this.window.span &&
        framesPerStretch > 1 &&
        ` The page has its frames only in groups of ${formatCount(framesPerStretch)}.`,
    ];
  }
}
