// What the command puts into the page. The C files beside this folder write it.

/**
 * @template Item
 * @typedef {object} ShortList a list that may have been cut down
 * @property {number} count of the whole list
 * @property {Item[]} items
 */

/**
 * @typedef {{time: number, text: string}} Marker
 * @typedef {{name: string, times: number[], values: number[]}} Gauge
 * @typedef {{name: string, unit: string, total: number}} ValueColumn
 *
 * @typedef {object} Run
 * @property {string} file
 * @property {string} format
 * @property {string} writer
 * @property {boolean} stopsEarly
 * @property {Record<string, string>} notes
 * @property {{name: string, frames: number, buckets: number}[]} series
 * @property {ShortList<string>} warnings
 * @property {ShortList<Marker>} markers
 * @property {ShortList<Marker>} messages
 * @property {Gauge[]} gauges
 * @property {Findings} findings
 * @property {Heap} [heap]
 * @property {Breakdown[]} breakdowns
 *
 * @typedef {object} Findings as `leaks --json` prints them
 * @property {"leak" | "no-leak" | "too-few-frames"} verdict
 * @property {string} summary
 * @property {string | null} [advice]
 * @property {Suspect[]} suspects
 *
 * @typedef {object} Suspect
 * @property {string} name
 * @property {string} summary
 * @property {string} shape
 * @property {number} bytes_per_second
 * @property {{id: string, name: string, bytes: number}[]} members the buckets that grow
 * @property {string[]} holders root first
 * @property {SuspectSite[]} sites
 *
 * @typedef {object} SuspectSite
 * @property {"allocates" | "holds"} role
 * @property {string} name
 * @property {string | null} [file]
 * @property {number | null} [line]
 * @property {string | null} [source]
 * @property {boolean} inferred from the source, not stated by the runtime
 *
 * @typedef {object} Heap
 * @property {number} frames
 * @property {number[]} lookups by bucket: found, missing or no map
 * @property {Record<number, Record<string, string>>} facts of the larger buckets, by index
 * @property {Grouping[]} groupings the first by site, the last by bucket
 * @property {Measure[]} measures
 *
 * @typedef {object} Grouping
 * @property {string} key
 * @property {string[]} names by group
 * @property {number} [unknown] the group of the buckets that lack the key
 * @property {number[]} rows each group's place in a measure
 * @property {number[]} groupOf by bucket
 *
 * @typedef {object} Measure bytes, or objects
 * @property {string} name
 * @property {string} unit
 * @property {number} framesPerColumn
 * @property {number} outlineStride how many columns one of an outline covers
 * @property {TimeColumn[]} columns
 * @property {string[]} shapes the word for each number
 * @property {string[]} rows packed figures and history; see history.js
 *
 * @typedef {object} TimeColumn one frame, or several in a row
 * @property {number} start
 * @property {number} end
 * @property {number} time of its fullest frame
 * @property {number} total of that frame
 * @property {number} flags
 *
 * @typedef {object} Breakdown
 * @property {string} series
 * @property {boolean} isLevel one frame, rather than a sum over the run
 * @property {number} time
 * @property {number} flags
 * @property {number} mainColumn
 * @property {ValueColumn[]} columns
 * @property {Site[]} sites
 * @property {[parent: number, site: number, values: number[]][]} nodes
 * @property {number} nodesLeftOut
 *
 * @typedef {object} Site
 * @property {string} name
 * @property {string} place
 * @property {Record<string, string>} facts
 * @property {number[]} own
 * @property {number[]} inclusive
 *
 * @typedef {object} Difference
 * @property {string} series
 * @property {boolean} isLevel
 * @property {{time: number, columns: ValueColumn[]}[]} sides the main column first
 * @property {{key: string, changes: Change[]}[]} groupings
 *
 * @typedef {[name: string, before: number[], after: number[]]} Change
 */

/** @param {string} id */
function readBlock(id) {
  const text = document.getElementById(id)?.textContent;
  return text ? JSON.parse(text) : null;
}

/**
 * @param {"first-run" | "second-run"} id
 * @returns {Run}
 */
export function readRun(id) {
  /** @type {Run} */
  const run = readBlock(id);
  const eachBucketAlone = run.heap?.lookups.map((_, bucket) => bucket) ?? [];
  for (const grouping of run.heap?.groupings ?? []) {
    grouping.rows ??= eachBucketAlone;
    grouping.groupOf ??= eachBucketAlone;
  }
  return run;
}

/** @returns {Difference | null} */
export function readDifference() {
  return readBlock("difference-data");
}
