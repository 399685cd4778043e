const assert = require("node:assert/strict");
const { test } = require("node:test");
const { assertApart, assertDrawn, boxesOf, draw, readOff, report, windows } = require("./charts");
const { gcsim, looks, visit, write } = require("./harness");

write("none.lua", "return function(vm) vm:churn(5) end");
const [run] = report("run", "run article --param garbage=5k");
const grid = report("grid", "compare article --collector mark-sweep,copying --threshold 1k,2k,4k");
report("none", "run none.lua");
report("million", "run article --param live=1 --param garbage=1M --stress");
report("strategies", "compare shapes --param shape=list --param n=1k --max-depth 10");
gcsim("report", "strategies.json", "grid.json", "run.json", "none.json", "--html=merged.html");

test("the charts of a run hold its numbers", () =>
  visit("run.html", async (page) => {
    const { timeline, stats } = run;
    const sizes = timeline.flatMap((pause) => [pause.objects_max, pause.objects_min]);
    assertDrawn(await readOff(page, ".heap", ".tip", "y"), [...sizes, stats.objects]);
    const lengths = timeline.map((pause) => pause.mark_ns + pause.sweep_ns);
    assertDrawn(await readOff(page, ".pauses", ".tip", "y"), lengths);
    assertDrawn(
      await readOff(page, ".pauses", ".tip", "x"),
      timeline.map((pause) => pause.start_ns),
    );
    const shares = run.utilisation.map((point) => point.mmu * 100);
    assertDrawn(await readOff(page, ".utilisation", ".plot .symbol", "y"), shares);
  }));

test("the charts of a comparison hold its numbers", () =>
  visit("grid.html", async (page) => {
    const { values, pixel } = await readOff(page, ".trade-off", ".plot .symbol", "x");
    const peaks = grid.map((result) => result.stats.peak_objects);
    const ascending = (a, b) => a - b;
    assertDrawn({ values: values.sort(ascending), pixel }, peaks.sort(ascending));
    assert.equal(await page.locator("tbody tr").count(), grid.length);
  }));

test("values show on hover, and with the arrow keys", () =>
  visit("run.html", async (page) => {
    const tip = page.locator("#tip");
    await page.locator(".heap .tip").first().hover({ force: true });
    assert.match(await tip.innerText(), /before: 1,000 objects\nafter: 500 objects/);
    await page.mouse.move(0, 0);
    assert.ok(await tip.isHidden());
    await page.locator(".percentiles .plot").press("ArrowRight");
    assert.match(await tip.innerText(), /^Half of the pauses took at most/);
  }));

test("the middle of a pause's bar shows that pause", () => {
  // A tall bar between two short ones, whose tops are nearer to its middle than its own is.
  const timeline = [0.5, 1, 0.5].map((height, at) => {
    const start_ns = 1e6 + at * 2e4;
    const longest_ns = height * 1e4;
    const times = { start_ns, longest_start_ns: start_ns, stop_ns: start_ns + longest_ns };
    return { ...run.timeline[0], ...times, longest_ns, mark_ns: longest_ns, sweep_ns: 0 };
  });
  const stats = { ...run.stats, pause_max_ns: 1e4, elapsed_ns: 2e6 };
  return visit(draw("bars", [{ ...run, timeline, stats }]), async (page) => {
    await page.locator(".pauses").scrollIntoViewIfNeeded();
    const bars = await boxesOf(page.locator(".pauses .tip"));
    for (const [at, length] of ["5.00 µs", "10.0 µs", "5.00 µs"].entries()) {
      await page.mouse.move(bars[at].x + bars[at].width / 2, bars[at].y + bars[at].height / 2);
      const expected = `pause at 1.0${at * 2} ms\n${length}\n`;
      assert.ok((await page.locator("#tip").innerText()).startsWith(expected), expected);
    }
  });
});

test("the longest pause is one key away, and the page says when it came", () => {
  const [many] = report("many", "run article --param live=1 --param garbage=400 --stress");
  const worst = many.timeline[355];
  Object.assign(worst, { longest_ns: 5e9, mark_ns: 5e9, longest_start_ns: 123e3, start_ns: 123e3 });
  many.stats.pause_max_ns = 5e9;
  return visit(draw("many", [many]), async (page) => {
    const caption = await page.locator(".pauses figcaption").innerText();
    assert.match(caption, /took 5.00 s and began 123 µs into the run, as pause 356 of/);
    await page.locator(".pauses .plot").press("ArrowUp");
    assert.match(await page.locator("#tip").innerText(), /^pause at 123 µs\n5.00 s/);
  });
});

test("a run with no pauses has no line for its heap", () =>
  visit("none.html", async (page) => {
    assert.equal(await page.locator(".heap .plot :is(.area, .line:not(.threshold))").count(), 0);
    assertDrawn(await readOff(page, ".heap", ".plot .symbol", "y"), [0, 5]);
  }));

test("the ranking takes the focus, and its keys", () =>
  visit("grid.html", async (page) => {
    await page.keyboard.press("Tab");
    const names = await page.locator(".bars .name").allTextContents();
    for (const [key, row] of Object.entries({ ArrowDown: 0, End: 5, ArrowUp: 4, Home: 0 })) {
      await page.keyboard.press(key);
      const [name] = (await page.locator("#tip").innerText()).split("\n");
      assert.equal(name.replace(". ", ""), names[row]);
    }
  }));

test("values show on a tap", () =>
  visit(
    "grid.html",
    async (page) => {
      await page.locator(".bars li").first().tap();
      assert.match(await page.locator("#tip").innerText(), /vs best: 1.00×/);
    },
    looks.phone,
  ));

test("the charts need no script", () =>
  visit(
    "run.html",
    async (page) => assert.ok(await page.locator(".heap .plot .line").first().isVisible()),
    {
      ...looks.light,
      javaScriptEnabled: false,
    },
  ));

for (const [name, look] of Object.entries(windows)) {
  for (const file of ["merged.html", "million.html"]) {
    test(`${file} reads well: ${name}`, () =>
      visit(
        file,
        async (page) => {
          const paper = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
          assert.equal(paper === "rgb(255, 255, 255)", name !== "dark");
          for (const plot of await page.locator(".plot").all()) {
            assertApart(await boxesOf(plot.locator(".grid .x, .label text")), 2);
          }
        },
        look,
      ));
  }
}

test("users' text stays text", () => {
  const NAME = '</script><b>"\\ =1+1 &amp; <!--';
  const named = (result) => ({
    ...result,
    scenario: NAME,
    command: NAME,
    version: NAME,
    params: { [NAME]: NAME },
    machine: { ...result.machine, cpu: NAME },
    options: { ...result.options, collector: result.options.collector + NAME },
  });
  const failed = { ...named(run), options: { ...run.options, strategy: NAME }, error: NAME };
  write("<b>.json", JSON.stringify([...grid.map(named), failed, { ...named(run), seed: 2 }]));
  gcsim("report", "<b>.json", "--html=names.html");
  return visit("names.html", async (page) => {
    assert.equal(await page.locator("b").count(), 0);
    for (const place of ["title", "h2", ".overview a", ".bars li", ".legend", "td.failed", "pre"]) {
      assert.ok((await page.locator(place).first().textContent()).includes(NAME), place);
    }
    await page.locator(".bars li").first().hover();
    assert.ok((await page.locator("#tip").innerText()).includes(NAME));
  });
});
