-- The collectors side by side, at their default settings.
local bench = require "spec.bench.support"
local gcsim = require "gcsim"
local units = require "gcsim.format.units"

local LIVE, GARBAGE = 1000000, 20000000

local function by_collector(scenario, params)
  local grid, stats = { collector = gcsim.collectors() }, {}
  for index, result in ipairs(gcsim.compare(scenario, grid, params, { repeats = bench.rounds })) do
    stats[index] = assert(result.stats, result.error)
    stats[result.options.collector] = result.stats
  end
  return stats
end

local rows = {
  {
    "scenario",
    "collector",
    "allocations / µs",
    "in pauses",
    "p99 pause",
    "max pause",
    "peak heap",
  },
}
local function add_rows(name, found)
  for index, collector in ipairs(gcsim.collectors()) do
    local stats = found[index]
    table.insert(rows, {
      index == 1 and name or "",
      collector,
      bench.figure(stats.allocated / stats.elapsed_ns * 1000),
      units.time(stats.pause_ns),
      units.time(stats.pause_p99_ns),
      units.time(stats.pause_max_ns),
      units.count(stats.peak_objects),
    })
  end
end

for _, scenario in ipairs { "article", "binary-trees", "gcbench", "lru-cache", "phases" } do
  add_rows(scenario, by_collector(scenario))
end
bench.print("The bundled scenarios:", rows)

local claims = { { "", table.unpack(bench.shapes) } }
local function claim(index, name, value, target)
  claims[index] = claims[index] or { name }
  table.insert(claims[index], bench.against(value, "<=", target))
end

local function run_beside(shape, collector)
  local vm <close> = gcsim.new { collector = collector }
  vm:build(shape, LIVE)
  local first, second = vm:collect(), vm:collect()
  vm:reset_stats()
  vm:churn(GARBAGE)
  local stats = vm:stats()
  stats.second_over_first, stats.most_work = second.mark_ns / first.mark_ns, 0
  vm:on_collect(function(record)
    stats.most_work = math.max(stats.most_work, record.work)
  end)
  vm:churn(GARBAGE)
  return stats
end

for _, shape in ipairs(bench.shapes) do
  local base, sliced = run_beside(shape, "mark-sweep"), run_beside(shape, "incremental")
  local young = run_beside(shape, "generational")
  claim(2, "incremental: most work / step", sliced.most_work / 1000, 2)
  claim(3, "  p99 pause, % of mark-sweep's", 100 * sliced.pause_p99_ns / base.pause_p99_ns, 2)
  claim(4, "  peak heap / live", sliced.peak_objects / LIVE, 3)
  claim(5, "generational: marks and moves, %", 100 * (young.marked + young.moved) / base.marked, 10)
  claim(6, "copying: second copy / first", run_beside(shape, "copying").second_over_first)
end
bench.print("A million live pairs, and 20 million short-lived ints:", claims)

-- Each finalizer makes another due, and starts collections while the rest still wait.
local function ns_a_finalizer(collector, count)
  local vm <close> = gcsim.new { collector = collector }
  local function second() end
  local function first()
    vm:set_finalizer(vm:push_int(1), second)
    vm:pop()
    vm:churn(100)
  end
  local record = vm:push_record(count)
  for slot = 1, count do
    vm:set(record, slot, slot)
    vm:set_finalizer(vm:get(record, slot), first)
  end
  vm:pop()
  return bench.time(vm.collect, vm) / count
end

local finalizers = { { "", "each of 10,000", "each of 100,000", "growth" } }
for _, collector in ipairs { "mark-sweep", "generational" } do
  local function trial(count)
    return function()
      return ns_a_finalizer(collector, count)
    end
  end
  local few, many = table.unpack(bench.interleave { trial(10000), trial(100000) })
  local growth = bench.against(many / few, "<=", 2)
  table.insert(finalizers, { collector, units.time(few), units.time(many), growth })
end
bench.print("Finalizers that set finalizers:", finalizers)
