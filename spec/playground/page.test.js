// What a student does in the page.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { folder, root, write } = require("../browser/harness");
const { BUILT, inPlayground } = require("./support");

const scenario = (body) => `return function(vm)\n  ${body}\nend\n`;

test("is one file of at most 1.5 MB", () => assert.ok(fs.statSync(BUILT).size <= 1.5e6));

inPlayground("promises no full run of a scenario that is always small", async ({ page }) => {
  await page.selectOption("#menu", { label: "regions" });
  assert.match(await page.textContent("#hint"), /choose the scavenger and press Watch/);
});

for (const colorScheme of ["light", "dark"]) {
  const opens = async ({ page, frame }) => {
    assert.match(await page.textContent("#hint"), /^[^.]*Watch[^.]*\.$/);
    await frame.getByText("west").first().waitFor();
    await page.locator(".step-line", { hasText: "vm:collect()" }).waitFor();
    const parts = page.locator("header > *, #hint, #controls > *, main > *");
    for (const part of [...(await parts.all()), frame.locator(".picture")]) {
      const { x, y, width, height } = await part.boundingBox();
      assert.ok(x + width <= 1280 && y + height <= 720, `${part} is out of sight`);
    }
    assert.ok((await frame.locator(".picture").boundingBox()).height > 200);
    for (const part of [page.locator("#code"), frame.locator("body")]) {
      const colour = await part.evaluate((part) => getComputedStyle(part).backgroundColor);
      assert.equal(colour.match(/\d+/)[0] < 128, colorScheme === "dark");
    }
  };
  inPlayground(`opens on the viewer, and fits a laptop, in ${colorScheme}`, opens, { colorScheme });
}

inPlayground("watches each bundled scenario", async (playground) => {
  const entries = await playground.entries("Scenarios");
  assert.equal(entries.length, fs.readdirSync(path.join(root, "lua/gcsim/scenarios")).length);
  for (const entry of entries) {
    const { status, output } = await playground.choose(entry);
    assert.equal(status, "Done", output);
    assert.doesNotMatch(output, /no collection ran/);
  }
});

inPlayground("adds, requires, renames and deletes tabs", async (playground) => {
  await playground.add("words", "Module", 'return "from another tab"');
  await playground.add("mine", "Scenario", scenario('print((require "words"))'));
  assert.match((await playground.press("run")).output, /from another tab/);
  await playground.page.click("#rename");
  await playground.page.getByRole("textbox", { name: "Name" }).fill("words");
  await playground.button("Rename");
  await playground.page.getByText("There is a words.lua already.").waitFor();
  await playground.page.getByRole("textbox", { name: "Name" }).fill("my own");
  await playground.button("Rename");
  assert.match((await playground.press("run")).output, /run 'my own.lua'[\s\S]*from another tab/);
  await playground.page.click("#delete");
  await playground.button("Delete");
  assert.deepEqual(await playground.tabs(), ["tour.lua", "words.lua"]);
  for (const kind of ["Scenario", "Collector"]) {
    await playground.add(kind, kind);
    assert.match((await playground.press("watch")).output, new RegExp(`${kind}.lua`));
    await playground.frame
      .getByRole("heading", { name: `${kind}.lua` })
      .first()
      .waitFor();
  }
});

inPlayground(
  "opens the failure of a check in the viewer, and marks its line",
  async (playground) => {
    const { page, frame } = playground;
    await playground.choose({ label: "5. Find the bug" });
    await playground.tab("cheney.lua");
    assert.match(
      (await playground.press("check")).output,
      /FAILED on this program of 3 operations/,
    );
    await frame.locator(".pane.failed").getByText("still holds").first().waitFor();
    assert.match(await page.textContent(".fault-line"), /mem:move\(old, top\)/);

    await playground.type((await playground.code()).replace("copy ~= 0 then", "$& mem[p] = copy"));
    assert.equal((await playground.press("watch")).status, "Done");
    assert.equal(await page.locator(".fault-line").count(), 0);

    await playground.add("shallow", "Marker");
    assert.equal((await playground.press("check")).status, "Failed");
    await frame.getByRole("heading", { name: "shallow-failure.lua" }).first().waitFor();
  },
);

inPlayground("marks the line of an error", async (playground) => {
  for (const wrong of ["vm:pop()", "local = 1", "return #nil"]) {
    await playground.type(scenario(wrong));
    const { status, output } = await playground.press("watch");
    assert.equal(status, "Failed");
    assert.equal(await playground.page.textContent(".fault-line"), `  ${wrong}`);
    assert.ok(output.includes(await playground.page.textContent(".fault-message")));
  }
});

