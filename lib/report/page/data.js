// What the command puts into the page. The C files beside this folder write it.

/**
 * @template Item
 * @typedef {object} ShortList a list that may have been cut down
 * @property {number} count of the whole list
 * @property {Item[]} items
 */

/**
 * @typedef {{time: number, text: string}} Marker
 * @typedef {{times: number[], values: number[]}} Curve
 * @typedef {Curve & {name: string}} Gauge
 * @typedef {{name: string, unit: string, total: number}} ValueColumn
 *
 * @typedef {object} Run
 * @property {string} file
 * @property {string} format
 * @property {string} writer
 * @property {string | null} adviceOnLines
 * @property {number} severity orders the processes of a run
 * @property {boolean} stopsEarly
 * @property {Record<string, string>} notes
 * @property {{name: string, frames: number, buckets: number}[]} series
 * @property {ShortList<string>} warnings
 * @property {ShortList<Marker>} markers
 * @property {ShortList<Marker>} messages
 * @property {Gauge[]} gauges
 * @property {{times: number[], parts: {key: string, name: string, values: number[]}[]}} [resident]
 * @property {Findings} findings
 * @property {Holding[]} holdings by suspect
 * @property {Heap} [heap]
 * @property {Breakdown[]} breakdowns
 *
 * @typedef {object} Findings as `leaks --json` prints them
 * @property {"leak" | "no-leak" | "too-few-frames"} verdict
 * @property {boolean} certain
 * @property {string} summary
 * @property {string | null} advice
 * @property {ResidentFigures | null} resident
 * @property {Suspect[]} suspects
 * @property {Finding[]} findings
 * @property {Grower[]} growers
 *
 * @typedef {object} ResidentFigures
 * @property {Record<string, number>} peak its time, resident_bytes and each part
 * @property {Record<string, number>} last
 * @property {number} [limit_bytes]
 *
 * @typedef {{id: string, name: string, bytes: number}} Member
 * @typedef {{name: string, first_bytes: number, last_bytes: number, shape: string}} Grower
 *
 * @typedef {object} Subject
 * @property {string} name
 * @property {string} summary
 * @property {number} bytes
 * @property {Member[]} members the largest kinds of object
 * @property {string[]} holders root first
 * @property {SourceSite[]} sites
 *
 * @typedef {object} Growth
 * @property {"heap" | "native"} memory
 * @property {string} shape
 * @property {number} bytes_per_second
 * @property {number} alone_bytes
 * @property {number} shared_bytes
 * @property {{name: string, bytes: number}[]} other_holders
 *
 * @typedef {Subject & Growth} Suspect
 * @typedef {Subject & {kind: string, time: number}} Finding
 *
 * @typedef {object} SourceSite
 * @property {string} role
 * @property {string} name
 * @property {string | null} file
 * @property {number | null} line
 * @property {string | null} source
 * @property {boolean} inferred
 *
 * @typedef {object} Holding all that a suspect holds
 * @property {Curve} judged the history on which the verdict rests
 * @property {string} [series] in which it was found
 * @property {Record<string, number[]>} buckets by series. For a holder, those of the heap are the
 *   kinds of object that it has some of.
 * @property {Curve & {layers: {name: string, values: number[]}[], kindsLeftOut: number}} [kinds]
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
 * @property {number} scale by which to divide its values
 * @property {number} mainColumn
 * @property {{name: string, unit: string, kind: string, shown: boolean}[]} columns
 * @property {boolean} hasPaths
 * @property {Omit<import("./tree.js").Site, "index" | "role">[][]} sites by role
 * @property {number} nodeCount
 * @property {string} nodes packed; see tree.js
 * @property {number} bucketCount
 * @property {string} buckets packed
 * @property {number} framesPerStretch
 * @property {Stretch[]} stretches
 *
 * @typedef {TimeColumn & {rows: string}} Stretch with its packed rows: the sums of deltas, and the
 *   other values of its fullest frame, or of its last if it is not of levels
 *
 * @typedef {object} Difference
 * @property {string} series
 * @property {boolean} isLevel
 * @property {number} scale
 * @property {string[]} warnings
 * @property {{time: number, columns: ValueColumn[]}[]} sides the main column first
 * @property {{key: string, changes: Change[]}[]} groupings
 *
 * @typedef {[name: string, before: number[], after: number[]]} Change
 */

/** @param {"run" | "difference"} kind */
function readBlocks(kind) {
  const blocks = document.querySelectorAll(`script.${kind}`);
  return [...blocks].map(({ textContent }) => JSON.parse(textContent ?? ""));
}

export function readRuns() {
  /** @type {Run[]} */
  const runs = readBlocks("run");
  for (const { heap } of runs) {
    const eachBucketAlone = heap?.lookups.map((_, bucket) => bucket) ?? [];
    for (const grouping of heap?.groupings ?? []) {
      grouping.rows ??= eachBucketAlone;
      grouping.groupOf ??= eachBucketAlone;
    }
  }
  return runs;
}

/** @returns {Difference | undefined} */
export function readDifference() {
  return readBlocks("difference")[0];
}
