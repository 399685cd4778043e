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
profile(
  "calls.lua",
  `local function leaf(count) for _ = 1, count do local t = {} end end
local function small() leaf(1000) end
local function large() leaf(3000) end
small() large()`,
);

test("the page names the leak, and draws the live heap by line", () =>
  visit("app.lua.html", async (page) => {
    assert.match(
      await page.locator("h1").innerText(),
      /app.lua:2 < app.lua:6 keep growing, to 600 kB, held by local log/,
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
    const cells = await page.locator("table").nth(1).locator("tbody tr").first().innerText();
    assert.match(cells, /app.lua:2 < app.lua:5\s+string\s+6,00\d\s+6.00 MB\s+10\d kB\s+1\d\d kB/);
  }));

test("the keyboard reaches each chart and table", () =>
  visit("app.lua.html", async (page) => {
    await page.keyboard.press("Tab");
    assert.equal(await page.locator(".table:focus-visible").count(), 1);
    await page.keyboard.press("Tab");
    await page.keyboard.press("End");
    assert.match(await page.locator("#tip").innerText(), /app.lua:2 < app.lua:6: 600 kB/);
    for (const part of [".survival .plot", ".flame ol", ".flame ol", ".table", ".table"]) {
      await page.keyboard.press("Tab");
      assert.equal(await page.locator(`${part}:focus-visible`).count(), 1, part);
    }
  }));

test("a run without a live heap has no chart, and does not deny a leak", () =>
  visit("brief.lua.html", async (page) => {
    assert.equal(await page.locator(".chart").count(), 0);
    assert.match(await page.locator("main").innerText(), /unknown.*too little to judge/s);
  }));

test("the flame graph draws each call to scale, and widens the one that is chosen", () =>
  visit("calls.lua.html", async (page) => {
    const graph = page.locator(".flame ol").first();
    const share = async (name) =>
      (await graph.getByText(name).first().boundingBox()).width / (await graph.boundingBox()).width;
    const assertShare = async (name, expected) =>
      assert.ok(Math.abs((await share(name)) - expected) < 0.02, `${name}: ${await share(name)}`);
    assert.ok(await page.$eval(".pointed", (line) => line.scrollHeight <= line.clientHeight));
    await assertShare("large (calls.lua:3)", 0.75);
    await assertShare("small (calls.lua:2)", 0.25);
    await graph.getByText("small").click();
    await assertShare("small", 1);
    for (const key of ["ArrowLeft", "ArrowDown", "Escape"]) await page.keyboard.press(key);
    assert.match(await page.locator(".pointed").first().innerText(), /^leaf .*: 168 kB, 7\d%/);
    await assertShare("small", 0.25);
    const first = await page.locator("table").last().locator("tbody tr").first().innerText();
    assert.match(first, /leaf \(calls.lua:1\)\s+224 kB\s+224 kB/);
    const script = page.locator("table").last().getByText("calls.lua", { exact: true });
    assert.equal(await script.count(), 1);
  }));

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
