// What a file of Lua is for, as far as its text shows. The page only suggests by this.
const SIGNS = [
  ["collector", /\bfunction[\s\w.]{0,80}\(\s*\w+\s*,\s*size\s*\)/],
  ["strategy", /\bfunction[\s\w.]{0,80}\(\s*heap\s*\)/],
  ["scenario", /\bfunction[\s\w.]{0,80}\(\s*vm\s*[,)]/],
];

// A role is also the name of the choice that takes such a file. A script returns nothing.
function roleOf(text) {
  if (!/^[ \t]?return\b|\breturn\s+function\b/m.test(text) && /\bprint\b|gcsim/.test(text)) {
    return "script";
  }
  return SIGNS.find(([, sign]) => sign.test(text))?.[0];
}

// A list of files is split at commas, and a flag starts with a dash.
const isFileName = (name) => /^(?![.-])([^\p{C},/\\]+\/(?!\.))*[^\p{C},/\\]+\.lua$/iu.test(name);

// The choices after `name` is picked. A VM has one collector, and one in Lua marks for itself.
function choosing(choices, name, text) {
  const role = roleOf(text);
  if (role === "scenario") return { ...choices, scenario: name };
  if (role === "collector") return { ...choices, collector: name, strategy: "" };
  if (role !== "strategy") return choices;
  const collector = isFileName(choices.collector) ? "" : choices.collector;
  return { ...choices, collector, strategy: name };
}

const NO_CHOICES = { scenario: "tour", collector: "", strategy: "", flags: "", rules: "" };

module.exports = { NO_CHOICES, choosing, isFileName, roleOf };
