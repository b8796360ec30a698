// Why a row has no name of its own, and what to do about it.

const NAME_THEM = "`heapcensus report --exe PROGRAM` names them from the program's symbols";

/**
 * Empty for an ordinary name.
 * @param {import("./data.js").Run} run
 * @param {string} name
 */
export function explainName({ adviceOnLines }, name) {
  if (name === "(no name)") {
    return `These have only addresses, which differ between the builds: ${NAME_THEM}; give it once for each build.`;
  }
  if (name === "(overflow)") {
    return "These did not fit into the recorder's memory: raise `memory=` in HEAPCENSUS.";
  }
  if (name === "(unattributed)") {
    return "The collector counts these bytes as live, and the census did not reach them: look for them under Waste and Resident memory.";
  }
  if (/^0x[\da-f]+$/.test(name)) return `Addresses have no provenance: ${NAME_THEM}.`;
  const key = /^\(no (\w+)\)$/.exec(name)?.[1];
  if (!key) return "";
  const why = ["line", "module", "file"].includes(key)
    ? (adviceOnLines ?? "They come from code that has none, such as a library or the runtime.")
    : "";
  return `The profile has no ${key} for these. ${why} Group by site to tell them apart.`;
}

/**
 * Each explanation that the names need, once.
 * @param {import("./data.js").Run} run
 * @param {string[]} names
 */
export function explainNames(run, names) {
  const lines = names.map((name) => {
    const explanation = explainName(run, name);
    return explanation && name.startsWith("(") ? `${name}: ${explanation}` : explanation;
  });
  return [...new Set(lines)].filter(Boolean).join(" ");
}
