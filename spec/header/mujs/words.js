// biome-ignore-all lint: MuJS runs ES5.
// An index of words that grows, filled through closures, regular expressions and JSON.
var index = {};
function adder(line) {
  return function (word) {
    (index[word] = index[word] || []).push({ line: line });
  };
}
for (var line = 0; line < 1800; line++) {
  var text = JSON.stringify({ first: "w" + ((line * 31) % 97), second: "w" + ((line * 17) % 389) });
  var record = JSON.parse(text.replace(/w/g, "a rather long word number "));
  [record.first, record.second].forEach(adder(line));
}
