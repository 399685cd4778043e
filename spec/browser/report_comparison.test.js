const assert = require("node:assert/strict");
const { test } = require("node:test");
const { assertApart, boxesOf, draw, overlap, report, windows } = require("./charts");
const { visit } = require("./harness");

// The highest threshold is never reached, so several of these lie on one another.
const grid = report(
  "grid",
  "compare gcbench --param depth=8 --repeat 3 --threshold 1k,10k,100k --collector " +
    "mark-sweep,mark-compact,copying,generational,incremental,refcount",
);
const NUMBERS = grid.map((_, at) => at + 1);
const SMALL = "article --param garbage=5k --repeat 3";
const strategies = report("strategies", `compare ${SMALL} --strategy stack,queue`);
const thresholds = report("thresholds", `compare ${SMALL} --threshold 1k,2k`);

const median = (result, name) => result.samples.map((run) => run[name]).sort((a, b) => a - b)[1];
const peak = (result) => result.stats.peak_objects;
const COSTS = {
  "trade-off": (result) => [peak(result), median(result, "pause_ns")],
  footprint: (result) => [peak(result), median(result, "pause_max_ns")],
  latency: (result) => [median(result, "elapsed_ns"), median(result, "pause_max_ns")],
};

const numbersIn = async (locator) =>
  (await boxesOf(locator)).map((box) => Number(box.text)).sort((a, b) => a - b);

async function column(page, title) {
  const at = (await page.locator("thead th").allTextContents()).indexOf(title);
  assert.ok(at >= 0, `no column ${title}`);
  return page.locator(`tbody tr > :nth-child(${at + 1})`).allTextContents();
}

for (const look of ["phone", "lecture", "print"]) {
  test(`each of 18 configurations has a badge that nothing covers: ${look}`, () =>
    visit(
      "grid.html",
      async (page) => {
        for (const chart of Object.keys(COSTS)) {
          const plot = page.locator(`.${chart} .plot`);
          assert.deepEqual(await numbersIn(plot.locator(".digits")), NUMBERS);
          const badges = await boxesOf(plot.locator(".badge circle"));
          assertApart(badges);
          const points = await boxesOf(plot.locator(".symbol"));
          assert.ok(!points.some((point) => badges.some((badge) => overlap(point, badge))));
        }
        assert.deepEqual(await numbersIn(page.locator(".bars .number")), NUMBERS);
        assert.deepEqual(await numbersIn(page.locator("tbody .number")), NUMBERS);
      },
      windows[look],
    ));
}

test("each configuration can be tapped, and points that coincide show together", () =>
  visit(
    "grid.html",
    async (page) => {
      const plot = page.locator(".footprint .plot");
      await plot.scrollIntoViewIfNeeded();
      const tap = async ({ x, y, width, height }) => {
        await page.touchscreen.tap(x + width / 2, y + height / 2);
        return page.locator("#tip").innerText();
      };
      for (const badge of await boxesOf(plot.locator(".digits"))) {
        const { collector, threshold } = grid[badge.text - 1].options;
        const name = `${badge.text}. ${collector}, threshold ${threshold.toLocaleString("en")}\n`;
        assert.ok((await tap(badge)).startsWith(name), name);
      }
      const points = await boxesOf(plot.locator(".symbol"));
      const text = await tap(points[2]);
      assert.ok(text.includes("3. mark-sweep") && text.includes("9. copying"), text);
    },
    windows.phone,
  ));

test("the charts and the table mark the trade-offs that nothing beats, and no others", () =>
  visit("grid.html", async (page) => {
    const marks = await column(page, "best in");
    for (const [chart, costs] of Object.entries(COSTS)) {
      const all = grid.map(costs);
      const beats = ([a, b], [c, d]) => a <= c && b <= d && a + b < c + d;
      // refcount works between its pauses, which these charts leave out.
      const rivals = NUMBERS.filter((n) => grid[n - 1].options.collector !== "refcount");
      const expected = rivals.filter((n) => !rivals.some((m) => beats(all[m - 1], all[n - 1])));
      assert.deepEqual(await numbersIn(page.locator(`.${chart} .filled .digits`)), expected);
      const [letter] = await page.locator(`.${chart} h3`).innerText();
      assert.deepEqual(
        NUMBERS.filter((n) => marks[n - 1].includes(letter)),
        expected,
      );
    }
  }));

