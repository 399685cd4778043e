// Opens the built playground from disk, offline, in a laptop's window, and uses it as a person would.
const assert = require("node:assert/strict");
const { execFile, execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { after, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { folder, launch, root } = require("../browser/harness");

const BUILT = path.join(root, "build/playground.html");
const PATIENCE_MS = 120000;

const launched = launch();
after(async () => (await launched).close());

class Playground {
  constructor(page) {
    this.page = page;
    this.frame = page.frameLocator("#result iframe");
  }

  output = () => this.page.textContent("#output");
  tabs = () => this.page.locator("#tabs [role=tab]").allTextContents();
  tab = (name) => this.page.getByRole("tab", { name, exact: true }).click();
  button = (name) => this.page.locator("dialog").getByRole("button", { name }).click();
  // The lines in sight, which are all those of a short file.
  code = async () => (await this.page.locator(".cm-line").allTextContents()).join("\n");

  async finished() {
    await this.page.waitForSelector("#status:not(.running)", { state: "attached" });
    return { status: await this.page.textContent("#status"), output: await this.output() };
  }

  async press(action) {
    await this.page.click(`#${action}`);
    return this.finished();
  }

  async enter(command) {
    await this.page.fill("#line", command);
    await this.page.press("#line", "Enter");
    return this.finished();
  }

  // The values of the menu's entries in the groups whose label starts so.
  entries(group) {
    const options = this.page.locator(`#menu optgroup[label^="${group}"] option`);
    return options.evaluateAll((all) => all.map((option) => option.value));
  }

  async choose(entry) {
    await this.page.selectOption("#menu", entry);
    return this.finished();
  }

  async type(text) {
    await this.page.click(".cm-content");
    await this.page.keyboard.press("Control+A");
    await this.page.keyboard.insertText(text);
  }

  async add(name, kind, text) {
    await this.page.click("#new");
    await this.page.getByRole("textbox", { name: "Name" }).fill(name);
    await this.page.getByLabel("Kind").selectOption(kind);
    await this.button("Add");
    if (text) await this.type(text);
  }

  async link() {
    await this.page.click("#share");
    const link = await this.page.getByLabel("The link").inputValue();
    await this.button("Copy");
    return link;
  }

  // Downloads one file into a new folder. The last link is for all of them.
  async download(name) {
    const into = fs.mkdtempSync(path.join(folder, "download-"));
    await this.page.click("#download");
    const link = this.page.locator("dialog").getByRole("link", { name }).last();
    const [download] = await Promise.all([this.page.waitForEvent("download"), link.click()]);
    const file = path.join(into, download.suggestedFilename());
    await download.saveAs(file);
    if (file.endsWith(".zip")) execFileSync("unzip", [file], { cwd: into });
    await this.button("Close");
    return into;
  }
}

// A test with a browser profile of its own. `use` gets the opened playground, and a function that
// opens another window. It fails if a page logs an error, throws, alerts or asks for anything.
function inPlayground(title, use, { file = BUILT, ...look } = {}) {
  test(title, async () => {
    const settings = { offline: true, viewport: { width: 1280, height: 720 }, ...look };
    const context = await (await launched).newContext(settings);
    const home = pathToFileURL(file).href;
    const faults = [];
    const isOwn = (url) => url.startsWith(home) || url.startsWith("blob:");
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("console", (line) => /error|warning/.test(line.type()) && faults.push(line.text()));
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("request", (request) => isOwn(request.url()) || faults.push(request.url()));
    context.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    const open = async (url = home) => {
      const playground = new Playground(await context.newPage());
      await playground.page.goto(url);
      await playground.finished();
      return playground;
    };
    try {
      await use(await open(), open);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

// Runs a command of the page with the checkout's own build, in a folder.
function natively(command, cwd = folder) {
  const lua = process.env.LUA ?? "lua5.4";
  const line = command.replace(/^lua|^gcsim/, (name) => {
    return name === "lua" ? lua : `${lua} '${root}/lua/bin/gcsim'`;
  });
  const paths = {
    LUA_PATH: `${root}/lua/?.lua;${root}/lua/?/init.lua;;`,
    LUA_CPATH: `${root}/lua/?.so`,
  };
  const options = { cwd, env: { ...process.env, ...paths }, maxBuffer: Infinity };
  return new Promise((resolve) => {
    execFile("sh", ["-c", `${line} 2>&1`], options, (failed, output) =>
      resolve({ failed, output }),
    );
  });
}

module.exports = { BUILT, inPlayground, natively };
