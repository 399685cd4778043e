-- vm:load against JSON.parse in Node, vm:save against vm:load, and vm:replay against wc.
-- The generated snapshots and traces grow with the largest of SIZES: by default 500 MB, 5M lines.
local bench = require "spec.bench.support"
local core = require "gcsim.core"
local tables = require "gcsim.tables"

local SCRATCH = "build/bench/generated"
local NODE_SCRIPT = [[
  const text = require("fs").readFileSync(process.argv[1], "utf8");
  const start = process.hrtime.bigint();
  JSON.parse(text);
  console.log(String(process.hrtime.bigint() - start))]]

local HEADER = [[{"snapshot":{"meta":{
"node_fields":["type","name","id","self_size","edge_count","trace_node_id","detachedness"],
"node_types":[ ["hidden","array","string","object"] ],
"edge_fields":["type","name_or_index","to_node"],
"edge_types":[ ["context","element","property","internal","hidden","shortcut","weak"] ]},
"node_count":%d,"edge_count":%d},
]]

-- As in Node's own heap: four edges a node, most of them near, and a string for every fourth node.
local function write_snapshot(file, nodes)
  local strings = nodes // 4
  file:write(HEADER:format(nodes, 4 * nodes), '"nodes":[')
  for i = 0, nodes - 1 do
    local name, size =
      math.random(4) == 1 and i // 4 % strings or math.random(999), 8 * math.random(12)
    file:write(("%s3,%d,%d,%d,%d,0,0\n"):format(i > 0 and "," or "", name, 2 * i + 1, size, 4))
  end
  file:write('],\n"edges":[')
  for i = 0, 4 * nodes - 1 do
    local to = math.random(4) == 1 and math.random(nodes) or i // 4 + math.random(20)
    file:write(
      ("%s%d,%d,%d\n"):format(i > 0 and "," or "", math.random(6), math.random(999), to % nodes * 7)
    )
  end
  file:write('],\n"strings":[""')
  for i = 2, strings do
    file:write(',\n"a string, number ', i, '"')
  end
  file:write("]}")
end

-- Rounds of `4 + reads` lines. Each object replaces a random one of `live` in a rooted array.
local function write_trace(file, lines, live, reads)
  local rounds = lines // (4 + reads)
  file:write(("a T1 O1 S%d N%d C1\n+ T1 O1\n"):format(8 * live, live))
  for id = 2, rounds + 1 do
    local thread, slot = id % 8, math.random(live) - 1
    file:write(("a T%d O%d S%d N%d C2\n+ T%d O%d\n"):format(thread, id, 48, id % 5, thread, id))
    file:write(("r T%d O%d F16 S8 V0\n"):format(thread, id):rep(reads))
    file:write(
      ("w T%d P1 #%d O%d F%d S8 V0\n- T%d O%d\n"):format(thread, slot, id, 8 * slot, thread, id)
    )
  end
  return rounds + 1
end

-- The worst case: every other line allocates, and nothing dies.
local function write_growing_trace(file, lines)
  for id = 1, lines // 2 do
    file:write("a T1 O", id, " S16 N1\n+ T1 O", id, "\n")
  end
  return lines // 2
end

local function generate(write, ...)
  local file <close> = assert(io.open(SCRATCH, "wb"))
  math.randomseed(1)
  return write(file, ...)
end

local function megabytes(bytes)
  return bench.figure(bytes / 1e6) .. " MB"
end

local function milliseconds(ns)
  return bench.figure(ns / 1e6) .. " ms"
end

-- A row of the table. `rival` returns its time, or is nil. The peak is that of the whole process.
local function compare(name, method, path, objects, rival, targets)
  local file <close> = assert(io.open(path))
  local size, peak = file:seek("end"), 0
  local times = bench.interleave {
    function()
      local ns, memory, allocated = bench.child("import", method, path)
      assert(allocated == (objects or allocated), "the wrong number of objects was allocated")
      peak = math.max(peak, memory)
      return ns
    end,
    rival,
  }
  return {
    name,
    megabytes(size),
    milliseconds(times[1]),
    rival and milliseconds(times[2]) or "-",
    rival and bench.against(times[1] / times[2], "<=", targets.time) or "-",
    megabytes(peak),
    bench.against(peak / size, "<=", targets.memory),
  }
end

local has_node = os.execute("command -v node >/dev/null")

local function compare_load(name, path, objects)
  local command = ("node --max-old-space-size=8000 -e '%s' %s"):format(NODE_SCRIPT, path)
  local function parse()
    return bench.numbers_from(command)
  end
  return compare(name, "load", path, objects, has_node and parse or nil, { time = 1, memory = 2 })
end

local function count_words()
  return bench.time(bench.numbers_from, "LC_ALL=C wc -w " .. SCRATCH)
end

local rows = { { "snapshot", "file", "vm:load", "JSON.parse", "ratio", "peak", "over the file" } }
for _, nodes in ipairs { bench.largest // 20, bench.largest * 11 // 20 } do
  nodes = math.max(nodes, 4000)
  generate(write_snapshot, nodes)
  table.insert(rows, compare_load(("%d nodes"):format(nodes), SCRATCH, nodes))
end
if has_node then
  local script = [[globalThis.cache = new Map();
    for (let i = 0; i < %d; i++) cache.set("key " + i, { id: i, tags: [i + 0.5], next: cache });
    require("v8").writeHeapSnapshot(process.argv[1])]]
  assert(os.execute(("node -e '%s' %s"):format(script:format(bench.largest // 50), SCRATCH)))
  table.insert(rows, compare_load("a cache, saved by Node", SCRATCH))
end
bench.print("Loading. Node's time leaves out reading the file:", rows)

-- A row of times for the snapshot that was generated last.
local function time_questions()
  local copy = SCRATCH .. ".copy"
  local function load(options)
    local vm <close> = core.new()
    return (bench.time(vm.load, vm, SCRATCH, options))
  end
  local vm <close> = core.new()
  vm:load(SCRATCH)
  local times = bench.interleave {
    load,
    function()
      return load { cut = { "cache", "next" } }
    end,
    function()
      return bench.time(vm.save, vm, copy)
    end,
    function()
      return bench.time(core.census, vm, 10)
    end,
  }
  os.remove(copy)
  return { vm:count() .. " nodes", table.unpack(tables.map(times, milliseconds)) }
end

bench.print(
  "The last of those, in this process:",
  { { "snapshot", "vm:load", "with two cuts", "vm:save", "by label" }, time_questions() }
)

local lines = bench.largest // 2
rows = { { "trace", "file", "vm:replay", "wc -w", "ratio", "peak", "over the file" } }
for _, shape in ipairs { { 1000, 16 }, { 1000, 0 }, { 500000, 0 } } do
  local live, reads = table.unpack(shape)
  local allocated = generate(write_trace, lines, live, reads)
  local name = ("%d live, %d%% reads"):format(live, 100 * reads // (4 + reads))
  table.insert(rows, compare(name, "replay", SCRATCH, allocated, count_words, { time = 3 }))
end
local objects = generate(write_growing_trace, lines)
table.insert(rows, compare("all live", "replay", SCRATCH, objects, count_words, { time = 3 }))
bench.print(("Replaying %d lines, collections included:"):format(lines), rows)
os.remove(SCRATCH)
