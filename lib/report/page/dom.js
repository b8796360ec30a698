// Building the document. Text from a profile only ever becomes a text node or
// the value of an attribute, so it cannot turn into markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, String(value));
  }
  fill(node, children);
  return node;
}

/**
 * Replaces the children of `parent`. If a control among them had the focus, its
 * successor with the same `data-key` gets it.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  const focused = parent.contains(document.activeElement)
    ? document.activeElement?.getAttribute("data-key")
    : null;
  const fragment = document.createDocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  parent.replaceChildren(fragment);
  if (focused) {
    const next = parent.querySelector(`[data-key="${CSS.escape(focused)}"]`);
    if (next instanceof HTMLElement) next.focus({ preventScroll: true });
  }
}

/**
 * @param {Record<string, string | number>} attributes
 * @param {() => void} onPress
 * @param {Child[]} children
 */
export function button(attributes, onPress, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", onPress);
  return node;
}

/**
 * Whether a text holds every word of `query`, in any case.
 * @param {string} query
 * @returns {(text: string) => boolean}
 */
export function matcher(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => {
    const lower = text.toLowerCase();
    return words.every((word) => lower.includes(word));
  };
}

/** @param {Child[]} controls */
export function toolbar(...controls) {
  return element("div", { class: "toolbar" }, ...controls);
}

/** @param {Child[]} children */
export function remark(...children) {
  return element("p", { class: "remark" }, ...children);
}

/**
 * Shows what the text has in backquotes as code.
 * @param {string} text
 */
export function withCode(text) {
  return text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));
}

/**
 * Pairs with an empty value are left out.
 * @param {[term: string, value: Child][]} pairs
 */
export function factList(pairs) {
  const items = pairs.flatMap(([term, value]) =>
    value ? [element("dt", {}, term), element("dd", {}, value)] : [],
  );
  return element("dl", {}, ...items);
}

/**
 * A part of the page, listed in its navigation under `title`.
 * @param {string} id
 * @param {string} title
 * @param {Child[]} children
 */
export function section(id, title, ...children) {
  return element("section", { id, "aria-label": title, tabindex: -1 }, ...children);
}

/**
 * A section's heading, with its controls on the same line.
 * @param {string} title
 * @param {Child[]} controls
 */
export function heading(title, ...controls) {
  return toolbar(element("h2", {}, title), ...controls);
}
