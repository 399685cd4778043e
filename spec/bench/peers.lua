-- gcsim's default against three other collectors, each in a process of its own.
local bench = require "spec.bench.support"
local real_heaps = require "spec.bench.real_heaps"
local units = require "gcsim.format.units"

local BOEHM = "build/bench/boehm"
local ROUNDS = 3 * bench.rounds
local SECONDS = 1 -- a slower process runs in fewer rounds, and is still a median of five
local REAL_TARGET = 5
local TARGETS = {
  bdwgc = {
    [100000] = { list = 2.5, tree = 2.5, shuffled = 3, random = 4 },
    [1000000] = { list = 2.5, tree = 3, shuffled = 5, random = 10 },
    [10000000] = { list = 2.5, tree = 3, shuffled = 9, random = 17 },
  },
  ["stock Lua"] = { [10000000] = { list = 8, tree = 15, shuffled = 10, random = 12 } },
}

local peers = {
  { name = "gcsim", child = "default" },
  { name = "bdwgc", program = BOEHM },
  { name = "textbook", program = "build/bench/textbook" },
  { name = "stock Lua", child = "stock" },
}
local has_bdwgc = io.open(BOEHM) ~= nil
if not has_bdwgc then
  print("\nbdwgc is left out: it did not build. On Debian it is in libgc-dev.")
  table.remove(peers, 2)
end

local function measure(shape, n)
  local trials, peaks = {}, {}
  for index, peer in ipairs(peers) do
    trials[index] = function()
      local ns
      if peer.child then
        ns, peaks[index] = bench.child(peer.child, shape, n)
      else
        ns, peaks[index] = bench.numbers_from(("%s %s %d"):format(peer.program, shape, n))
      end
      return ns / n
    end
  end
  return bench.interleave(trials, ROUNDS, SECONDS), peaks
end

local function rows_for(n)
  local rows = {}
  for index, peer in ipairs(peers) do
    rows[index] = { index == 1 and units.count(n) or "", peer.name }
  end
  local times, peaks
  for _, shape in ipairs(bench.shapes) do
    times, peaks = measure(shape, n)
    for index, peer in ipairs(peers) do
      local target = ((TARGETS[peer.name] or {})[n] or {})[shape]
      local ratio = index > 1 and " · " .. bench.against(times[index] / times[1], ">=", target)
      table.insert(rows[index], bench.figure(times[index]) .. (ratio or ""))
    end
  end
  for index, row in ipairs(rows) do
    table.insert(row, units.bytes(peaks[index]))
  end
  return rows
end

local shape_rows = { { "Pairs", "Collector", table.unpack(bench.shapes) } }
table.insert(shape_rows[1], "Peak memory")
for _, n in ipairs(bench.sizes) do
  table.move(rows_for(n), 1, #peers, #shape_rows + 1, shape_rows)
end
bench.print("A full collection: nanoseconds a live pair · the ratio to gcsim's:", shape_rows)
print("\nPeak memory is the whole process's on random, with what it used to build the graph.")

local function measure_real(heap)
  local graph = real_heaps.graph(heap)
  local live
  local times = bench.interleave({
    function()
      local ns, _, survivors = bench.child("default", heap.path)
      live = survivors
      return ns
    end,
    function()
      return bench.numbers_from(BOEHM .. " " .. graph)
    end,
  }, ROUNDS, 2 * SECONDS)
  local ours, theirs = times[1] / live, times[2] / live
  return {
    heap.name,
    units.count(live),
    bench.figure(ours),
    bench.figure(theirs),
    bench.against(theirs / ours, ">=", REAL_TARGET),
  }
end

if has_bdwgc then
  local rows = { { "Heap", "Live objects", "gcsim", "bdwgc", "Ratio" } }
  for _, heap in ipairs(real_heaps.list()) do
    table.insert(rows, measure_real(heap))
  end
  bench.print("A full collection of a real heap, in nanoseconds an object:", rows)
  print("\ngcsim's references are 4 bytes and exact; bdwgc's are 8 and conservative.")
  print("gcsim asks the system for huge pages, and bdwgc does not.")
  print("bdwgc is timed after 12 collections, which it needs to grow its mark stack.")
end
