// A breakdown's tree of sites, and its figures in a window. The flame graph and
// the table both show what is added up here.

import { Unpacker } from "./packing.js";

/**
 * @typedef {object} Site
 * @property {number} index
 * @property {"link" | "leaf" | "gap"} role as in lib/report/call_tree.h
 * @property {string} name
 * @property {string} place
 * @property {Record<string, string>} facts
 * @property {Record<string, string>} [otherKeys]
 *
 * @typedef {object} Figures each list has a member for each column
 * @property {import("./data.js").Stretch[]} stretches those that count; none if the window has none
 * @property {Float64Array[]} ofNodes with all that is below them. Node 0 has the totals.
 * @property {Float64Array[]} own by site
 * @property {Float64Array[]} inclusive by site: its outermost nodes, added up
 * @property {Uint32Array} places by site: how many of those nodes are not empty
 */

/** @type {Site["role"][]} */
const ROLES = ["link", "leaf", "gap"];

/** Nodes are numbers. A parent's is below its children's, and the root's is 0. */
export class Tree {
  /** @param {import("./data.js").Breakdown} breakdown */
  constructor(breakdown) {
    this.breakdown = breakdown;
    /** @type {Site[]} */
    this.sites = [{ index: 0, role: "gap", name: "all", place: "", facts: {} }];
    const firstOfRole = ROLES.map((role, i) => {
      const first = this.sites.length;
      for (const site of breakdown.sites[i]) {
        this.sites.push({ ...site, role, index: this.sites.length });
      }
      return first;
    });
    const count = breakdown.nodeCount + 1;
    this.parents = new Uint32Array(count);
    this.siteIndices = new Uint32Array(count);
    this.firstChildren = new Uint32Array(count);
    this.nextSiblings = new Uint32Array(count);
    const nodes = new Unpacker(breakdown.nodes);
    for (let node = 1; node < count; node++) {
      const parent = (this.parents[node] = node - nodes.number());
      const code = nodes.number();
      this.siteIndices[node] = firstOfRole[code % ROLES.length] + Math.floor(code / ROLES.length);
      this.nextSiblings[node] = this.firstChildren[parent];
      this.firstChildren[parent] = node;
    }
    const buckets = new Unpacker(breakdown.buckets);
    let node = 0;
    this.nodeOfBucket = new Uint32Array(breakdown.bucketCount).map(
      () => (node += buckets.signed()),
    );
    this.isOutermost = this.findOutermost();
  }

  /** @param {number} node */
  siteOf(node) {
    return this.sites[this.siteIndices[node]];
  }

  /** @param {number} node */
  childrenOf(node) {
    const children = [];
    for (let child = this.firstChildren[node]; child; child = this.nextSiblings[child]) {
      children.push(child);
    }
    return children.reverse();
  }

  /**
   * The node itself, or the nearest above it that is no leaf and no gap.
   * @param {number} node
   */
  linkOf(node) {
    while (node && this.siteOf(node).role !== "link") node = this.parents[node];
    return node;
  }

  /** Which nodes have no ancestor of the same site, so that recursion counts once. */
  findOutermost() {
    const isOutermost = new Uint8Array(this.parents.length);
    const open = new Uint32Array(this.sites.length);
    for (let node = this.firstChildren[0]; node;) {
      isOutermost[node] = Number(open[this.siteIndices[node]]++ === 0);
      let next = this.firstChildren[node];
      for (; !next && node; node = this.parents[node]) {
        open[this.siteIndices[node]]--;
        next = this.nextSiblings[node];
      }
      node = next;
    }
    return isOutermost;
  }

  /**
   * The sites of the innermost link that the buckets share, or else of each one's own.
   * @param {number[]} buckets
   */
  sitesAbove(buckets) {
    const nodes = buckets.map((bucket) => this.nodeOfBucket[bucket] ?? 0);
    const shared = nodes.reduce((a, b) => {
      while (a !== b) [a, b] = a > b ? [this.parents[a], b] : [a, this.parents[b]];
      return a;
    }, nodes[0] ?? 0);
    const above = this.linkOf(shared) ? [shared] : nodes;
    return above.map((node) => this.siteOf(this.linkOf(node)));
  }

  get isLevel() {
    const { columns, mainColumn } = this.breakdown;
    return columns[mainColumn].kind === "level";
  }

  /**
   * As `top --from --to` chooses: the fullest frame of levels, or else all.
   * @param {import("./time_window.js").Span} span
   */
  stretchesIn({ from, to }) {
    const touched = this.breakdown.stretches.filter(({ start, end }) => end >= from && start <= to);
    if (!this.isLevel || !touched.length) return touched;
    const inside = touched.filter(({ time }) => time >= from && time <= to);
    const candidates = inside.length ? inside : touched;
    return [candidates.reduce((best, each) => (each.total > best.total ? each : best))];
  }

  /**
   * What ends in each node, by column.
   * @param {import("./data.js").Stretch[]} stretches
   */
  addUp(stretches) {
    const { columns, scale, stretches: all } = this.breakdown;
    const sums = columns.map(() => new Float64Array(this.parents.length));
    /** @type {(stretch: import("./data.js").Stretch | undefined, signs: number[]) => void} */
    const add = (stretch, signs) => {
      if (!stretch || !signs.some(Boolean)) return;
      const rows = new Unpacker(stretch.rows);
      for (let bucket = 0; !rows.isAtEnd;) {
        const node = this.nodeOfBucket[(bucket += rows.number())];
        for (const [i, sign] of signs.entries()) sums[i][node] += (sign * rows.number()) / scale;
      }
    };
    for (const stretch of stretches) {
      const isLast = stretch === stretches.at(-1);
      const signs = columns.map(({ kind }) => Number(isLast || kind === "delta"));
      add(stretch, signs);
    }
    const earlier = columns.map(({ kind }) => (kind === "cumulative" ? -1 : 0));
    add(all[all.indexOf(stretches[0]) - 1], earlier);
    return sums.map((column) => column.map((sum) => Math.max(0, sum)));
  }

  /**
   * @param {import("./time_window.js").Span} span
   * @returns {Figures}
   */
  figuresIn(span) {
    const stretches = this.stretchesIn(span);
    const ofNodes = this.addUp(stretches);
    const [own, inclusive] = [0, 1].map(() =>
      ofNodes.map(() => new Float64Array(this.sites.length)),
    );
    const places = new Uint32Array(this.sites.length);
    for (const [column, values] of ofNodes.entries()) {
      for (let node = 1; node < values.length; node++) {
        if (values[node]) own[column][this.siteIndices[this.linkOf(node)]] += values[node];
      }
      for (let node = values.length - 1; node > 0; node--) {
        values[this.parents[node]] += values[node];
        if (!this.isOutermost[node] || !values[node]) continue;
        inclusive[column][this.siteIndices[node]] += values[node];
        if (column === this.breakdown.mainColumn) places[this.siteIndices[node]]++;
      }
    }
    return { stretches, ofNodes, own, inclusive, places };
  }
}
