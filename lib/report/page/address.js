// Every choice that the reader makes is kept in the address, after the "#". So a
// view can be reloaded or sent, and Back leads to the one before.

/** @typedef {Record<string, string>} Choices an empty value takes the choice back */

let current = new URLSearchParams(location.hash.slice(1));
/** @type {(() => void)[]} */
const followers = [];
/** The choice that is being typed, whose steps share one entry of the history. */
let beingTyped = "";

/** @param {string} key */
export function chosen(key) {
  return current.get(key) ?? "";
}

/** @param {Choices} choices */
export function addressWith(choices) {
  const next = new URLSearchParams(current);
  for (const [key, value] of Object.entries(choices)) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  return `#${next}`;
}

/** @param {string} address */
function announce(address) {
  current = new URLSearchParams(address.slice(1));
  for (const follower of [...followers]) follower();
}

/**
 * Also notes the section in which it was made, for whoever opens the address.
 * @param {Choices} choices
 * @param {string} typed the key of a choice that is being typed
 */
export function choose(choices, typed = "") {
  if (addressWith(choices) === addressWith({})) return;
  const at = document.activeElement?.closest("section")?.id ?? chosen("at");
  const address = addressWith({ at, ...choices });
  history[typed && typed === beingTyped ? "replaceState" : "pushState"](null, "", address);
  beingTyped = typed;
  announce(address);
}

export function scrollToChosenSection() {
  const section = document.getElementById(chosen("at"));
  section?.scrollIntoView();
  section?.focus({ preventScroll: true });
}

/**
 * Calls `follower` now, and after each change of the address.
 * @param {() => void} follower
 */
export function follow(follower) {
  followers.push(follower);
  follower();
}

/**
 * Makes a test of whether one of these choices has changed since the last test.
 * @param {string[]} keys
 */
export function changesOf(...keys) {
  let before = "";
  return () => {
    const now = JSON.stringify(keys.map(chosen));
    const differs = now !== before;
    before = now;
    return differs;
  };
}

/**
 * Takes back every choice but those named.
 * @param {string[]} kept
 * @returns {Choices}
 */
export function without(kept) {
  const others = [...current.keys()].filter((key) => !kept.includes(key));
  return Object.fromEntries(others.map((key) => [key, ""]));
}

/**
 * Whether one of the things that are listed under `key` is switched from how it starts.
 * @param {string} key
 * @param {string} item
 */
export function isFlipped(key, item) {
  return chosen(key).split(".").includes(item);
}

/**
 * @param {string} key
 * @param {string} item
 */
export function flip(key, item) {
  const items = new Set(chosen(key).split(".").filter(Boolean));
  if (!items.delete(item)) items.add(item);
  choose({ [key]: [...items].join(".") });
}

addEventListener("popstate", () => {
  beingTyped = "";
  announce(location.hash);
});
