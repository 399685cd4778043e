-- The two costs that a heap hides when it is all live and has one handle: freeing, and handles.
local bench = require "spec.bench.support"
local gcsim = require "gcsim"
local units = require "gcsim.format.units"

local function take_handles(vm)
  for _ in vm:objects() do -- luacheck: ignore 542
  end
end

local function all_live(shape, n, handles)
  local vm <close> = gcsim.new { policy = "manual" }
  vm:build(shape, n)
  if handles then
    take_handles(vm)
  end
  vm:collect()
  return bench.time_collect(vm, n) / n
end

-- The dead half is a second graph. All that the sweep leaves to the allocator is to find the free
-- cells, so `refill` adds the time to allocate in every one of them.
local function half_dead(shape, n, handles, refill)
  local vm <close> = gcsim.new { policy = "manual" }
  vm:build(shape, n // 2)
  vm:build(shape, n // 2)
  if handles then
    take_handles(vm)
  end
  vm:collect()
  vm:pop()
  local ns = bench.time_collect(vm, n // 2)
  return (ns + (refill and bench.time(vm.churn, vm, n // 2) or 0)) / n
end

local CASES = {
  { "All live", all_live },
  { "Half dead", half_dead },
  { "Half dead, refilled", half_dead, refill = true },
  { "A handle for each", all_live, handles = true },
  { "Handles, half dead", half_dead, handles = true },
}
local SECONDS = 0.5

local rows = { { "Shape" } }
for _, case in ipairs(CASES) do
  table.insert(rows[1], case[1])
end
for _, shape in ipairs(bench.shapes) do
  local trials, row = {}, { shape }
  for index, case in ipairs(CASES) do
    trials[index] = function()
      return case[2](shape, bench.largest, case.handles, case.refill)
    end
  end
  for _, ns in ipairs(bench.interleave(trials, bench.rounds, SECONDS)) do
    table.insert(row, bench.figure(ns))
  end
  table.insert(rows, row)
end
local title = "vm:collect(), in nanoseconds for each of %s objects, live or dead:"
bench.print(title:format(units.count(bench.largest)), rows)