inPlayground("draws the report, ranked by a count", async (playground) => {
  const ranksBy = async (figure) => {
    const { status, output } = await playground.press("compare");
    assert.equal(status, "Done", output);
    assert.match(output, new RegExp(`--rank ${figure} `));
    await playground.page.getByRole("tab", { name: "Report" }).waitFor();
    await playground.frame.locator("svg").first().waitFor();
    return output;
  };
  assert.doesNotMatch(await ranksBy("tracing_cost"), /too small|failed/);
  await playground.choose({ label: "binary-trees" });
  await playground.page.fill("#flags", "--param depth=8");
  await ranksBy("tracing_cost");
  await playground.page.selectOption("#strategy", "stack");
  await ranksBy("worklist_peak");
  await playground.add(
    "mine",
    "Collector",
    fs.readFileSync(`${root}/spec/mirror/collectors/cheney.lua`, "utf8"),
  );
  assert.match(await ranksBy("collections"), /^mine\.lua +\d/m);
});

inPlayground("shows output as it comes, and stops a loop", async (playground) => {
  for (const [loop, sign] of [
    ['print("so far") while true do end', "so far"],
    ['while true do print("again") end', "too much output"],
  ]) {
    await playground.type(scenario(loop));
    await playground.page.click("#run");
    await playground.page.locator("#output").getByText(sign).waitFor();
    assert.equal(await playground.page.textContent("#status"), "Running");
    assert.equal((await playground.press("stop")).status, "Stopped");
  }
  await playground.type(scenario('for i = 1, 1e5 do print(i) end error("the end")'));
  assert.match((await playground.press("run")).output, /too much output[\s\S]*tour.lua:2: the end/);
});

inPlayground("ends a runaway program at a limit", async (playground) => {
  for (const [runaway, message] of [
    ['local s = "x" while true do s = s .. s end', /not enough memory/],
    ["local t = {} while true do t[#t + 1] = {} end", /not enough memory/],
    ["while true do vm:push_record(1000) end", /memory/],
    [
      'local f, s = io.open("f", "w"), ("x"):rep(1e6) while true do assert(f:write(s)) end',
      /No space/,
    ],
    ["local function f() return 1 + f() end f()", /stack overflow/],
    ['local function f() return ("x"):gsub(".", f) end f()', /stack overflow/],
    ['vm:set_strategy("recursive") vm:build("list", 1e5) vm:collect()', /reached depth/],
  ]) {
    await playground.type(scenario(runaway));
    const { status, output } = await playground.press("run");
    assert.equal(status, "Failed");
    assert.match(output, message);
  }
});

inPlayground(
  "keeps work over a reload, a change of example and two windows",
  async (first, open) => {
    await first.type(scenario("print('mine')"));
    await first.page.selectOption("#collector", "copying");
    await first.choose({ label: "shapes" });
    await first.choose({ label: "tour (edited)" });
    await first.page.reload();
    assert.equal(await first.code(), scenario("print('mine')"));
    assert.equal(await first.page.inputValue("#collector"), "copying");

    const second = await open();
    await second.add("later", "Module");
    await first.tab("later.lua");
    await first.page.click("#reset");
    await first.button("Reset");
    assert.deepEqual(await first.tabs(), ["tour.lua"]);
    assert.match(await first.code(), /ping/);
  },
);

