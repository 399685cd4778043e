// The jobs that a teacher or a student does with the viewer, on a projector and on a phone.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { gcsim, looks, visit, write } = require("./harness");
const { atEveryStep, goTo, isInSight, position } = require("./viewer.support");

const LOW = { viewport: { width: 1280, height: 600 } };
const PHONE = { ...looks.phone, viewport: { width: 390, height: 700 } };
const WIDE_LABEL = "再生リストの最初の曲 🎵🎵";
const LONG_LABEL = `the ${"very ".repeat(12)}last song`;

write(
  "songs.lua",
  `local function song(vm, label, rest)
    local object = vm:push_pair(nil, rest)
    vm:set_label(object, label)
    return object
  end
  return function(vm)
    local doomed, head = song(vm, "${LONG_LABEL}"), nil
    for i = 1, 12 do head = song(vm, "playlist item " .. i, head) end
    vm:set_root("the playlist", song(vm, "${WIDE_LABEL}", head))
    for _, name in ipairs { "now playing", "recently added", "favourites" } do
      vm:set_root(name, doomed)
    end
    vm:pop(14)
    vm:collect()
    for _, name in ipairs { "now playing", "recently added", "favourites" } do
      vm:set_root(name, nil)
    end
    vm:collect()
  end`,
);
gcsim("show", "songs.lua", "--collector", "copying", "--html", "songs.html");

const stepsOf = (...words) =>
  gcsim("show", ...words, "--format", "json")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

// The slider, the typed number and the address all say this step.
const agreeOn = (page, step) =>
  page.waitForFunction(
    (wanted) =>
      location.hash === `#step=${wanted}` &&
      ["slider", "step"].every((id) => document.getElementById(id).value === wanted),
    String(step),
  );

test("the address keeps the step, through a reload and the browser's Back", () =>
  visit("songs.html", async (page) => {
    await goTo(page, 33);
    await agreeOn(page, 33);
    const sentence = await page.textContent(".sentence");
    await page.reload();
    await agreeOn(page, 33);
    assert.equal(await page.textContent(".sentence"), sentence);
    await page.evaluate(() => location.assign("#step=7"));
    await agreeOn(page, 7);
    await page.goBack();
    await agreeOn(page, 33);
    await page.goto("about:blank");
    await page.goBack();
    await agreeOn(page, 33);
    assert.equal(await page.textContent(".sentence"), sentence);
    await page.evaluate(() => location.assign("#step=99999"));
    await agreeOn(page, await page.textContent("#last"));
  }));

