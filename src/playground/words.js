// Command lines, split and quoted as a shell does it.
function splitWords(line) {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const comment = words.findIndex((word) => word.startsWith("#"));
  return words
    .slice(0, comment < 0 ? undefined : comment)
    .map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

function joinWords(words) {
  const quote = (word) => `'${word.replaceAll("'", `'"'"'`)}'`;
  return words.map((word) => (/^$|[\s"'#]/.test(word) ? quote(word) : word)).join(" ");
}

module.exports = { splitWords, joinWords };