test("names in a chart are whole", () =>
  visit("thresholds.html", async (page) => {
    const names = await boxesOf(page.locator(".footprint .label text:not(.digits)"));
    assert.deepEqual(names.map((name) => name.text).sort(), ["threshold 1,000", "threshold 2,000"]);
  }));

test("a symbol means one thing on a page", () => {
  const both = `compare ${SMALL} --collector mark-compact,mark-sweep --strategy stack,queue --seed 2`;
  const other = strategies.map((result) => ({ ...result, seed: 3 }));
  return visit(draw("both", [...report("both", both), ...grid, ...other]), async (page) => {
    const keys = await page
      .locator(".legend li:has(.symbol)")
      .evaluateAll((all) =>
        all.map((key) => [key.querySelector(".symbol").getAttribute("d"), key.textContent]),
      );
    assert.ok(await page.locator(".utilisation .legend .symbol").count());
    const meanings = new Map(keys);
    assert.equal(meanings.size, 6);
    assert.deepEqual(
      keys.filter(([shape, name]) => meanings.get(shape) !== name),
      [],
    );
  });
});

test("on a phone, a table says that it scrolls and keeps its names and reasons in view", async () => {
  const error = `out of memory: ${"a long reason that must wrap ".repeat(4)}`;
  const file = draw("failed", [...grid.slice(1), { ...grid[0], error }]);
  await visit(
    file,
    async (page) => {
      assert.ok(await page.locator(".scrolls").isVisible());
      const [frame] = await boxesOf(page.locator(".table"));
      const inView = (box) => box.left > frame.left - 1 && box.right < frame.right + 1;
      assert.ok((await boxesOf(page.locator("td.failed div"))).every(inView));
      await page.locator(".table").evaluate((table) => table.scrollTo(1e4, 0));
      const ends = await boxesOf(page.locator("tbody th, thead th:last-child"));
      assert.equal(ends.filter(inView).length, grid.length + 1);
    },
    windows.phone,
  );
  await visit("strategies.html", async (page) =>
    assert.ok(await page.locator(".scrolls").isHidden()),
  );
});

test("on paper, no dot or column reaches past the edge", () => {
  const [first, second] = structuredClone(strategies);
  second.samples[0].mark_ns = 1e9;
  const wider = { ...grid[0].options, strategy: "reversal" };
  return visit(
    draw("edge", [first, second, ...grid, { ...grid[0], options: wider }]),
    async (page) => {
      assert.ok(await page.locator(".beyond").count());
      const marks = await boxesOf(page.locator(".bars circle, .symbol, .badge, table"));
      const { width } = windows.print.viewport;
      assert.deepEqual(
        marks.filter((box) => box.left < 0 || box.right > width),
        [],
      );
    },
    windows.print,
  );
});

test("two runs keep their charts when they are merged", () => {
  const runs = ["1k", "2k"].flatMap((at) => report("run", `run article --threshold ${at}`));
  return visit(draw("runs", runs), async (page) => {
    for (const part of [".heap", ".pauses", ".alone", "tbody tr"]) {
      assert.equal(await page.locator(part).count(), 2, part);
    }
  });
});

test("two kinds of comparison keep their figures when they are merged", () =>
  visit(draw("kinds", [...strategies, ...thresholds]), async (page) => {
    for (const title of ["mark time", "all pauses", "collections"]) {
      assert.equal((await column(page, title)).filter((cell) => /\d/.test(cell)).length, 4);
    }
    assert.equal(await page.locator(".scratch, .trade-off").count(), 2);
  }));

test("rows of 0 ns get no winner", () => {
  report("idle", `compare ${SMALL} --threshold 1M,2M,1k`);
  return visit("idle.html", async (page) => {
    assert.equal(await page.locator("tr.best, .strong").count(), 0);
    assert.match(
      await page.locator("h1").innerText(),
      /none at all, with .*1,000,000 and .*2,000,000/,
    );
  });
});

test("a column has one unit", () => {
  report("units", `compare ${SMALL} --unit objects,bytes`);
  return visit("units.html", async (page) => {
    const peaks = await column(page, "peak heap");
    assert.equal(peaks.filter((cell) => cell.endsWith("B")).length, 2, String(peaks));
  });
});
