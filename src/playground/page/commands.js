// The command that each button stands for. The page does nothing that a terminal could not.
import { isFileName, roleOf } from "../roles.js";
import { splitWords } from "../words.js";

// A collector in Lua needs a heap of some size. The viewer draws each word, so this one is small.
const WATCHED_HEAP = "2kB";
const DEPTH_FOR_RECURSION = "1000"; // a deeper list would fail for the browser's small stack

// A multiple of a tiny heap is less than one block of some collectors. A scenario that has no
// parameters is taken for a tiny one.
function roomyHeap({ choices: { scenario }, files }) {
  const isTiny = files.has(scenario)
    ? !/\bparams\b/.test(files.get(scenario))
    : scenario === "tour";
  return isTiny ? "256kB" : "3x";
}

const flag = (name, value) => (value ? [`--${name}`, value] : []);

// The value of a flag, or undefined if the words lack it.
function valueIn(words, name) {
  const spellings = new RegExp(`^--${name.replace("-", "[-_]")}(=|$)`);
  const at = words.findIndex((word) => spellings.test(word));
  return at < 0 ? undefined : (words[at].match(/=(.*)/)?.[1] ?? words[at + 1] ?? "");
}

// Adds each of these flags that the words lack.
function withDefaults(words, defaults) {
  const lacking = Object.entries(defaults).filter(([name]) => valueIn(words, name) === undefined);
  return [...words, ...lacking.flatMap(([name, value]) => flag(name, value))];
}

function onScenario(command, { scenario, flags }, defaults) {
  return withDefaults(["gcsim", command, scenario, ...splitWords(flags)], defaults);
}

function oneRun(command, { choices, files }, heap) {
  const { scenario, collector, strategy } = choices;
  const needsHeap = isFileName(collector) && !/\bheap_size\b/.test(files.get(scenario));
  return onScenario(command, choices, { collector, strategy, "heap-size": needsHeap && heap });
}

const watch = (work) => oneRun("show", work, WATCHED_HEAP);

function run(work) {
  const isScript = roleOf(work.files.get(work.tab)) === "script";
  return isScript ? ["lua", work.tab] : oneRun("run", work, roomyHeap(work));
}

function check({ choices: { collector, strategy, rules, flags } }) {
  const isOwn = isFileName(collector) || isFileName(strategy);
  const given = splitWords(isOwn ? rules : flags);
  return withDefaults(["gcsim", "check", ...given], { collector, strategy });
}

// All the markers if one is chosen, or else all the collectors. The user's own run beside them.
function compare({ choices, files }) {
  const role = choices.strategy ? "strategy" : "collector";
  const isRival = (name) => name === choices[role] || roleOf(files.get(name)) === role;
  const all = ["all", ...[...files.keys()].filter(isRival)].join(",");
  const defaults =
    role === "strategy"
      ? { strategy: all, collector: choices.collector }
      : { collector: all, "heap-size": roomyHeap({ choices, files }) };
  return onScenario("compare", choices, defaults);
}

export const ACTIONS = { watch, check, compare, run };

// A browser's clock is coarse, so rank by a count that every row has.
function countToRank(words) {
  if (/\.lua\b/i.test(valueIn(words, "collector"))) return "collections";
  if (/\.lua\b/i.test(valueIn(words, "strategy"))) return "edges";
  if (/,|^all$/.test(valueIn(words, "strategy"))) return "worklist_peak";
  const varies = words.some((word) => /,|\ball$/.test(word));
  if (!varies) return "worklist_peak";
  return valueIn(words, "heap-size") ? "tracing_cost" : "marked";
}

// What the page adds to any command, so that its result holds here and can be drawn.
export function completed(words) {
  if (words[0] !== "gcsim" || words.length < 3 || words.includes("--help")) return words;
  if (words[1] === "show") return withDefaults(words, { html: "viewer.html" });
  const isRecursive = words[1] === "check" && valueIn(words, "strategy") === "recursive";
  if (isRecursive) return withDefaults(words, { depth: DEPTH_FOR_RECURSION });
  if (words[1] !== "compare") return words;
  return withDefaults(words, { rank: countToRank(words), html: "report.html" });
}

// The command that shows the program on which a check failed. The verdict ends with how to run it.
export function replayOf(verdict) {
  const words = splitWords(verdict.match(/^To [^:]*: +(gcsim (show|run) .*)/m)?.[1] ?? "");
  return words.length > 0 ? ["gcsim", "show", ...words.slice(2)] : undefined;
}
