// A flame graph, root at the top. Its boxes are buttons, so that the keyboard
// and the browser's own search reach them.

import { button, element, fill, remark } from "./dom.js";
import { formatShare, formatValue } from "./format.js";

/**
 * @typedef {object} FlameNode
 * @property {import("./data.js").Site} site
 * @property {number[]} values its own and its descendants', by column
 * @property {FlameNode | null} parent
 * @property {FlameNode[]} children
 */

const NARROWEST_SHARE = 0.002;
const DETAILED_SHARE = 0.15;
const ROW_PIXELS = 22;

/** @param {import("./data.js").Breakdown} breakdown */
function growTree({ columns, sites, nodes }) {
  const totals = columns.map(({ total }) => total);
  const all = { name: "all", place: "", facts: {}, own: [], inclusive: totals };
  /** @type {FlameNode[]} */
  const grown = [{ site: all, values: totals, parent: null, children: [] }];
  for (const [parent, site, values] of nodes) {
    const node = { site: sites[site], values, parent: grown[parent], children: [] };
    node.parent.children.push(node);
    grown.push(node);
  }
  return grown[0];
}

/** @param {string} name */
function hueOf(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
  return 8 + (hash % 42);
}

export class Flame {
  /** @param {import("./data.js").Breakdown} breakdown */
  constructor(breakdown) {
    this.columns = breakdown.columns;
    this.root = growTree(breakdown);
    this.zoomed = this.root;
    this.column = 0;
    /** @type {Set<import("./data.js").Site> | null} */
    this.matches = null;
    /** @type {Map<FlameNode, HTMLElement>} */
    this.boxes = new Map();
    this.graph = element("div");
    this.status = remark();
    const frame = element("div", { class: "flame" }, this.graph);
    this.node = element("div", {}, frame, this.status);
    frame.addEventListener("pointerleave", () => this.summarise());
    frame.addEventListener("keydown", ({ key }) => key === "Escape" && this.zoom(this.root));
  }

  /**
   * @param {number} column
   * @param {Set<import("./data.js").Site> | null} matches of a search, if there is one
   */
  show(column, matches) {
    this.column = column;
    this.matches = matches;
    if (!this.zoomed.values[column]) this.zoomed = this.root;
    this.draw();
  }

  /** @param {FlameNode} node */
  zoom(node) {
    this.zoomed = node;
    this.draw();
    this.boxes.get(node)?.focus();
  }

  draw() {
    this.boxes.clear();
    const above = [];
    for (let node = this.zoomed.parent; node; node = node.parent) above.unshift(node);
    above.forEach((node, depth) => this.addBox(node, depth, 0, 1).classList.add("above"));
    const whole = this.zoomed.values[this.column] || 1;
    const pending = [{ node: this.zoomed, depth: above.length, left: 0, width: 1 }];
    for (const { node, depth, left, width } of pending) {
      this.addBox(node, depth, left, width);
      let childLeft = left;
      for (const child of this.sortedChildren(node)) {
        const share = child.values[this.column] / whole;
        if (share < NARROWEST_SHARE) break;
        pending.push({ node: child, depth: depth + 1, left: childLeft, width: share });
        childLeft += share;
      }
    }
    this.graph.style.height = `${(pending[pending.length - 1].depth + 1) * ROW_PIXELS}px`;
    this.boxes.get(this.zoomed)?.setAttribute("tabindex", "0");
    fill(this.graph, [...this.boxes.values()]);
    this.summarise();
  }

  /** @param {FlameNode} node */
  sortedChildren(node) {
    return node.children.sort((a, b) => b.values[this.column] - a.values[this.column]);
  }

  /**
   * @param {FlameNode} node
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   */
  addBox(node, depth, left, width) {
    const description = this.describe(node);
    const attributes = { tabindex: -1, title: description, "data-value": node.values[this.column] };
    const box = button(
      attributes,
      () => this.zoom(node),
      element("span", { class: "name" }, node.site.name),
      width > DETAILED_SHARE &&
        element(
          "small",
          {},
          [node.site.place, this.amount(node.values[this.column])].filter(Boolean).join(" · "),
        ),
    );
    box.style.cssText = `top: ${depth * ROW_PIXELS}px; left: ${left * 100}%; width: ${width * 100}%`;
    box.style.setProperty("--hue", String(hueOf(node.site.name)));
    if (this.matches) box.className = this.matches.has(node.site) ? "match" : "no-match";
    for (const type of ["pointerenter", "focus"]) {
      box.addEventListener(type, () => fill(this.status, [description]));
    }
    box.addEventListener("keydown", (event) => this.step(node, event));
    this.boxes.set(node, box);
    return box;
  }

  /**
   * @param {FlameNode} node
   * @param {KeyboardEvent} event
   */
  step(node, event) {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const siblings = node.parent?.children ?? [];
    const next = {
      ArrowUp: node.parent,
      ArrowDown: node.children.find((child) => this.boxes.has(child)),
      ArrowLeft: siblings[siblings.indexOf(node) - 1],
      ArrowRight: siblings[siblings.indexOf(node) + 1],
    }[event.key];
    if (next) this.boxes.get(next)?.focus();
  }

  /** @param {number} value */
  amount(value) {
    const { unit, total, name } = this.columns[this.column];
    const noun = unit === "count" ? ` ${name}` : "";
    return `${formatValue(value, unit)}${noun}, ${formatShare(value / (total || 1))}`;
  }

  /** @param {FlameNode} node */
  describe({ site: { name, place }, values }) {
    return `${name}${place && ` (${place})`}: ${this.amount(values[this.column])}`;
  }

  summarise() {
    if (!this.matches) {
      return fill(this.status, [
        "Click a box to zoom in, and one above it to zoom out. The arrow keys move between boxes.",
      ]);
    }
    let matched = 0;
    const pending = [this.root];
    for (const node of pending) {
      if (this.matches.has(node.site)) matched += node.values[this.column];
      else for (const child of node.children) pending.push(child);
    }
    fill(this.status, [`Matches: ${this.amount(matched)}`]);
  }
}
