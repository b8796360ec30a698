// What the page calls each series that it knows, in the order of their sections.

import { formatTitle } from "./format.js";

/**
 * @typedef {object} Wording
 * @property {string} title
 * @property {string} noun what its rows are, in the plural
 * @property {string} about
 * @property {string} [leaves] what the graph's blue boxes are
 * @property {boolean} [listsLeaves] whether the table is of those, rather than of the paths
 * @property {boolean} [leadsWithInclusive]
 */

/** @type {Map<string, Wording>} */
const WORDINGS = new Map(
  Object.entries({
    holders: {
      title: "Holders",
      noun: "holders",
      about: "What keeps the heap alive, from the roots down",
      leaves: "the objects themselves",
      // The nearest holder is mostly a list cell; the one to mend is further up.
      leadsWithInclusive: true,
    },
    shared: {
      title: "Shared",
      noun: "holders",
      about: "What a holder reaches too, though it is counted under another, its owner",
    },
    origins: {
      title: "Origins",
      noun: "lines",
      about: "The lines that made what is alive, estimated from samples",
      leaves: "those lines, under their holders",
      listsLeaves: true,
    },
    writes: { title: "Writes", noun: "cells", about: "The lines that write to each mutable cell" },
    waste: {
      title: "Waste by holder",
      noun: "causes",
      about: "Memory that is kept and not used",
      leaves: "the causes, under their holders",
      listsLeaves: true,
    },
    threads: { title: "Threads", noun: "kinds of thread", about: "How many threads are alive" },
    heap: {
      title: "Heap by stack",
      noun: "frames",
      about: "The stacks that allocated what is live",
      leaves: "the objects themselves",
    },
    allocations: {
      title: "Allocations",
      noun: "functions",
      about: "Where memory is allocated, garbage included",
    },
    stacks: { title: "Stacks", noun: "functions", about: "Where the time goes" },
    "cost-centres": {
      title: "Cost centres",
      noun: "cost centres",
      about: "What each cost centre did",
    },
    ticky: { title: "Ticky counters", noun: "counters", about: "What each closure's code did" },
  }),
);

/**
 * @param {string} series
 * @returns {Wording}
 */
export function wordingOf(series) {
  const title = formatTitle(series);
  return WORDINGS.get(series) ?? { title, noun: "rows", about: title };
}

/** @param {import("./data.js").Breakdown[]} breakdowns */
export function inPageOrder(breakdowns) {
  const order = [...WORDINGS.keys(), ...breakdowns.map(({ series }) => series)];
  return [...breakdowns].sort((a, b) => order.indexOf(a.series) - order.indexOf(b.series));
}
