// Controls that show and set a choice in the address.

import { addressWith, choose, chosen, follow, scrollToChosenSection } from "./address.js";
import { button, element } from "./dom.js";

/**
 * One of a few values.
 * @template {string} Value
 */
export class Choice {
  /**
   * @param {string} key
   * @param {[value: Value, text: string][]} options
   * @param {{initial?: Value, clears?: string[]}} details `clears` are the choices that
   *   lose their meaning when this one changes
   */
  constructor(key, options, { initial = options[0][0], clears = [] } = {}) {
    this.key = key;
    this.options = options;
    this.initial = initial;
    this.clears = clears;
  }

  /** @returns {Value} */
  get value() {
    return this.options.find(([value]) => value === chosen(this.key))?.[0] ?? this.initial;
  }

  get index() {
    return this.options.findIndex(([value]) => value === this.value);
  }

  /** @param {string} value */
  set(value) {
    if (value === this.value) return;
    const cleared = Object.fromEntries(this.clears.map((key) => [key, ""]));
    choose({ ...cleared, [this.key]: value === this.initial ? "" : value });
  }

  /** @param {string} label */
  menu(label) {
    const node = element("select", { name: this.key });
    node.append(...this.options.map(([value, text]) => new Option(text, value)));
    node.addEventListener("change", () => this.set(node.value));
    follow(() => (node.value = this.value));
    return element("label", {}, element("span", {}, label), node);
  }

  /**
   * A row of buttons, of which one is pressed. Nothing if there is no choice to make.
   * @param {string} label
   */
  switcher(label) {
    const buttons = this.options.map(([value, text]) => {
      const node = button({ value }, () => this.set(value), text);
      follow(() => (node.ariaPressed = String(value === this.value)));
      return node;
    });
    const attributes = { class: "switcher", role: "group", "aria-label": label };
    return buttons.length > 1 && element("div", attributes, ...buttons);
  }
}

/**
 * @param {string} key
 * @param {string} placeholder
 */
export function searchBox(key, placeholder) {
  const attributes = { type: "search", placeholder, "aria-label": placeholder };
  const node = element("input", { ...attributes, spellcheck: "false" });
  node.addEventListener("input", () => choose({ [key]: node.value }, key));
  follow(() => node.value === chosen(key) || (node.value = chosen(key)));
  return node;
}

/**
 * @param {string} key
 * @param {boolean} initial
 */
export function isTicked(key, initial) {
  return chosen(key) ? chosen(key) === "on" : initial;
}

/**
 * @param {string} key
 * @param {boolean} initial
 * @param {string} text
 */
export function checkbox(key, initial, text) {
  const node = element("input", { type: "checkbox", name: key });
  const other = initial ? "off" : "on";
  node.addEventListener("change", () => choose({ [key]: node.checked === initial ? "" : other }));
  follow(() => (node.checked = isTicked(key, initial)));
  return element("label", {}, node, text);
}

/**
 * Leads to the view with these choices, and to the section that `at` names.
 * @param {() => import("./address.js").Choices} choices
 * @param {import("./dom.js").Child[]} children
 */
export function link(choices, ...children) {
  const node = element("a", {}, ...children);
  const aim = () => (node.href = addressWith(choices()));
  aim();
  node.addEventListener("pointerenter", aim);
  node.addEventListener("focus", aim);
  node.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose(choices());
    scrollToChosenSection();
  });
  return node;
}

/**
 * Shows a choice, and takes it back when it is pressed.
 * @param {string} text
 * @param {string[]} keys
 */
export function chip(text, ...keys) {
  const undo = () => choose(Object.fromEntries(keys.map((key) => [key, ""])));
  return button({ class: "chip", title: text }, undo, text);
}
