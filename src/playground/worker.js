// Commands run here, off the page's thread, so that the page can end one that loops.
const createLua = require("emscripten-lua");
const { runCommand } = require("./command.js");

// A page that was sent all the output of a loop would have no time to see Stop pressed. So beyond
// these it is sent nothing until the command ends, and then the last words, where an error stands.
const MOST_WRITES = 20000;
const MOST_CHARACTERS = 200000;
const LAST_CHARACTERS = 2000;

class Output {
  writes = 0;
  characters = 0;
  held = null;

  print(text) {
    if (this.held === null) {
      const room = this.writes++ < MOST_WRITES ? MOST_CHARACTERS - this.characters : 0;
      postMessage({ text: text.slice(0, room) });
      this.characters += text.length;
      if (text.length <= room) return;
      postMessage({ text: "\n[There is too much output. Only its end will follow.]\n" });
      this.held = "";
    }
    this.held = (this.held + text).slice(-LAST_CHARACTERS);
  }

  finish() {
    if (this.held) postMessage({ text: this.held });
  }
}

let machine;

self.onmessage = async ({ data: { wasm, library, words, files } }) => {
  const output = new Output();
  let outcome;
  try {
    machine ??= { createLua, library, wasm: await WebAssembly.compile(wasm) };
    outcome = await runCommand(machine, words, files, (text) => output.print(text));
  } catch (error) {
    output.print(`The browser ended the command: ${error.message ?? error.name}\n`);
    outcome = { status: 1, written: new Map() };
  }
  output.finish();
  postMessage({ outcome });
};
