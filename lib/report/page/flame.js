// A flame graph, root at the top. Its boxes are buttons, so that the keyboard
// and the browser's own search reach them.

import { choose, chosen } from "./address.js";
import { button, element, fill, remark } from "./dom.js";
import { formatShare, formatValue, shortenPaths } from "./format.js";

/**
 * @typedef {object} FlameView
 * @property {import("./tree.js").Figures} figures
 * @property {number} column
 * @property {Set<import("./tree.js").Site> | null} matches of a search, if there is one
 */

const NARROWEST_SHARE = 0.002;
const DETAILED_SHARE = 0.15;
const MOST_ROWS = 400;
const ROW_PIXELS = 22;

/** @param {string} name */
function hueOf(name) {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) % 9973;
  return 8 + (hash % 42);
}

export class Flame {
  /**
   * @param {import("./tree.js").Tree} tree
   * @param {string} key of the zoom, in the address
   * @param {FlameView} view which its owner changes before calling `draw`
   */
  constructor(tree, key, view) {
    this.tree = tree;
    this.key = key;
    this.view = view;
    /** @type {Map<number, HTMLElement>} */
    this.boxes = new Map();
    this.graph = element("div");
    this.status = remark();
    const frame = element("div", { class: "flame" }, this.graph);
    this.node = element("div", {}, frame, this.status);
    frame.addEventListener("pointerleave", () => this.summarise());
    frame.addEventListener("keydown", ({ key }) => key === "Escape" && this.zoom(0));
  }

  get values() {
    return this.view.figures.ofNodes[this.view.column];
  }

  /** @param {number} node */
  zoom(node) {
    choose({ [this.key]: node ? String(node) : "" });
    this.boxes.get(node)?.focus();
  }

  draw() {
    const { values, tree } = this;
    const zoomed = values[Number(chosen(this.key))] ? Number(chosen(this.key)) : 0;
    this.boxes.clear();
    const above = [];
    for (let node = zoomed; node && above.length < MOST_ROWS;) {
      above.unshift((node = tree.parents[node]));
    }
    above.forEach((node, depth) => this.addBox(node, depth, 0, 1).classList.add("above"));
    const pending = [{ node: zoomed, depth: above.length, left: 0, width: 1 }];
    for (const { node, depth, left, width } of pending) {
      this.addBox(node, depth, left, width);
      let childLeft = left;
      for (const child of depth - above.length < MOST_ROWS ? this.sortedChildren(node) : []) {
        const share = values[child] / (values[zoomed] || 1);
        if (share < NARROWEST_SHARE) break;
        pending.push({ node: child, depth: depth + 1, left: childLeft, width: share });
        childLeft += share;
      }
    }
    this.graph.style.height = `${(pending[pending.length - 1].depth + 1) * ROW_PIXELS}px`;
    this.boxes.get(zoomed)?.setAttribute("tabindex", "0");
    this.node.hidden = !values[0];
    fill(this.graph, [...this.boxes.values()]);
    this.summarise();
  }

  /** @param {number} node */
  sortedChildren(node) {
    const { values } = this;
    return this.tree.childrenOf(node).sort((a, b) => values[b] - values[a]);
  }

  /**
   * @param {number} node
   * @param {number} depth
   * @param {number} left
   * @param {number} width
   */
  addBox(node, depth, left, width) {
    const [site, value, { matches }] = [this.tree.siteOf(node), this.values[node], this.view];
    const description = this.describe(node);
    const details = [shortenPaths(site.place), this.amount(value)].filter(Boolean).join(" · ");
    const box = button(
      { tabindex: -1, title: description, class: site.role, "data-value": value, "data-key": node },
      () => this.zoom(node),
      element("span", { class: "name" }, site.name),
      width > DETAILED_SHARE && element("small", {}, details),
    );
    box.style.cssText = `top: ${depth * ROW_PIXELS}px; left: ${left * 100}%; width: ${width * 100}%`;
    box.style.setProperty("--hue", String(hueOf(site.name) + (site.role === "leaf" ? 175 : 0)));
    if (matches) box.classList.add(matches.has(site) ? "match" : "no-match");
    for (const type of ["pointerenter", "focus"]) {
      box.addEventListener(type, () => fill(this.status, [description]));
    }
    box.addEventListener("keydown", (event) => this.step(node, event));
    this.boxes.set(node, box);
    return box;
  }

  /**
   * @param {number} node
   * @param {KeyboardEvent} event
   */
  step(node, event) {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const parent = this.tree.parents[node];
    const siblings = node ? this.sortedChildren(parent) : [];
    const next = {
      ArrowUp: parent,
      ArrowDown: this.sortedChildren(node).find((child) => this.boxes.has(child)),
      ArrowLeft: siblings[siblings.indexOf(node) - 1],
      ArrowRight: siblings[siblings.indexOf(node) + 1],
    }[event.key];
    if (next !== undefined) this.boxes.get(next)?.focus();
  }

  /** @param {number} value */
  amount(value) {
    const { unit, name } = this.tree.breakdown.columns[this.view.column];
    const noun = unit === "count" ? ` ${name}` : "";
    return `${formatValue(value, unit)}${noun}, ${formatShare(value / (this.values[0] || 1))}`;
  }

  /** @param {number} node */
  describe(node) {
    const { name, place, role, index } = this.tree.siteOf(node);
    if (node && role === "gap") return "Links are left out here.";
    const here = `${name}${place && ` (${place})`}: ${this.amount(this.values[node])}`;
    const inAll = this.view.figures.inclusive[this.view.column][index];
    const isAll = !node || inAll === this.values[node];
    return isAll ? here : `${here} here; ${this.amount(inAll)} with its other boxes`;
  }

  summarise() {
    const { matches } = this.view;
    if (!matches) {
      return fill(this.status, [
        "Click a box to zoom in, and one above it to zoom out. The arrow keys move between boxes.",
      ]);
    }
    let matched = 0;
    const pending = this.tree.childrenOf(0);
    for (const node of pending) {
      if (matches.has(this.tree.siteOf(node))) matched += this.values[node];
      else for (const child of this.tree.childrenOf(node)) pending.push(child);
    }
    fill(this.status, [`Matches: ${this.amount(matched)}`]);
  }
}
