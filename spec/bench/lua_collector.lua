-- Cheney's collector in Lua beside the built-in one, in heaps of the same size.
local bench = require "spec.bench.support"
local cheney = require "spec.mirror.collectors.cheney"
local gcsim = require "gcsim"
local trees = require "gcsim.scenarios.binary-trees"
local units = require "gcsim.format.units"

local DEPTH, TARGET = 10, 15
local LIVE_BYTES = 24 * (1 << DEPTH + 2) -- the pairs of the largest tree

-- The whole run by the wall clock, so the checks that gcsim's own figures leave out are in it.
local function trial(options, counts)
  return function()
    local vm <close> = gcsim.new(options)
    local ns = bench.time(trees.run, vm, { depth = DEPTH })
    table.insert(counts, vm:stats().collections)
    return ns
  end
end

local rows = { { "heap", "collections", "Lua", "built-in", "ratio", "to no heap_size" } }
for _, multiple in ipairs { 2, 4, 16 } do
  local bytes, counts = multiple * LIVE_BYTES, {}
  local lua, built_in, unlimited = table.unpack(bench.interleave({
    trial({ collector = cheney, heap_size = bytes }, counts),
    trial({ collector = "copying", heap_size = bytes }, counts),
    trial({ collector = "copying" }, counts),
  }, 3 * bench.rounds))
  table.insert(rows, {
    units.bytes(bytes),
    ("%d, %d"):format(counts[1], counts[2]),
    units.time(lua),
    units.time(built_in),
    bench.against(lua / built_in, "<=", TARGET),
    bench.against(lua / unlimited, "<=", TARGET),
  })
end
bench.print("binary-trees at depth 10, with Cheney's collector in Lua and with copying:", rows)