test("a tap on an object gives its whole label, and links to the steps of its life", () =>
  visit(
    "songs.html",
    async (page) => {
      await page.keyboard.press("PageDown");
      await page.tap('.object[data-id="1"]');
      assert.equal(await page.textContent(".life b"), `pair ‘${LONG_LABEL}’`);
      assert.ok(await isInSight(page, ".life"));
      const links = await page.locator(".life a").allTextContents();
      const names = links.map((link) => link.split(" ")[0]);
      assert.deepEqual(names, ["born", "marked", "moved", "freed"]);
      for (const [at, told] of [/Allocates #1/, /Copies #1/, /Copies #1/, /#1.* freed/].entries()) {
        await page.locator(".life a").nth(at).tap();
        await agreeOn(page, links[at].split(" ")[1]);
        assert.match(await page.textContent(".sentence"), told);
      }
      await page.keyboard.press("Escape");
      assert.equal(await page.locator(".life").count(), 0);
      await page.locator(".sentence b").press("Enter");
      assert.equal(await page.locator(".life a").count(), 4);
    },
    PHONE,
  ));

test("the source shows the line of a step, and its callers", () =>
  visit("songs.html", async (page) => {
    await goTo(page, 2);
    assert.equal(await page.textContent("#where"), "songs.lua:2 ← songs.lua:8");
    assert.match(await page.textContent("#listing .current"), /vm:push_pair/);
    assert.match(await page.textContent("#listing .caller"), /for i = 1, 12/);
    assert.match(await page.textContent("#callers"), /^from songs.lua:8 for i = 1, 12/);
    assert.ok(await isInSight(page, "#listing .current", "#listing"));
  }));

test("labels can be told apart, and stay in their boxes", () =>
  visit("songs.html", async (page) => {
    await page.keyboard.press("PageDown");
    const names = await page.locator(".object text").allTextContents();
    assert.equal(new Set(names.map((name) => name.replace(/^#\d+/, ""))).size, 14);
    assert.ok(names.includes("#13 playlist item 12"));
    assert.match(names[0], /^#1 the very.*….*last song$/);
    const spilt = await page.$$eval(".object", (objects) =>
      objects.filter((object) => {
        const [body, name] = [".body", "text"].map((part) => object.querySelector(part).getBBox());
        return name.width > body.width;
      }),
    );
    assert.equal(spilt.length, 0);
  }));

test("the answer key numbers its steps as the page does, in each pane", async () => {
  const flags = ["tour", "--collector", "mark-compact,copying", "--html", "key.html"];
  const steps = stepsOf(...flags);
  await visit("key.html", async (page) => {
    for (const [pane, collector] of ["mark-compact", "copying"].entries()) {
      const own = steps.filter(({ configuration }) => configuration.startsWith(collector));
      for (const { step, text } of [own[30], own.at(-5)]) {
        await goTo(page, step);
        const shown = await page.locator(".sentence").nth(pane).textContent();
        assert.equal(shown.replace(/[‘’\s]/g, ""), text.replace(/[‘’\s]/g, ""));
      }
    }
  });
});

test("an error brings its object into view, with the way to it", async () => {
  write(
    "lazy.lua",
    `return function(heap)
      local work = { (heap:roots()()) }
      for index, o in ipairs(work) do
        if index < 200 then heap:mark(o) end
        for c in heap:children(o) do work[#work + 1] = c end
      end
    end`,
  );
  write("tree.lua", 'return function(vm) vm:build("tree", 200) vm:collect() end');
  let step;
  assert.throws(
    () => stepsOf("tree.lua", "--strategy", "stack,lazy.lua", "--html", "lost.html"),
    ({ status, stdout }) => {
      step = JSON.parse(stdout.trim().split("\n").at(-1)).step;
      return status === 1;
    },
  );
  const use = async (page) => {
    await goTo(page, step);
    assert.match(await page.textContent(".failed .sentence"), /pair #\d+ unmarked.*-> pair #\d+/);
    assert.ok(await isInSight(page, ".object.wrong .body", ".picture"));
    assert.ok((await page.locator(".object.wrong .body").boundingBox()).width > 40);
    assert.equal(await page.locator(".failed .edge.focus").count(), 7);
    const dashes = (body) => getComputedStyle(body).strokeDasharray;
    assert.equal(await page.$eval(".object.wrong .body", dashes), "none");
    assert.match(await page.textContent("#key"), /error/);
  };
  for (const look of [LOW, PHONE]) await visit("lost.html", use, look);
});

for (const [fault, id, body, ...flags] of [
  ["a freed object", 1, "local o = vm:push_int(9) vm:pop() vm:collect() vm:push(o)"],
  ["a slot that is not there", 1, "vm:set(vm:push_record(1), 2, nil)"],
  [
    "a deep recursion",
    2,
    'vm:build("list", 5) vm:collect()',
    "--strategy=recursive",
    "--max-depth=2",
  ],
]) {
  test(`the error for ${fault} outlines an object`, async () => {
    write("fault.lua", `return function(vm) ${body} end`);
    assert.throws(() => gcsim("show", "fault.lua", "--html", "fault.html", ...flags), {
      status: 1,
    });
    await visit("fault.html", async (page) => {
      await page.keyboard.press("End");
      assert.equal(await page.getAttribute(".object.wrong", "data-id"), String(id));
    });
  });
}

for (const collectors of [
  "copying",
  "copying,generational",
  "copying,generational,refcount,incremental",
]) {
  test(`memory is in sight in a low window: ${collectors}`, async () => {
    gcsim("show", "tour", "--collector", collectors, "--html", "low.html");
    const use = async (page) => {
      await goTo(page, 30);
      assert.ok(await isInSight(page, ".memory"));
    };
    await visit("low.html", use, LOW);
  });
}

test("four panes at 1280 by 720 cut no sentence, and their pictures keep their tops still", () => {
  const collectors = "copying,generational,refcount,incremental";
  gcsim("show", "tour", "--collector", collectors, "--html", "four.html");
  const use = async (page) => {
    const steps = await atEveryStep(page, () =>
      [...document.querySelectorAll(".pane")].map((pane) => {
        const range = document.createRange();
        range.selectNodeContents(pane.querySelector(".sentence"));
        const { top, height } = pane.querySelector(".picture").getBoundingClientRect();
        return { top, height, end: range.getBoundingClientRect().bottom };
      }),
    );
    for (const { top, height, end } of steps.flat()) {
      assert.ok(end <= top && height > 200, `${end}, ${top}, ${height}`);
      assert.equal(top, steps[0][0].top);
    }
  };
  return visit("four.html", use, { viewport: { width: 1280, height: 720 } });
});

for (const viewport of [
  { width: 844, height: 390 },
  { width: 667, height: 375 },
]) {
  test(`a phone held sideways, ${viewport.width} wide, has a tall picture beside its sentence`, () => {
    gcsim("show", "tour", "--strategy", "stack,reversal", "--html", "sideways.html");
    const use = async (page) => {
      await page.keyboard.press("PageDown");
      assert.ok((await page.locator(".picture").first().boundingBox()).height >= 250);
      assert.ok(await isInSight(page, "#forward, .pane:first-child :is(.picture, .sentence)"));
    };
    return visit("sideways.html", use, { ...looks.phone, viewport });
  });
}

test("an object is found by its label or its number", () =>
  visit("songs.html", async (page) => {
    const find = async (text) => {
      await page.keyboard.press("Escape");
      await page.keyboard.press("/");
      await page.keyboard.type(`${text}\n`);
      return page.getAttribute(".object:has(.chosen)", "data-id");
    };
    assert.equal(await find("Playlist Item 1"), "2");
    assert.equal(await page.textContent(".life b"), "pair ‘playlist item 1’");
    await page.keyboard.press("Enter");
    assert.equal(await page.textContent(".life b"), "pair ‘playlist item 10’");
    assert.ok(await isInSight(page, ".chosen", ".picture"));
    const step = await position(page);
    assert.equal(await find("#4"), "4");
    assert.equal(await position(page), step);
    await page.keyboard.type("no such label\n");
    assert.match(await page.$eval("#find", (box) => box.validationMessage), /No object/);
  }));

test("keys and links jump between the phases of a pause", () => {
  gcsim("show", "tour", "--collector", "mark-compact", "--html", "phases.html");
  return visit("phases.html", async (page) => {
    const starts = [];
    await page.keyboard.press("PageDown");
    const links = await page.locator("#phases a").allTextContents();
    while ((await page.textContent(".phase")) !== "running") {
      starts.push(`${await page.textContent(".phase")} ${await position(page)}`);
      await page.keyboard.press("Shift+PageDown");
    }
    assert.match(starts.join(), /^marking \d+,sweeping \d+,compacting \d+$/);
    assert.deepEqual(links, starts);
    await page.keyboard.press("Shift+PageUp");
    assert.equal(await page.textContent(".phase"), "compacting");
    await page.getByText(links[1]).click();
    assert.match(await page.textContent(".sentence"), /^Marking is over/);
  });
});

test("a click selects the step's number, and Space chooses a focused object", () =>
  visit("songs.html", async (page) => {
    await goTo(page, 12);
    await page.click("#step");
    await page.keyboard.type("3\n");
    await agreeOn(page, 3);
    await page.locator(".sentence b").first().focus();
    for (const lives of [1, 0]) {
      await page.keyboard.press(" ");
      assert.equal(await page.locator(".life").count(), lives);
    }
    assert.equal(await position(page), 3);
  }));

test("on a phone the controls and the call stay, and no root is cut off", () =>
  visit(
    "songs.html",
    async (page) => {
      await page.keyboard.press("PageDown");
      await page.locator(".lists .chip").last().scrollIntoViewIfNeeded();
      assert.equal(await page.locator(".lists .chip").count(), 4);
      assert.ok(await isInSight(page, ".lists .chip", "dd"));
      await page.evaluate(() => scrollTo(0, 10000));
      assert.ok((await page.evaluate(() => scrollY)) > 200);
      assert.ok(await isInSight(page, "#forward, #slider, #code"));
    },
    PHONE,
  ));

test("a step prints on one page, with all of an enlarged picture", () =>
  visit("songs.html", async (page) => {
    await page.setViewportSize(PHONE.viewport);
    await page.click("#zoom");
    assert.equal((await page.pdf()).toString("latin1").match(/\/Type \/Page\b/g).length, 1);
    await page.emulateMedia({ media: "print" });
    assert.ok(await page.$eval(".picture", (all) => all.scrollWidth === all.clientWidth));
  }));

test("Space plays after a click, and presses a button that the keyboard chose", () =>
  visit("songs.html", async (page) => {
    await page.click("#forward");
    await page.keyboard.press(" ");
    assert.equal(await page.getAttribute("#play", "class"), "playing");
    await goTo(page, 5);
    await page.locator("#back").press(" ");
    await agreeOn(page, 4);
  }));

test("Enlarge follows the window's size, and the keyboard pans", async () => {
  gcsim("show", "tour", "--html", "tour.html");
  await visit("tour.html", async (page) => {
    assert.ok(await page.isHidden("#zoom"));
    await page.setViewportSize({ width: 300, height: 500 });
    await page.click("#zoom");
    for (const [key, side] of [
      ["Shift+ArrowDown", "scrollTop"],
      ["Shift+ArrowRight", "scrollLeft"],
    ]) {
      await page.keyboard.press(key);
      assert.ok((await page.$eval(".picture", (picture, name) => picture[name], side)) > 0, key);
    }
    assert.equal(await page.inputValue("#slider"), "0");
  });
});

test("the key explains old, and copying is never said to sweep", async () => {
  gcsim("show", "tour", "--collector", "copying,generational", "--html", "old.html");
  await visit("old.html", async (page) => {
    assert.match(await page.textContent("#key"), /oldin the old generation/);
    const phases = await atEveryStep(page, () => document.querySelector(".phase").textContent);
    assert.deepEqual([...new Set(phases)], ["running", "copying", "flipping", "ended"]);
  });
});

test("binary-trees has a page, and a marker that loops has its first rounds", async () => {
  gcsim("show", "binary-trees", "--html", "trees.html");
  await visit("trees.html", async (page) => {
    await page.keyboard.press("PageDown");
    assert.equal(await page.textContent(".phase"), "marking");
  });
  write(
    "loop.lua",
    `return function(heap)
      local function visit(o) heap:mark(o) for c in heap:children(o) do visit(c) end end
      for root in heap:roots() do visit(root) end
    end`,
  );
  assert.throws(() => gcsim("show", "tour", "--strategy", "loop.lua", "--html", "loop.html"));
  await visit("loop.html", async (page) => {
    await goTo(page, 100);
    assert.match(await page.textContent(".sentence"), /marked already/);
    await page.keyboard.press("End");
    assert.match(await page.textContent(".failed .sentence"), /seems to loop for ever/);
  });
});
