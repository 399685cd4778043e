// Runs one command in a fresh Lua with a disk of its own, so that nothing lasts to the next.
const HOME = "/work";
const PROGRAMS = { gcsim: ["/lua/bin/gcsim"], lua: [], "lua5.4": [] };

// Files lie outside the memory that the build limits, so they need a limit of their own.
const DISK_BYTES = 256e6;
const LARGEST_KEPT = 32e6; // bytes in a file that outlasts its command
const DISK_IS_FULL = 51; // ENOSPC, as Emscripten numbers it

function install(FS, folder, files) {
  FS.mkdirTree(folder);
  for (const [name, text] of files) {
    FS.mkdirTree(`${folder}/${name}`.replace(/[^/]*$/, ""));
    FS.writeFile(`${folder}/${name}`, text);
  }
}

function* filesBelow(FS, prefix) {
  for (const name of FS.readdir(`${HOME}/${prefix}`).filter((name) => !/^\.\.?$/.test(name))) {
    const path = `${HOME}/${prefix}${name}`;
    const { mode, size } = FS.stat(path);
    if (FS.isDir(mode)) yield* filesBelow(FS, `${prefix}${name}/`);
    else if (size <= LARGEST_KEPT)
      yield [prefix + name, new TextDecoder().decode(FS.readFile(path))];
  }
}

function interceptWrites(FS, print) {
  const write = FS.write;
  const decoder = new TextDecoder();
  let room = DISK_BYTES;
  FS.write = (stream, memory, offset, length, ...rest) => {
    if (FS.isChrdev(stream.node.mode) && stream.path !== "/dev/null") {
      print(decoder.decode(memory.subarray(offset, offset + length), { stream: true }));
      return length;
    }
    room -= length;
    if (room < 0) throw new FS.ErrnoError(DISK_IS_FULL);
    return write(stream, memory, offset, length, ...rest);
  };
}

// `machine` has Emscripten's `createLua`, the compiled `wasm` and the Lua `library`. Files are maps
// from names to texts. Returns the exit status, and the files that the command wrote.
async function runCommand({ createLua, wasm, library }, [program, ...words], files, print) {
  if (!Object.hasOwn(PROGRAMS, program)) {
    print(`${program}: there is no shell here, so a command starts with gcsim or lua\n`);
    return { status: 127, written: new Map() };
  }
  const ignore = () => null;
  const { FS, callMain } = await createLua({
    thisProgram: "lua",
    // With streams of our own, gcsim does not take them for a terminal.
    stdin: ignore,
    stdout: ignore,
    stderr: ignore,
    instantiateWasm: (imports, done) => WebAssembly.instantiate(wasm, imports).then(done),
    preRun: ({ ENV }) => Object.assign(ENV, { LUA_PATH: "/lua/?.lua;/lua/?/init.lua;;" }),
  });
  install(FS, "/lua", library);
  install(FS, HOME, files);
  FS.chdir(HOME);
  interceptWrites(FS, print);
  const status = callMain([...PROGRAMS[program], ...words]);
  const written = [...filesBelow(FS, "")].filter(([name, text]) => files.get(name) !== text);
  return { status, written: new Map(written) };
}

module.exports = { runCommand };
