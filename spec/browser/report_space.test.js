const assert = require("node:assert/strict");
const { test } = require("node:test");
const { assertApart, assertDrawn, boxesOf, draw, readOff, report, windows } = require("./charts");
const { visit } = require("./harness");

const [run] = report("run", "run article --param garbage=5k");

// Success is not monotone: "ragged" fails between two sizes that it fits.
const SIZES = [1.25, 1.5, 2, 3, 6];
const FAILS = { tight: [], ragged: [2], halved: [1.25, 1.5] };
const collectionsAt = (multiple) => Math.round(60 / multiple);
const sized = Object.entries(FAILS).flatMap(([collector, fails]) =>
  SIZES.map((multiple) => ({
    ...run,
    base_heap: 8000,
    heap_multiple: multiple,
    options: { ...run.options, collector, heap_size: multiple * 8000 },
    stats: { ...run.stats, collections: collectionsAt(multiple), moved_bytes: 100 },
    error: fails.includes(multiple) ? `out of memory at ${multiple}` : undefined,
  })),
);
draw("sizes", sized);

const space_map = {
  start_ns: 0,
  size: 3500,
  bin_bytes: 1000,
  live: [600, 0, 250, 500],
  garbage: [300, 0, 250, 0],
  padding: [100, 0, 0, 0],
  reserve: [0, 0, 0, 0],
  largest_hole: 1200,
};
draw("map", [{ ...run, space_map }]);

test("each collector has a curve against the size of the heap, with gaps where it failed", () =>
  visit("sizes.html", async (page) => {
    const multiples = (list) => list.map((result) => result.options.heap_size / 8000);
    const ran = multiples(sized.filter((result) => !result.error));
    const points = ".plot > svg > .tip";
    assertDrawn(await readOff(page, ".collections", points, "x"), ran);
    assertDrawn(await readOff(page, ".collections", points, "y"), ran.map(collectionsAt));
    assertDrawn(await readOff(page, ".collections", ".gap .tip", "x"), [2, 1.25, 1.5]);
    const symbols = await boxesOf(page.locator(".collections .plot :not(.gap) > .symbol"));
    const centres = symbols.map((box) => [box.x + box.width / 2, box.y].map(Math.round).join());
    assert.equal(new Set(centres).size, ran.length, "no symbol lies exactly on another");
    assert.equal(await page.locator(".marked").count(), 0, "only built-in collectors count marks");
    const pieces = await page
      .locator(".collections .plot .line")
      .evaluateAll((lines) => lines.map((line) => line.getAttribute("d").match(/M/g).length));
    assert.deepEqual(pieces, [1, 2, 1]);
    assert.deepEqual(await page.locator(".gaps li").allInnerTexts(), [
      "ragged failed in 2x: out of memory at 2",
      "halved failed in 1.25x, 1.5x. In the last: out of memory at 1.5",
    ]);
    await page.locator(".collections .gap .tip").first().hover({ force: true });
    assert.match(await page.locator("#tip").innerText(), /^ragged.*\nout of memory at 2$/);
  }));

test("the map of the address space has each part where it lies", () =>
  visit("map.html", async (page) => {
    assert.deepEqual(await page.locator(".space .legend li").allInnerTexts(), [
      "live, 1.35 kB",
      "garbage, 550 B",
      "padding, 100 B",
      "holes, 1.50 kB",
    ]);
    const partAt = (address, share) =>
      page
        .locator(".space .plot .layer")
        .evaluateAll(
          (layers, [x, y]) => layers.find((layer) => layer.isPointInFill({ x, y })).classList[1],
          [address / 3.5, 1000 - share * 10],
        );
    for (const [address, share, part] of [
      [500, 59, "live"],
      [500, 61, "garbage"],
      [500, 91, "padding"],
      [1010, 1, "holes"],
      [2990, 49, "garbage"],
      [2990, 51, "holes"],
      [3010, 99, "live"],
    ]) {
      assert.equal(await partAt(address, share), part, `${address} at ${share}%`);
    }
    await page.locator(".space .plot").press("End");
    assert.equal(await page.locator("#tip").innerText(), "addresses 3,000 to 3,499\nlive: 500 B");
  }));

test("a real run in a heap with a size has its map, and its heap in bytes", () => {
  const [real] = report(
    "real",
    "run binary-trees --param depth=6 --collector copying --heap-size 80k",
  );
  return visit("real.html", async (page) => {
    assert.equal(await page.locator(".space .legend").getByText("reserve, 40.0 kB").count(), 1);
    assert.equal(await page.locator(".space .tip").count(), real.space_map.live.length);
    assert.match(await page.locator(".heap .y-title").innerText(), /bytes/);
  });
});

for (const look of ["phone", "lecture"]) {
  test(`the map names each region, and no name covers another: ${look}`, () => {
    report("regions", "run fragments --collector scavenger --old-space copying --heap-size 8x");
    return visit(
      "regions.html",
      async (page) => {
        const names = page.locator(".space .region text");
        const expected = ["half 1", "half 2", "nursery 1", "nursery 2"];
        assert.deepEqual((await names.allTextContents()).slice(0, 4), expected);
        assertApart(await boxesOf(page.locator(".space .region text, .space .y-title")), 0);
      },
      windows[look],
    );
  });
}

for (const look of ["phone", "lecture", "print"]) {
  test(`the curves read well: ${look}`, () =>
    visit(
      "sizes.html",
      async (page) => {
        for (const chart of await page.locator(".chart").all()) {
          assertApart(await boxesOf(chart.locator(".grid .x, .y-title, .gap .symbol")), 2);
        }
      },
      windows[look],
    ));
}
