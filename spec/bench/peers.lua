-- gcsim's default against three other collectors, each in a process of its own.
local bench = require "spec.bench.support"
local real_heaps = require "spec.bench.real_heaps"
local units = require "gcsim.format.units"

local BOEHM = "build/bench/boehm"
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
  return bench.interleave(trials), peaks
end

for _, n in ipairs(bench.sizes) do
  local rows = { { "shape", "collector", "ns an object", "times gcsim's", "peak memory" } }
  for _, shape in ipairs(bench.shapes) do
    local times, peaks = measure(shape, n)
    for index, peer in ipairs(peers) do
      local target = ((TARGETS[peer.name] or {})[n] or {})[shape]
      table.insert(rows, {
        index == 1 and shape or "",
        peer.name,
        bench.figure(times[index]),
        bench.against(times[index] / times[1], ">=", target),
        units.bytes(peaks[index]),
      })
    end
  end
  bench.print(("A full collection of %s live pairs:"):format(units.count(n)), rows)
end
print("\nPeak memory is the whole process's, with what it used to build the graph.")

local function measure_real(heap)
  local graph = real_heaps.graph(heap)
  local live
  local times = bench.interleave {
    function()
      local ns, _, survivors = bench.child("default", heap.path)
      live = survivors
      return ns
    end,
    function()
      return bench.numbers_from(BOEHM .. " " .. graph)
    end,
  }
  local ours, theirs = times[1] / live, times[2] / live
  return {
    heap.name,
    units.count(live),
    bench.figure(ours),
    bench.figure(theirs),
    bench.figure(theirs / ours),
  }
end

if has_bdwgc then
  local rows = { { "heap", "live objects", "gcsim", "bdwgc", "times gcsim's" } }
  for _, heap in ipairs(real_heaps.list()) do
    table.insert(rows, measure_real(heap))
  end
  bench.print("A full collection of a real heap, in nanoseconds an object:", rows)
  print("\ngcsim's references are 4 bytes and exact; bdwgc's are 8 and conservative.")
  print("Both are timed after 12 collections, which bdwgc needs to grow its mark stack.")
end
