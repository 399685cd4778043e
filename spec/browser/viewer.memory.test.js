// The rows of memory: blocks and holes under heap_size, and the words of a collector in Lua.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { gcsim, looks, root, visit, write } = require("./harness");
const { stepUntil } = require("./viewer.support");

test("a search for a hole fails, and a compaction cures it", async () => {
  write(
    "holes.lua",
    `return function(vm)
      for index = 1, 8 do
        local record = vm:push_record(0, 32)
        vm:set_root("r" .. index, index % 2 == 0 and record or nil)
        vm:pop()
      end
      vm:push_record(0, 96)
    end`,
  );
  const flags = "--heap-size 256 --allocator first-fit --collector mark-sweep,mark-compact";
  assert.throws(() => gcsim("show", "holes.lua", "--html", "holes.html", ...flags.split(" ")));
  await visit("holes.html", async (page) => {
    const blocks = (pane) =>
      page.locator(".pane").nth(pane).locator(".cell span").allTextContents();
    await stepUntil(page, "out of memory");
    assert.equal((await blocks(0)).join(), "32 B,2,32 B,4,32 B,6,32 B,8,96 B");
    const [hole, wanted] = await Promise.all(
      [".cell.hole", ".cell.wanted"].map((cell) => page.locator(cell).first().boundingBox()),
    );
    assert.ok(Math.abs(wanted.width - 3 * hole.width) < 1);
    await page.keyboard.press("End");
    assert.equal((await blocks(1)).join(), "2,4,6,8,9,32 B");
  });
});

test("a collector in Lua has its words and its lines, up to the fault", async () => {
  const file = `${"a-long-name-".repeat(6)}mine.lua`;
  write(
    file,
    `return function(mem)
      local gc, top = {}, 1
      function gc.alloc(n) top = top + n return top - n end
      function gc.collect()
        local first = mem[mem:roots()()]
        mem:move(first, 4000)
        mem[first] = 4000
      end
      return gc
    end`,
  );
  write("one.lua", "return function(vm) vm:push_pair(7, nil) vm:collect() end");
  const flags = ["--collector", file, "--heap-size", "64kB", "--html", "words.html"];
  assert.throws(() => gcsim("show", "one.lua", ...flags), { status: 1 });
  await visit("words.html", async (page) => {
    const titles = (selector) => page.$$eval(selector, (all) => all.map(({ title }) => title));
    await stepUntil(page, "^Reads");
    const [word] = await titles(".words .read");
    assert.match(word, /^mem\[-\d\] = 3, on the VM’s stack$/);
    await stepUntil(page, "^Moves");
    assert.deepEqual(await titles('.words .written[data-id="2"]'), [
      "mem[4000] = 0",
      "mem[4001] = 1",
      "mem[4002] = 0",
    ]);
    assert.match(await page.textContent("#listing .current"), /mem:move/);
    assert.match(await page.textContent("#callers"), /from one.lua:1/);
    await stepUntil(page, "Writes 4000 to mem.3., the old header of #2");
    await page.keyboard.press("End");
    assert.deepEqual(await titles(".words .wrong.subject"), [word]);
    assert.equal(await page.getAttribute(".object.wrong", "data-id"), "2");
  });
});

test("on a phone, rows of words keep apart and scroll to the word that a step is about", () => {
  const collector = path.join(root, "spec/mirror/collectors/cheney.lua");
  gcsim("show", "tour", "--collector", collector, "--heap-size", "1kB", "--html", "phone.html");
  const use = async (page) => {
    await stepUntil(page, "^Moves #6");
    const box = (selector) => page.locator(selector).last().boundingBox();
    const [frame, word, heap] = await Promise.all([".space", ".word.subject", ".words"].map(box));
    const roots = await page.locator(".words").first().boundingBox();
    assert.ok(roots.y + roots.height <= heap.y);
    assert.ok(word.y >= frame.y && word.y + word.height <= frame.y + frame.height);
    assert.ok(word.y >= heap.y && word.y + word.height <= heap.y + heap.height);
    assert.match(await page.textContent("#where"), /^cheney.lua:\d+ ← tour.lua:\d+$/);
  };
  return visit("phone.html", use, looks.phone);
});

test("Immix's blocks show their marked lines, a hole that is reused, and an evacuation", () => {
  gcsim("show", "regions", "--html", "immix.html");
  return visit("immix.html", async (page) => {
    const texts = (selector) => page.locator(selector).allTextContents();
    const linesOf = (selector) =>
      page.$$eval(selector, (all) => [...new Set(all.map(({ title }) => title.split("line ")[1]))]);
    await stepUntil(page, "^Reuses");
    assert.deepEqual(await linesOf(".cell.marked"), ["0", "3"]);
    assert.deepEqual(await linesOf(".cell.waste"), ["0", "3"]);
    assert.deepEqual(await linesOf(".cell.pointed-out"), ["1", "2"]);
    await stepUntil(page, "Evacuates #12");
    assert.deepEqual(await texts(".block small"), ["0 sparse", "1 sparse", "2"]);
    await page.keyboard.press("End");
    assert.deepEqual(await texts(".block small"), ["0 clean", "1 clean", "2"]);
    assert.deepEqual(await texts(".block.used .cell span"), ["1", "12", "", "64 B"]);
  });
});

test("a nursery is drawn with its ages, also where a heap has no end", () => {
  write(
    "aging.lua",
    'return function(vm) for _ = 1, 3 do vm:push_pair(nil, nil) vm:collect("minor") end end',
  );
  gcsim("show", "aging.lua", "--collector", "scavenger", "--html", "aging.html");
  return visit("aging.html", async (page) => {
    await stepUntil(page, "Allocates #3");
    const rows = await page.$$eval(".space dd", (all) =>
      all.map((row) => [
        row.previousSibling.textContent,
        ...[...row.querySelectorAll("[data-id]")].map(({ title }) => title),
      ]),
    );
    assert.deepEqual(rows, [
      ["blocks", "#1: 24 bytes at address 0, line 0"],
      ["nursery 1", "#2: 24 bytes at address 0", "#3: 24 bytes at address 24"],
      ["nursery 2"],
    ]);
    assert.deepEqual((await page.locator(".badge").allTextContents()).sort(), ["age 1", "old"]);
  });
});
