// Numbers as people read them, spelled as the command spells them.

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const DURATION_UNITS = ["ns", "µs", "ms", "s"];
const FRAME_FLAG_WORDS = ["estimated", "incomplete", "overflowed", "overcounted"];

/**
 * Three significant digits, in the largest unit that the value reaches.
 * @param {number} value
 * @param {number} base
 * @param {string[]} units
 */
function formatScaled(value, base, units) {
  let [size, power] = [Math.abs(value), 0];
  for (; size >= base && power + 1 < units.length; power++) size /= base;
  const digits = size.toFixed(!power || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
  return `${value < 0 && Number(digits) ? "−" : ""}${digits} ${units[power]}`;
}

/** @param {number} count */
export function formatCount(count) {
  const digits = Math.abs(count)
    .toFixed(0)
    .replace(/\B(?=(\d{3})+$)/g, ",");
  return count <= -0.5 ? `−${digits}` : digits;
}

/**
 * @param {number} count
 * @param {string} noun in the singular
 */
export function formatCounted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value */
export function formatExact(value) {
  return Number.isInteger(value)
    ? formatCount(value)
    : String(+value.toPrecision(4)).replace("-", "−");
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function formatValue(value, unit) {
  if (unit === "bytes") return formatScaled(value, 1024, BYTE_UNITS);
  if (unit === "nanoseconds") return formatScaled(value, 1000, DURATION_UNITS);
  return Math.abs(value) < 1000 ? formatExact(value) : formatCount(value);
}

/**
 * @param {number} change
 * @param {string} unit
 */
export function formatChange(change, unit) {
  return (
    (change >= (unit === "count" ? Number.MIN_VALUE : 0.5) ? "+" : "") + formatValue(change, unit)
  );
}

/** @param {number} share of 1 */
export function formatShare(share) {
  return share > 0 && share < 0.0005 ? "<0.1%" : `${(share * 100).toFixed(1)}%`;
}

/** @param {number} seconds */
export function formatSeconds(seconds) {
  return `${seconds.toFixed(3)} s`;
}

/**
 * A label on an axis, without needless zeros.
 * @param {number} value
 * @param {string} unit also "seconds" or "share"
 */
export function formatTick(value, unit) {
  if (unit === "seconds") return `${+value.toFixed(9)} s`;
  if (unit === "share") return `${Math.round(value * 100)}%`;
  return formatValue(value, unit).replace(/\.0+ /, " ");
}

/** @param {number} flags of a frame */
export function formatFlags(flags) {
  return FRAME_FLAG_WORDS.filter((_, bit) => flags & (1 << bit)).join(", ");
}

/**
 * Reads "1.5", "200ms" or "2 m", as the command does. Undefined if it is no time.
 * @param {string} text
 */
export function parseSeconds(text) {
  /** @type {Record<string, number>} */
  const perSecond = { ns: 1e9, us: 1e6, ms: 1e3, s: 1, m: 1 / 60, h: 1 / 3600 };
  const match = /^((?:\d+\.?\d*|\.\d+)(?:e-?\d\d?)?) ?(ns|us|ms|s|m|h)?$/.exec(text);
  return match ? Number(match[1]) / perSecond[match[2] ?? "s"] : undefined;
}

/**
 * Leaves each long source path in a text only its last folder and its file.
 * @param {string} text such as "handle (/home/ada/shop/server/src/Handlers.hs:11)"
 */
export function shortenPaths(text) {
  return text.replace(/[^\s(]{32,}:\d+/g, (place) => {
    const parts = place.split("/");
    return parts.length > 3 ? ["…", ...parts.slice(-2)].join("/") : place;
  });
}

/** @param {string} name such as "allocated_bytes" */
export function formatTitle(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_-]/g, " ");
}

/**
 * Reads "4096", "1,000", "512K" or "1.5 GiB". Null if it is none of those.
 * @param {string} text
 */
export function parseSize(text) {
  const match = /^([\d.]+)\s*([kmgt]?)i?b?$/i.exec(text.replaceAll(",", "").trim());
  if (!match) return null;
  const power = match[2] ? "kmgt".indexOf(match[2].toLowerCase()) + 1 : 0;
  return Number(match[1]) * 1024 ** power || null;
}
