// The page runs the same code as the command, so it must give the same counters and verdicts.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { root } = require("../browser/harness");
const { inPlayground, natively } = require("./support");

// Lua's own memory differs by a few bytes from one host to another.
const LUA_MEMORY = /[\d.,]+ [kM]?B\b/g;

// Runs what the page has just shown as its command natively too.
async function beside({ output, status }, cwd) {
  const [, command, printed] = output.match(/^\$ (.*)\n([\s\S]*)/);
  const native = await natively(command, cwd);
  assert.equal(status === "Failed", Boolean(native.failed), `${command}\n${printed}`);
  return [...[printed, native.output].map((text) => text.replace(LUA_MEMORY, "")), command];
}

const rows = (output) =>
  output
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));

// A frame of `recursive` has another size in WebAssembly.
function counters({ options, stats, error }) {
  const isCounter = (name) =>
    !name.endsWith("_ns") && !(name === "scratch_bytes" && options.strategy === "recursive");
  assert.equal(error, undefined);
  return [options, Object.entries(stats).filter(([name]) => isCounter(name))];
}

inPlayground("counts as the native build does", async (playground) => {
  for (const words of [
    "binary-trees --param depth=8 --collector all",
    "lru-cache --param requests=50000 --collector all --heap-size 4x",
    "fragments --param phases=3 --allocator all --heap-size 4MB --collector mark-sweep",
    "shapes --param n=1500 --param shape=random --strategy all",
  ]) {
    const result = await playground.enter(`gcsim compare ${words} --threads 1 --format json`);
    const [here, native] = (await beside(result)).slice(0, 2).map(rows);
    assert.ok(here.filter(({ stats }) => stats?.collections > 0).length > 3, result.output);
    assert.deepEqual(here.map(counters), native.map(counters));
  }
});

inPlayground("takes the same steps under each built-in collector", async (playground) => {
  const options = playground.page.locator('#collector [label="Built in"] option');
  const listed = rows((await natively("gcsim list --format json")).output);
  const collectors = listed.filter(({ kind }) => kind === "collector").map(({ name }) => name);
  assert.deepEqual(await options.allTextContents(), collectors);
  const folder = await playground.download();
  await playground.page.fill("#flags", "--format text");
  for (const collector of collectors) {
    await playground.page.selectOption("#collector", collector);
    const result = await playground.press("watch");
    assert.equal(result.status, "Done", result.output);
    assert.equal(...(await beside(result, folder)));
    await playground.frame.getByRole("heading", { name: collector }).waitFor();
  }
});

inPlayground("passes the built-in marker that needs the browser's stack", async (playground) => {
  await playground.page.selectOption("#strategy", "recursive");
  const result = await playground.press("check");
  assert.equal(result.status, "Passed", result.output);
  assert.equal(...(await beside(result)));
});

inPlayground("runs each step of both tutorials as a terminal does", async (playground) => {
  const steps = await playground.entries("Tutorial");
  const pages = ["tutorial.md", "tutorial-collectors.md"];
  const text = pages.map((page) => fs.readFileSync(path.join(root, "docs", page), "utf8")).join("");
  assert.equal(steps.length, text.match(/^## \d/gm).length);
  const verdicts = new Set();
  for (const step of steps) {
    await playground.choose(step);
    const folder = await playground.download();
    for (const button of await playground.page.locator("#lesson .try").all()) {
      await playground.tab("Lesson");
      await button.click();
      const result = await playground.finished();
      const [here, native, command] = await beside(result, folder);
      if (!command.startsWith("gcsim check")) continue;
      assert.equal(here, native);
      verdicts.add(result.status);
    }
    await playground.tab("script.lua");
    const result = await playground.press("run");
    assert.equal(result.status, "Done", result.output);
    assert.equal(...(await beside(result, folder)));
  }
  assert.deepEqual([...verdicts].sort(), ["Failed", "Passed"]);
});

inPlayground("grades the five assignments by the course's rules", async (playground) => {
  const course = fs.readFileSync(path.join(root, "docs/course.md"), "utf8");
  const assignments = await playground.entries("Assignments");
  assert.equal(assignments.length, 5);
  for (const assignment of assignments) {
    await playground.choose(assignment);
    const [name] = await playground.tabs();
    const rules = await playground.page.inputValue("#rules");
    assert.ok(course.includes(` ${name.replace(".lua", "")} ${rules} `), rules);
    const result = await playground.press("check");
    assert.equal(result.status, "Failed");
    assert.ok(result.output.includes(rules));
    assert.equal(...(await beside(result, await playground.download())));
  }

  await playground.choose(assignments[0]);
  await playground.type(fs.readFileSync(path.join(root, "spec/check/right/stack.lua"), "utf8"));
  const result = await playground.press("check");
  assert.match(result.output, /space is not constant/);
  assert.equal(...(await beside(result, await playground.download())));
});
