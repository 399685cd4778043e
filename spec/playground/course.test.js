// A teacher's own starter files. This builds a second page, and leaves the first as it is.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { folder, root, write } = require("../browser/harness");
const { inPlayground } = require("./support");

const file = path.join(folder, "our course.html");
const MARKER = "-- </script> {{data}} $&\nreturn function(heap)\nend\n";

function build(files) {
  const words = ["playground", `FILES=${path.join(folder, files)}`, `PLAYGROUND=${file}`];
  return spawnSync("make", words, { cwd: root, encoding: "utf8" });
}

for (const name of ["my course/week 2", "my course/week 10", "empty"]) {
  fs.mkdirSync(path.join(folder, name), { recursive: true });
}
write("my course/week 2/mine.lua", `\ufeff${MARKER.replaceAll("\n", "\r\n")}`);
write("my course/week 2/graph.lua", "return function(vm) vm:push_int(1) vm:collect() end");
write(
  "my course/week 2/README.md",
  "\ufeff# Marking\r\n\r\nMind <script>alert(1)</script>.\r\n\r\n" +
    "```console\r\n$ gcsim check mine.lua --space constant --seed=7\r\n```\r\n",
);
write("my course/week 10/other.lua", "return function(mem, size) end");
const built = build("my course");

inPlayground(
  "opens on the teacher's files, with their lesson and rules",
  async (playground) => {
    const { page } = playground;
    const titles = page.locator('#menu [label="Your course"] option');
    assert.deepEqual(await titles.allTextContents(), ["Marking", "week 10"]);
    assert.equal(await playground.code(), MARKER);
    assert.match(await page.textContent("#lesson"), /Mind <script>alert\(1\)<\/script>/);
    const { output } = await playground.press("check");
    assert.match(output, /--space constant --seed=7 --strategy mine.lua\nmine.lua: FAILED/);
    assert.match((await playground.press("watch")).output, /show graph.lua --strategy mine.lua/);
  },
  { file },
);

test("builds with a folder of Lua files, and with no other", () => {
  assert.equal(built.status, 0, built.stderr);
  const refused = build("empty");
  assert.notEqual(refused.status, 0);
  assert.match(refused.stderr, /there is no \.lua file in .*empty/);
});
