const assert = require("node:assert/strict");
const { test } = require("node:test");
const { assertApart, assertDrawn, boxesOf, readOff, windows } = require("./charts");
const { gcsim, visit, write } = require("./harness");

const NAME = "<i>a long name, as a file has deep in the folders of a project&.lua";
const PROGRAM = `local settings, recent, log = {}, {}, {}
local function text(letter) return letter:rep(975) end
for i = 1, 400 do settings[i] = text "s" end
for i = 1, 6000 do
  recent[i % 100 + 1] = text "r"
  if i % 10 == 0 then log[#log + 1] = text "l" end
end`;

function profile(name, source) {
  write(name, source);
  return JSON.parse(gcsim("profile", "--frames=2", "--format=json", `--html=${name}.html`, name));
}

const found = profile("app.lua", PROGRAM);
profile(NAME, PROGRAM);
profile("brief.lua", "");
profile("stopped.lua", "collectgarbage 'stop' for _ = 1, 9000 do local t = {} end");

test("the page names the leak, and draws the live heap by line", () =>
  visit("app.lua.html", async (page) => {
    assert.match(
      await page.locator("h1").innerText(),
      /app.lua:2 < app.lua:6 keep growing, to 600 kB/,
    );
    const legend = await page.locator(".live-heap .legend li").allInnerTexts();
    assert.deepEqual(legend.slice(0, 3), [
      "app.lua:2 < app.lua:6 (keeps growing)",
      "app.lua:6 (keeps growing)",
      "app.lua:2 < app.lua:3",
    ]);
    const column = (field) => found.timeline.map((point) => point[field]);
    assertDrawn(await readOff(page, ".live-heap", "line.tip", "x"), column("bytes"));
    assertDrawn(await readOff(page, ".live-heap", "line.tip", "y"), column("live_bytes"));
    assertDrawn(
      await readOff(page, ".survival", ".tip", "y"),
      found.survival.map((point) => point.share * 100),
    );
    const cells = await page.locator("table").last().locator("tbody tr").first().innerText();
    assert.match(cells, /app.lua:2 < app.lua:5\s+string\s+6,000\s+6.00 MB\s+10\d kB\s+1\d\d kB/);
  }));

test("the keyboard reaches each chart and table", () =>
  visit("app.lua.html", async (page) => {
    await page.keyboard.press("Tab");
    await page.keyboard.press("End");
    assert.match(await page.locator("#tip").innerText(), /app.lua:2 < app.lua:6: 600 kB/);
    for (const part of [".survival .plot", ".table", ".table"]) {
      await page.keyboard.press("Tab");
      assert.equal(await page.locator(`${part}:focus-visible`).count(), 1, part);
    }
  }));

test("a run without a live heap has no chart, and says why", async () => {
  await visit("brief.lua.html", async (page) => {
    assert.equal(await page.locator(".chart").count(), 0);
    assert.match(await page.locator("main").innerText(), /too few collections/);
  });
  await visit("stopped.lua.html", async (page) => {
    assert.match(await page.locator("main").innerText(), /unknown.*stopped the collector/s);
  });
});

for (const look of ["phone", "lecture", "print", "dark"]) {
  test(`long and odd names read well: ${look}`, () =>
    visit(
      `${NAME}.html`,
      async (page) => {
        assert.equal(await page.locator("i").count(), 0);
        assert.equal(await page.locator(".setting").innerText(), NAME);
        for (const chart of await page.locator(".chart").all()) {
          assertApart(await boxesOf(chart.locator(".grid text, .y-title, .legend li")), 2);
        }
      },
      windows[look],
    ));
}
