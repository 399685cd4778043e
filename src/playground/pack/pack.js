// node pack.js LUA.js PAGE.html: joins the compiled Lua, the library, the docs and the page into one
// file. It runs at the top of the checkout. FILES names a teacher's folder.
const fs = require("node:fs");
const path = require("node:path");
const { gzipSync } = require("node:zlib");
const esbuild = require("esbuild");
const { runCommand } = require("../command.js");
const { credits } = require("./credits.js");
const { examples, read } = require("./examples.js");
const { render } = require("./markdown.js");

const SOURCE = "src/playground";
const SYSTEM_LUA = "/usr/share/lua/5.4";
// Declarations for editors, and the commands that need src/profile.
const LEFT_OUT = /^gcsim\/(meta\/|cli\/commands\/(profile|tune)\.lua)/;

const [glue, destination] = process.argv.slice(2).map((file) => path.resolve(file));

function readLibrary() {
  const own = fs
    .readdirSync("lua", { recursive: true })
    .filter((name) => /\.(lua|js|css)$|^bin\/gcsim$/.test(name) && !LEFT_OUT.test(name));
  return new Map([
    ...own.sort().map((name) => [name, read(`lua/${name}`)]),
    ...["argparse.lua", "dkjson.lua"].map((name) => [name, read(`${SYSTEM_LUA}/${name}`)]),
  ]);
}

// What `gcsim list` says, in the very build that the page will run.
async function readCatalog(wasm, library) {
  const machine = { createLua: require(glue), wasm: await WebAssembly.compile(wasm), library };
  const words = ["gcsim", "list", "--format", "json"];
  let output = "";
  const { status } = await runCommand(machine, words, new Map(), (text) => {
    output += text;
  });
  if (status !== 0) throw new Error(output);
  return output.trim().split("\n").map(JSON.parse);
}

function bundle(entry) {
  const { outputFiles, metafile } = esbuild.buildSync({
    entryPoints: [`${SOURCE}/${entry}`],
    alias: { "emscripten-lua": glue },
    nodePaths: [process.env.NODE_PATH],
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
  });
  return { text: outputFiles[0].text, inputs: Object.keys(metafile.inputs) };
}

function readManual(creditsPage) {
  const names = fs.readdirSync("docs").filter((name) => name.endsWith(".md"));
  const pages = [...names.map((name) => [name, read(`docs/${name}`)]), ["credits.md", creditsPage]];
  return pages.map(([name, markdown]) => ({
    name,
    title: markdown.match(/^# (.*)/m)[1].replaceAll("`", ""),
    html: render(markdown),
  }));
}

async function main() {
  const wasm = fs.readFileSync(glue.replace(/js$/, "wasm"));
  const library = readLibrary();
  const catalog = await readCatalog(wasm, library);
  const script = bundle("page/main.js");
  const data = {
    catalog,
    examples: examples(catalog, process.env.FILES),
    manual: readManual(credits(library, script.inputs)),
    library: [...library],
    worker: bundle("worker.js").text,
  };
  const packed = (bytes) => gzipSync(bytes, { level: 9 }).toString("base64");
  const parts = {
    style: bundle("page/playground.css").text,
    script: script.text,
    wasm: packed(wasm),
    data: packed(JSON.stringify(data)),
  };
  const page = read(`${SOURCE}/page/index.html`).replace(
    /\{\{(\w+)\}\}/g,
    (_, name) => parts[name],
  );
  fs.writeFileSync(destination, page);
  console.log(`Wrote ${destination}, ${(Buffer.byteLength(page) / 1e6).toFixed(2)} MB`);
}

main().catch((error) => {
  console.error(`playground: ${error.message}`);
  process.exitCode = 1;
});
