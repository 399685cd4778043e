// The licence of all that the page holds, each from its own source.
const fs = require("node:fs");
const path = require("node:path");
const { read } = require("./examples.js");

const { EMSCRIPTEN, LUA_SOURCE } = process.env;

// `libraries` has the text of each Lua library, and `inputs` the paths that esbuild bundled.
function credits(libraries, inputs) {
  const packages = inputs.flatMap(
    (file) => file.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
  );
  const licenceIn = (folder) => fs.readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const licences = [
    ["gcsim", read("LICENSE")],
    ["Lua", read(`${LUA_SOURCE}/lua.h`).match(/\* Copyright[\s\S]*SOFTWARE\./)[0]],
    ["argparse", libraries.get("argparse.lua").match(/^[\s\S]*?IN THE SOFTWARE\./)[0]],
    ["dkjson", libraries.get("dkjson.lua").match(/David Kolf's[\s\S]*?\sSOFTWARE\./)[0]],
    ["Emscripten", read(`${EMSCRIPTEN}/LICENSE`)],
    ["musl", read(`${EMSCRIPTEN}/system/lib/libc/musl/COPYRIGHT`)],
    ...[...new Set(packages)]
      .sort()
      .map((folder) => [
        folder.replace(/.*node_modules\//, ""),
        read(path.join(folder, licenceIn(folder))),
      ]),
  ];
  const sections = licences.map(([name, text]) => {
    return `## ${name}\n\n~~~\n${text.replace(/^(\*|--)( |$)/gm, "").trim()}\n~~~`;
  });
  return ["# Credits and licences", ...sections].join("\n\n");
}

module.exports = { credits };