inPlayground("says so if the browser will not save", async (playground) => {
  await playground.page.evaluate(() => {
    for (let size = 1 << 22, key = 0; size >= 1; key++) {
      try {
        localStorage.setItem(key, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await playground.type("-- mine");
  assert.match(await playground.page.textContent("#saved"), /download it/);
  await playground.choose({ label: "shapes" });
  await playground.choose({ label: "tour (edited)" });
  assert.equal(await playground.code(), "-- mine");
});

inPlayground("downloads files, and opens them again beside the work", async (playground) => {
  await playground.add("größe", "Module", "return 'ä'\n");
  const single = await playground.download("größe.lua");
  assert.equal(fs.readFileSync(`${single}/größe.lua`, "utf8"), "return 'ä'\n");
  assert.equal(
    fs.readFileSync(`${await playground.download()}/tour.lua`, "utf8"),
    fs.readFileSync(`${root}/lua/gcsim/scenarios/tour.lua`, "utf8"),
  );

  write("größe.lua", "\ufeffreturn 'ö'\r\n");
  await playground.page.click("#open");
  await playground.page.getByLabel("Files of Lua").setInputFiles(`${folder}/größe.lua`);
  await playground.button("Open");
  await playground.page.waitForSelector("dialog", { state: "hidden" });
  assert.equal(await playground.code(), "return 'ö'\n");
  await playground.choose({ label: "tour (edited)" });
  assert.equal(await playground.code(), "return 'ä'\n");
});

inPlayground("opens a link beside one's own work, and runs none of it", async (sender, open) => {
  await sender.type(scenario("print('sent')"));
  const link = await sender.link();
  await sender.type(scenario("print('my own')"));

  const reader = await open(link);
  for (const _ of ["when it is opened", "after a reload"]) {
    assert.equal(await reader.code(), scenario("print('sent')"));
    assert.deepEqual(await reader.finished(), { status: "", output: "" });
    await reader.page.reload();
  }
  assert.match((await reader.press("run")).output, /sent/);
  await reader.type("-- changed");

  for (const _ of ["beside the changed copy", "and not a third time"]) {
    await reader.page.click("#open");
    await reader.page.getByLabel("link").fill(link);
    await reader.button("Open");
    assert.equal((await reader.entries("Your work")).length, 2);
  }
  await reader.choose((await reader.entries("Your work"))[0]);
  assert.equal(await reader.code(), "-- changed");
  await reader.choose({ label: "tour (edited)" });
  assert.equal(await reader.code(), scenario("print('my own')"));

  const cut = await open(link.slice(0, -20));
  await cut.page.getByText("This link is damaged").waitFor();
});

inPlayground("keeps users' text as text", async (playground, open) => {
  const markup = "<img src=x onerror=alert(1)>";
  const body = `vm:set_label(vm:push_int(1), "${markup}") vm:collect() error("${markup}")`;
  await playground.add(markup, "Scenario", scenario(body));
  const reader = await open(await playground.link());
  assert.ok((await reader.press("watch")).output.includes(`: ${markup}`));
  assert.equal(await reader.page.textContent(".fault-message"), markup);
  await reader.frame.getByText(markup).first().waitFor();
  assert.equal(await reader.page.locator("img[src]").count(), 0);
  assert.equal(await reader.frame.locator("img").count(), 0);
  // A page that users' Lua wrote has an origin of its own, and so none of the saved work.
  assert.equal(await reader.page.getAttribute("iframe", "sandbox"), "allow-scripts");
});

inPlayground("works by keyboard alone", async (playground) => {
  const { page, frame } = playground;
  const tabTo = async (selector, key = "Tab") => {
    for (let presses = 0; presses < 40; presses++) {
      await page.keyboard.press(key);
      if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
    }
    assert.fail(`Tab never reaches ${selector}`);
  };
  await tabTo("#collector");
  await page.keyboard.type("copying");
  await tabTo("#new");
  await page.keyboard.press("Enter");
  await page.keyboard.type("mine\n");
  await tabTo("#tabs *", "Shift+Tab");
  await page.keyboard.press("ArrowLeft");
  await tabTo(".cm-content");
  await page.keyboard.type("print('typed') ");
  await page.keyboard.press("Control+Enter");
  assert.match(
    (await playground.finished()).output,
    /show tour.lua --collector copying[\s\S]*typed/,
  );
  await frame.getByRole("heading", { name: "copying" }).waitFor();
  await page.keyboard.press("Escape");
  await tabTo("iframe");
  await page.keyboard.press("ArrowRight");
  assert.equal(await frame.locator("#step").inputValue(), "1");
});

inPlayground("has the manual, and the licence of each part", async (playground) => {
  const { page } = playground;
  await playground.choose((await playground.entries("Assignments"))[0]);
  await page.locator("#lesson").getByRole("link").click();
  await page.locator("#manual h1", { hasText: "Markers" }).waitFor();
  await page.selectOption("#pages", "credits.md");
  for (const name of ["Lua", "argparse", "dkjson", "@codemirror/view", "fflate", "Emscripten"]) {
    const licence = await page.textContent(`#manual h2:text-is("${name}") + pre`);
    assert.match(licence, /Copyright[\s\S]*Permission is hereby granted[\s\S]*SOFTWARE\./, name);
  }
});
