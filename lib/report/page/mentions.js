// From the names in a finding to the rows that they stand for.

import { link } from "./controls.js";
import { element, matcher } from "./dom.js";
import { shortenPaths } from "./format.js";

/** @param {import("./data.js").SourceSite} site */
export function placeOf({ file, line }) {
  return file && line ? `${file}:${line}` : (file ?? "");
}

/**
 * @param {import("./data.js").Run} run
 * @param {import("./data.js").Member[]} members
 */
function bucketsOf({ heap }, members) {
  const ids = heap?.groupings.at(-1)?.names ?? [];
  return members.map(({ id }) => ids.indexOf(id)).filter((bucket) => bucket >= 0);
}

/**
 * The buckets of each suspect that a search is for. Its own name always finds it. The other names
 * in its finding do if no row has them.
 * @param {import("./data.js").Run} run
 * @param {string} series
 * @param {string} query
 * @param {number} rowsFound without this
 * @returns {number[][]}
 */
export function bucketsMentioned(run, series, query, rowsFound) {
  const matches = matcher(query);
  const { suspects, findings } = run.findings;
  return [...suspects, ...findings].flatMap(({ name, members, holders, sites }, i) => {
    const ofHeap = (/** @type {import("./data.js").Member[]} */ some) =>
      series === "heap" ? bucketsOf(run, some) : [];
    const all = run.holdings[i]?.buckets[series] ?? ofHeap(members);
    if (name.toLowerCase() === query.trim().toLowerCase()) return [all];
    if (rowsFound) return [];
    const named = members.filter((member) => matches(member.name));
    if (ofHeap(named).length) return [ofHeap(named)];
    const others = [name, ...holders, ...sites.map((site) => `${site.name} ${placeOf(site)}`)];
    return named.length || others.some(matches) ? [all] : [];
  });
}

/**
 * A name, which leads to its rows if the page has a table of the series.
 * @param {import("./data.js").Run} run
 * @param {string | undefined} series
 * @param {string} name
 */
export function linkToRows(run, series, name) {
  const label = element("span", { title: name }, shortenPaths(name));
  if (series === "heap" && run.heap) {
    return link(() => ({ search: name, only: "", hide: "", at: "heap" }), label);
  }
  if (!run.breakdowns.some((each) => each.series === series)) return label;
  return link(
    () => ({ [`${series}.search`]: name, [`${series}.zoom`]: "", at: `series-${series}` }),
    label,
  );
}
