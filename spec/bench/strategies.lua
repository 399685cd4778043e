-- Every strategy on the same heap: the four shapes, and real heaps.
local bench = require "spec.bench.support"
local gcsim = require "gcsim"
local real_heaps = require "spec.bench.real_heaps"
local units = require "gcsim.format.units"

local SECONDS = 0.3
local LONG_NS = 4e8 -- beside so long a collection, growing a worklist is nothing
local strategies = gcsim.strategies()
local default = gcsim.new():strategy()

-- By strategy: nanoseconds an object, or false if it ran out of depth; and scratch bytes.
local function measure(vm)
  local live = vm:collect().live
  local trials, times, scratch = {}, {}, {}
  for index, strategy in ipairs(strategies) do
    trials[index] = function()
      vm:set_strategy(strategy)
      local ok, ns, record = pcall(bench.time_collect, vm, live)
      if not ok then
        assert(tostring(ns):find("max_depth"), ns)
        return nil
      elseif ns < LONG_NS then -- again, with its own worklist warm
        ns, record = bench.time_collect(vm, live)
      end
      scratch[strategy] = record.scratch_bytes
      return ns / live
    end
  end
  local rounds = bench.rounds * math.max(5, 100000 // live)
  for index, ns in ipairs(bench.interleave(trials, rounds, SECONDS)) do
    times[strategies[index]] = ns
  end
  return { times = times, scratch = scratch }
end

local function best_on_one_thread(times)
  local best = math.huge
  for strategy, ns in pairs(times) do
    best = strategy ~= "parallel" and ns and math.min(best, ns) or best
  end
  return best
end

-- `heaps` is a list of { name, fill }, and `targets` says whether they apply at this size.
local function compare(title, heaps, targets)
  local rows = { { "" } }
  for index, strategy in ipairs(strategies) do
    rows[index + 1] = { strategy }
  end
  local to_best, to_parallel = { "default / best" }, { "parallel / default" }
  for _, heap in ipairs(heaps) do
    local vm <close> = gcsim.new()
    heap.fill(vm)
    local found = measure(vm)
    table.insert(rows[1], heap.name)
    for index, strategy in ipairs(strategies) do
      local ns = found.times[strategy]
      local cell = ns
        and ("%s · %s"):format(bench.figure(ns), units.bytes(found.scratch[strategy]))
      table.insert(rows[index + 1], cell or "too deep")
    end
    local ns = found.times[default]
    local limit = targets and heap.name == "random" and 0.71 or 1.1
    table.insert(
      to_best,
      bench.against(ns / best_on_one_thread(found.times), "<=", targets and 1.3)
    )
    table.insert(to_parallel, bench.against(found.times.parallel / ns, "<=", limit))
  end
  table.insert(rows, to_best)
  table.insert(rows, to_parallel)
  bench.print(title .. ": nanoseconds an object for vm:collect() · scratch memory:", rows)
end

for _, n in ipairs { 500, table.unpack(bench.sizes) } do
  local shapes = {}
  for index, shape in ipairs(bench.shapes) do
    local function fill(vm)
      vm:build(shape, n)
    end
    shapes[index] = { name = shape, fill = fill }
  end
  compare(units.count(n) .. " pairs", shapes, n == 10000000)
end

local heaps = real_heaps.list()
for _, heap in ipairs(heaps) do
  function heap.fill(vm)
    vm:load(heap.path)
  end
end
if heaps[1] then
  compare("Real heaps", heaps)
end
