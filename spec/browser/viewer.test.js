const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { folder, gcsim, looks, visit, write } = require("./harness");
const { position } = require("./viewer.support");

const HOSTILE = ["</script><b>", '"\\', "=1+1", "$& @ [a|b]"];

// The ids of the objects that each pane draws, or of those with a class.
const drawn = (page, selector = ":not(.freed)") =>
  page.$$eval(
    ".pane",
    (panes, wanted) =>
      panes.map((pane) =>
        [...pane.querySelectorAll(`.object${wanted}`)]
          .map((o) => Number(o.dataset.id))
          .sort((a, b) => a - b),
      ),
    selector,
  );

// It prints the ids of its survivors, and so `gcsim run` says what the last frame must hold.
write(
  "tangle.lua",
  `return function(vm)
    local all = {}
    for i = 1, 16 do all[i] = vm:push_pair(i % 3 == 0 and i or nil, nil) end
    for i = 1, 16 do vm:set(all[i], "right", all[math.random(16)]) end
    vm:set_root("main", all[5])
    vm:pop(14)
    repeat until select(2, vm:step())
    vm:collect()
    local ids = {}
    for object in vm:objects() do ids[#ids + 1] = vm:id(object) end
    print("[" .. table.concat(ids, ",") .. "]")
  end`,
);
write(
  "mine.lua",
  `return function(heap)
    local function visit(o) if heap:mark(o) then for c in heap:children(o) do visit(c) end end end
    for root in heap:roots() do visit(root) end
  end`,
);

for (const flags of [
  "--strategy recursive,stack,queue,reversal",
  "--strategy bounded,prefetch,adaptive,mine.lua --worklist 1",
  "--collector mark-compact,copying,generational,refcount --nursery 10",
  "--collector incremental --barrier dijkstra,steele,yuasa --step 5 --threshold 12",
]) {
  test(`every frame draws, and the last has the VM's survivors: ${flags}`, async () => {
    const survivors = JSON.parse(gcsim("run", "tangle.lua").split("\n")[0]);
    assert.ok(survivors.length > 3 && survivors.length < 21);
    gcsim("show", "tangle.lua", "--html", "tangle.html", ...flags.split(" "));
    await visit("tangle.html", async (page) => {
      await page.evaluate(() => {
        const { max } = document.getElementById("slider");
        for (let step = 0; step < max; step++) document.getElementById("forward").click();
      });
      for (const ids of await drawn(page)) assert.deepEqual(ids, survivors);
      await page.keyboard.press("Home");
      for (const ids of await drawn(page)) assert.deepEqual(ids, []);
    });
  });
}

test("the keys, the buttons and the slider move all panes, and back undoes forward", async () => {
  gcsim("show", "tour", "--strategy", "stack,reversal", "--html", "tour.html");
  await visit("tour.html", async (page) => {
    const parts = () =>
      page.$$eval(".picture svg > g > *, .lists, .sentence", (all) =>
        all.map((e) => e.outerHTML).sort(),
      );
    await page.keyboard.press("PageDown");
    const start = await position(page);
    assert.match(await page.textContent("#code"), /vm:collect/);
    const before = await parts();
    for (let step = 0; step < 6; step++) await page.keyboard.press("ArrowRight");
    assert.deepEqual(await drawn(page, ".black"), [[11], [9]]);
    assert.equal(await page.locator(".edge.reversed").count(), 1);
    for (let step = 0; step < 5; step++) await page.keyboard.press("ArrowLeft");
    await page.click("#back");
    assert.equal(await position(page), start);
    assert.deepEqual(await parts(), before);

    await page.locator("#slider").fill("1");
    assert.deepEqual(await drawn(page), [[1], [1]]);
    await page.keyboard.press("ArrowRight");
    assert.equal(await position(page), 2);
    await page.selectOption("#speed", "16");
    await page.click("#play");
    await page.waitForFunction(() => document.getElementById("slider").value > 5);
    await page.keyboard.press(" ");
    const stopped = await position(page);
    await page.waitForTimeout(300);
    assert.equal(await position(page), stopped);
  });
});

for (const shape of ["list", "tree", "random"]) {
  test(`a ${shape} of 300 has one layout in both panes, with no overlap`, async () => {
    const params = ["--param", `shape=${shape}`, "--param", "n=300"];
    gcsim("show", "shapes", ...params, "--collector", "mark-sweep,copying", "--html", "big.html");
    await visit("big.html", async (page) => {
      await page.keyboard.press("End");
      await page.click("#zoom");
      const [first, second] = await page.$$eval(".picture svg", (pictures) =>
        pictures.map((picture) => {
          const origin = picture.getBoundingClientRect();
          return [...picture.querySelectorAll(".object")]
            .sort((a, b) => a.dataset.id - b.dataset.id)
            .map((object) => object.querySelector(".body").getBoundingClientRect())
            .map((box) => [box.x - origin.x, box.y - origin.y, box.width, box.height]);
        }),
      );
      assert.equal(first.length, 300);
      first.forEach(([x, y, width, height], at) => {
        assert.ok(Math.hypot(x - second[at][0], y - second[at][1]) < 1 && width > 45);
        assert.equal(
          first.filter((b) => Math.abs(b[0] - x) < width && Math.abs(b[1] - y) < height).length,
          1,
        );
      });
    });
  });
}

test("labels, names and errors stay text, in every look", async () => {
  const lines = HOSTILE.map(
    (text) => `vm:set_label(vm:push_int(1), [=[${text}]=]) vm:set_root([=[${text}]=], vm:pop())`,
  );
  const run = `function(vm) ${lines.join("\n")} vm:collect() error("</script><i>") end`;
  write("text.lua", `return { description = "</title><u>", run = ${run} }`);
  assert.throws(() => gcsim("show", "text.lua", "--html", "text.html"), { status: 1 });
  for (const look of Object.values(looks)) {
    const use = async (page) => {
      await page.keyboard.press("PageDown");
      await page.keyboard.press("ArrowRight");
      assert.match(
        await page.textContent(".sentence"),
        /#1.<\/script><b>, which the root ‘<\/script><b>’/,
      );
      await page.keyboard.press("End");
      assert.match(await page.textContent(".failed .sentence"), /error: .*<\/script><i>/);
      const words = await page.$$eval(".picture text", (all) =>
        all.map((text) => text.textContent),
      );
      for (const text of HOSTILE) assert.ok(words.includes(text), text);
      assert.equal(await page.locator("u, .sentence i, .picture b").count(), 0);
    };
    await visit("text.html", use, look);
  }
});

test("a scenario that does nothing has a page", async () => {
  write("empty.lua", "return function() end");
  gcsim("show", "empty.lua", "--html", "empty.html");
  await visit("empty.html", async (page) =>
    assert.match(await page.textContent(".sentence"), /empty/),
  );
});

test("the page works in a frame that has no address of its own", () => {
  gcsim("show", "tour", "--html", "inner.html");
  const inner = fs.readFileSync(path.join(folder, "inner.html"), "utf8");
  const escaped = inner.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const frame = `<iframe sandbox="allow-scripts" width="900" height="700" srcdoc="${escaped}">`;
  write("outer.html", `<meta charset="utf-8">${frame}</iframe>`);
  return visit("outer.html", async (page) => {
    const viewer = page.frameLocator("iframe");
    await viewer.locator("#next").click();
    await viewer.locator("#phases a").last().click();
    assert.match(await viewer.locator(".sentence").textContent(), /^Marking is over/);
  });
});
