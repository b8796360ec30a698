// A sortable table that puts only its first rows into the document, so that
// 20,000 rows cost no more to show than 100.

import { changesOf, choose, chosen, follow } from "./address.js";
import { button, element, fill } from "./dom.js";
import { formatCount, formatExact, shortenPaths } from "./format.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {string} [hint]
 * @property {(row: Row) => import("./dom.js").Child} show
 * @property {(row: Row) => number} [number] sorts, largest first
 * @property {(row: Row) => string} [text] sorts, from A to Z
 */

const FEW_ROWS = 5;
const FIRST_ROWS = 15;
const MORE_ROWS = 200;

/**
 * @param {string} a
 * @param {string} b
 */
export function compareText(a, b) {
  const [first, second] = [a.toLowerCase(), b.toLowerCase()];
  return first < second ? -1 : first > second ? 1 : 0;
}

/** @template Row */
export class Table {
  /**
   * @param {string} key of its order, in the address
   * @param {string} noun what the rows are, in the plural
   */
  constructor(key, noun) {
    this.node = element("div", { class: "table" });
    this.noun = noun;
    this.key = key;
    this.usualOrder = "";
    this.limit = FIRST_ROWS;
    /** @type {Column<Row>[]} */
    this.columns = [];
    /** @type {Row[]} */
    this.rows = [];
    /** @type {{row: Row, details: Node} | null} */
    this.opened = null;
    const orderChanged = changesOf(key);
    follow(() => orderChanged() && this.columns.length && this.draw());
  }

  get reversed() {
    return chosen(this.key) === `-${this.sortKey}`;
  }

  get sortKey() {
    const wanted = chosen(this.key).replace(/^-/, "");
    return this.columns.some(({ key }) => key === wanted) ? wanted : this.usualOrder;
  }

  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows in the order that settles ties
   * @param {string} usualOrder a column's key
   */
  show(columns, rows, usualOrder) {
    this.usualOrder = usualOrder;
    this.columns = columns;
    this.rows = rows;
    this.limit = FIRST_ROWS;
    this.draw();
  }

  draw() {
    const shown = this.sortedRows().slice(0, this.limit);
    const headers = this.columns.map((column) => this.header(column));
    const table = element(
      "table",
      {},
      element("thead", {}, element("tr", {}, ...headers)),
      element("tbody", {}, ...shown.flatMap((row) => this.lines(row))),
    );
    fill(this.node, [table, this.footer(shown.length)]);
  }

  sortedRows() {
    const column = this.columns.find(({ key }) => key === this.sortKey);
    const { number, text } = column ?? {};
    const sign = this.reversed ? -1 : 1;
    const rows = [...this.rows];
    if (number) rows.sort((a, b) => sign * (number(b) - number(a)));
    if (text) rows.sort((a, b) => sign * compareText(text(a), text(b)));
    return rows;
  }

  /** @param {Column<Row>} column */
  header({ key, title, hint, number, text }) {
    const turns = key === this.sortKey && !this.reversed;
    const sort = () => choose({ [this.key]: turns ? `-${key}` : key });
    const cell = element(
      "th",
      { scope: "col", class: number ? "number" : "", title: hint ?? "" },
      number || text ? button({ "data-key": key }, sort, title) : title,
    );
    if (key === this.sortKey) {
      cell.ariaSort = !number === this.reversed ? "descending" : "ascending";
    }
    return cell;
  }

  /** @param {Row} row */
  lines(row) {
    const cells = this.columns.map(({ key, show, number }) => {
      const cell = element("td", { "data-column": key }, show(row));
      if (number) {
        cell.className = "number";
        cell.dataset.value = String(number(row));
        cell.title = formatExact(number(row));
      }
      return cell;
    });
    const details = this.opened?.row === row && this.opened.details;
    const wide = details && element("td", { colspan: cells.length }, details);
    return [
      element("tr", { class: "row" }, ...cells),
      wide && element("tr", { class: "details" }, wide),
    ];
  }

  /**
   * A row's name, which opens its details beneath it.
   * @param {Row} row
   * @param {string} name
   * @param {(string | false | undefined)[]} facts for a second line
   * @param {() => Node} details
   */
  nameButton(row, name, facts, details) {
    const isOpen = this.opened?.row === row;
    const toggle = () => {
      this.opened = isOpen ? null : { row, details: details() };
      this.draw();
    };
    const beneath = facts.filter((fact) => fact && fact !== name).join(" · ");
    return button(
      { class: "band", "data-key": this.rows.indexOf(row), "aria-expanded": String(isOpen) },
      toggle,
      element("span", { class: "name", title: name }, name),
      element("small", {}, shortenPaths(beneath).replaceAll("`", "")),
    );
  }

  /** @param {number} shown */
  footer(shown) {
    const all = this.rows.length;
    if (all && all <= FEW_ROWS) return null;
    const showMore = () => {
      this.limit += MORE_ROWS;
      this.draw();
    };
    return element(
      "p",
      { class: "remark", role: "status" },
      all
        ? `${formatCount(shown)} of ${formatCount(all)} ${this.noun} `
        : `No ${this.noun} to show.`,
      shown < all && button({ "data-key": "more" }, showMore, "Show more"),
    );
  }
}
