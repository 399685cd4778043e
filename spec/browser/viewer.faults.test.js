// Finding a bug with the viewer: the line that it shows, and the pointer that it draws red.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { gcsim, visit, write } = require("./harness");
const { atEveryStep, stepUntil } = require("./viewer.support");

const cheneyWith = (forward) => `local forward = ${forward}
  return function(mem, size)
    local half, space, top, gc = size // 2, 1, 1, {}
    function gc.alloc(n) top = top + n return top - n end
    function gc.collect()
      local old = space
      space = half + 2 - space
      top = space
      for p in mem:roots() do top = forward(mem, p, top) end
      local scan = space
      while scan < top do
        for slot = 1, mem:slots(scan) do top = forward(mem, scan + slot, top) end
        scan = scan + mem:size(scan)
      end
      mem:free(old, half)
    end
    return gc
  end`;
const forwardWith = (update) => `return function(mem, p, top)
    local old = mem[p]
    if old == 0 then return top end
    if mem[old] ~= 0 then ${update} return top end
    mem:move(old, top)
    mem[old], mem[p] = top, top
    return top + mem:size(top)
  end`;
write("forward.lua", forwardWith("mem[p] = mem[old]"));
write("forgetful.lua", forwardWith(""));
write("right.lua", cheneyWith('require "forward"'));
write("loaded.lua", cheneyWith('dofile "forward.lua"'));
write("wrong.lua", cheneyWith('require "forgetful"'));

// The root leads to #1 through #3, and the slot of #2 is the second to hold it.
write("build.lua", "return function(vm, left, right) return (vm:push_pair(left, right)) end");
write(
  "shared.lua",
  `local pair = require "build"
  return function(vm)
    local shared = vm:push_int(7)
    vm:set_root("main", pair(vm, shared, pair(vm, nil, shared)))
    vm:pop(3)
    vm:collect()
  end`,
);

const fails = (...words) =>
  assert.throws(() => gcsim("show", ...words, "--html", "fault.html"), { status: 1 });

// The pointers that are drawn in the colour of the error's sentence, as "FROM>TO".
const redPointers = (page) =>
  page.$eval(".failed", (pane) => {
    const red = getComputedStyle(pane.querySelector(".sentence")).color;
    const objectAt = ({ x, y }) =>
      [...pane.querySelectorAll(".object")].find((object) => {
        const [box, { e, f }] = [
          object.querySelector(".body").getBBox(),
          object.transform.baseVal[0].matrix,
        ];
        return Math.abs(x - e) < box.width / 2 + 9 && y > f - 9 && y < f + box.height + 9;
      }).dataset.id;
    return [...pane.querySelectorAll(".edge .shaft")]
      .filter((shaft) => getComputedStyle(shaft).stroke === red)
      .map((shaft) =>
        [0, shaft.getTotalLength()].map((at) => objectAt(shaft.getPointAtLength(at))).join(">"),
      );
  });

for (const collector of ["right.lua", "loaded.lua"]) {
  test(`each step marks its own line, in the files that ${collector} and the scenario load`, () => {
    gcsim("show", "shared.lua", "--collector", collector, "--heap-size=512", "--html=lines.html");
    return visit("lines.html", async (page) => {
      const steps = await atEveryStep(page, () => {
        const line = document.querySelector("#listing .current");
        const number = line && [...line.parentNode.children].indexOf(line) + 1;
        const [file, where] = ["file", "where"].map(
          (id) => document.getElementById(id).textContent,
        );
        return [where.split(" ")[0], line ? `${file.replace(/.*\//, "")}:${number}` : ""];
      });
      for (const [named, marked] of steps) assert.equal(marked, named);
      const files = new Set(steps.map(([named]) => named.split(":")[0]));
      assert.deepEqual(files, new Set(["", "shared.lua", "build.lua", "forward.lua", collector]));
    });
  });
}

test("side by side, a failure shows its own code, and a click chooses whose is shown", () => {
  fails("shared.lua", "--collector", "right.lua,wrong.lua", "--heap-size=512");
  return visit("fault.html", async (page) => {
    await stepUntil(page, "^Moves");
    assert.equal(await page.textContent("#file"), "forward.lua");
    await page.locator(".pane h2").nth(1).click();
    assert.equal(await page.textContent("#file"), "forgetful.lua");
    await page.locator(".pane h2").nth(0).click();
    await stepUntil(page, "stops with an error");
    assert.equal(await page.locator(".waits").count(), 0);
    assert.equal(await page.textContent("#file"), "forgetful.lua");
    assert.match(await page.textContent("#listing .current"), /mem:move/);
    await page.keyboard.press("Home");
    await page.keyboard.press("End"); // the other pane has gone on to its end
    assert.equal(await page.textContent("#file"), "forgetful.lua");
    assert.match(await page.textContent("#listing .current"), /mem:move/);
  });
});

test("a stale pointer is red, and the shortest way to its object is not", () => {
  fails("shared.lua", "--collector", "wrong.lua", "--heap-size=512");
  return visit("fault.html", async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual(await redPointers(page), ["2>1"]);
  });
});

test("a stale root is red, and no pointer is", () => {
  write("twice.lua", "return function(vm) vm:push(vm:push_pair(1, nil)) vm:collect() end");
  fails("twice.lua", "--collector", "wrong.lua", "--heap-size=512");
  return visit("fault.html", async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual(await redPointers(page), []);
    assert.equal(await page.textContent("g.root.faulty"), "stack");
  });
});

for (const [fault, red, line, body] of [
  ["loses an object", ["2>1"], /vm:collect/, "heap:mark(top) heap:mark(heap:get(top, 1))"],
  ["leaves a slot reversed", ["2>3"], /vm:collect/, "heap:set(heap:get(top, 1), 1, top)"],
  ["raises an error", [], /top.x/, "heap:mark(top) return top.x"],
]) {
  test(`the red pointers and the line of a marker that ${fault}`, () => {
    write(
      "chain.lua",
      "return function(vm) vm:push_pair(vm:push_pair(1, nil), nil)\nvm:set_root('main', vm:pop()) vm:pop() vm:collect() end",
    );
    write("marker.lua", `return function(heap)\nlocal top = heap:roots()()\n${body}\nend`);
    fails("chain.lua", "--strategy", "marker.lua");
    return visit("fault.html", async (page) => {
      await page.keyboard.press("End");
      assert.deepEqual(await redPointers(page), red);
      assert.match(await page.textContent("#listing .current"), line);
    });
  });
}
