-- Runs that only count give what the same runs give one at a time.
local compare = require "gcsim.run.compare"
local core = require "gcsim.core"
local experiments = require "gcsim.run.experiment"
local gcsim = require "gcsim"
local tables = require "gcsim.tables"
local tapes = require "gcsim.run.tape"

local PARAMS = { phases = 3, allocations = 2000, live_bytes = 50000 }
local GRID = { collector = "all", heap_size = { 40000, 200000, 1000000 } }

local function outcomes(results)
  return tables.map(results, function(result)
    local stats = tables.merge(result.stats or {}, { too_small = result.too_small })
    for name in pairs(stats) do
      stats[name] = not name:find("_ns$") and stats[name] or nil
    end
    return stats
  end)
end

local function count(scenario, grid, params)
  local experiment <close> = experiments.open(scenario, { tape = true })
  experiment:set_params(params)
  return compare.count_all(experiment, (compare.plan(experiment, grid)))
end

local function replace(holder, name, value)
  local original = holder[name]
  holder[name] = value
  return setmetatable({}, {
    __close = function()
      holder[name] = original
    end,
  })
end

local function machine(cores, bytes)
  return replace(core, "capacity", function()
    return cores, bytes
  end)
end

local tape_methods = getmetatable(assert(tapes.record(function() end)))

describe("runs that only count #threads", function()
  local expected = outcomes(gcsim.compare("fragments", GRID, PARAMS, { tape = false }))

  for _, cores in ipairs { 1, 7 } do
    it(("give the script's counters on %d cores"):format(cores), function()
      local _ <close> = machine(cores, 1e12)
      local results = count("fragments", GRID, PARAMS)
      assert.same(expected, outcomes(results))
      assert.same({ "out-of-memory", true }, { results[1].too_small, results[3].untimed })
    end)
  end

  it("give them where the system has no threads", function()
    local _ <close> = replace(tape_methods, "start", function() end)
    assert.same(expected, outcomes(count("fragments", GRID, PARAMS)))
  end)

  it("take every core, as far as memory allows", function()
    for bytes, most_expected in pairs { [1e12] = 4, [1000] = 1 } do
      local most, await = 0, core.await_replay
      local _ <close> = machine(4, bytes)
      local _ <close> = replace(core, "await_replay", function(...)
        most = math.max(most, select("#", ...))
        return await(...)
      end)
      count("fragments", GRID, PARAMS)
      assert.equal(most_expected, most)
    end
  end)

  it("do not run in a heap that is smaller than the live objects", function()
    local _ <close> = replace(tape_methods, "start", error)
    local result = count("fragments", { heap_size = { "0.5x" } }, PARAMS)[1]
    assert.matches("this collector needs .* for the live objects alone", result.error)
    assert.equal("out-of-memory", result.too_small)
  end)

  it("all stop at Ctrl-C", function()
    local experiment <close> = experiments.open(function(vm)
      vm:build("list", 20000)
      vm:churn(1000000)
    end, { tape = true })
    local plan = compare.plan(experiment, { policy = "fixed", threshold = { 1, 2, 3 } })
    local _ <close> = replace(core, "await_replay", function()
      error("interrupted!", 0)
    end)
    assert.has_error(function()
      compare.count_all(experiment, plan) -- each would take minutes
    end, "interrupted!")
  end)

  it("leave a failure to the script, which may catch it", function()
    local function modest(vm)
      pcall(vm.push_record, vm, 0, 1000)
    end
    local results = count(modest, { allocator = "first-fit", heap_size = { 5000, 50 } })
    assert.same({ false, false }, { results[1].taped, results[2].taped })
    assert.same({ 1, 0 }, { results[1].stats.objects, results[2].stats.objects })
  end)

  it("run alone where they call Lua", function()
    local grid = { strategy = { "stack", "spec/check/right/recursive.lua" } }
    local results = count("article", grid, { garbage = 2000 })
    assert.equal(results[1].stats.marked, results[2].stats.marked)
    assert.same({ true }, { results[1].untimed, results[2].untimed })
  end)
end)
