// Makes pages with the checkout's command, and opens them in the chromium on the PATH.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const root = path.resolve(__dirname, "../..");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gcsim-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

// The ways in which a page is read.
const looks = {
  light: { viewport: { width: 1200, height: 800 } },
  dark: { viewport: { width: 1200, height: 800 }, colorScheme: "dark" },
  print: { viewport: { width: 690, height: 1000 }, colorScheme: "dark", media: "print" },
  phone: { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true },
};

// Writes a file in the scratch folder.
function write(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
}

// Runs the command in the scratch folder and returns its standard output. Throws if it fails.
function gcsim(...words) {
  const command = [path.join(root, "lua/bin/gcsim"), ...words];
  const options = { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity };
  return execFileSync(process.env.LUA ?? "lua5.4", command, options);
}

function launch() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath });
}

// Opens a file of the scratch folder and awaits `use(page)`. Fails if the page logs an error or a
// warning, throws, opens a dialog, requests anything, or is wider than its window.
async function visit(name, use, { media, ...look } = looks.light) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ offline: true, ...look });
    const url = pathToFileURL(path.resolve(folder, name)).href;
    const faults = [];
    page.on("console", (line) => /error|warning/.test(line.type()) && faults.push(line.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("request", (request) => request.url() !== url && faults.push(request.url()));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    await page.emulateMedia({ media });
    await page.goto(url);
    assert.deepEqual(faults, []);
    await use(page);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(width <= page.viewportSize().width, `the page is ${width} pixels wide`);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

module.exports = { root, folder, looks, write, gcsim, launch, visit };
