local files = require "spec.support.files"
local gcsim = require "gcsim"
local tables = require "gcsim.tables"

local function churn(vm)
  vm:churn(100)
end

local function labels(results, ...)
  local names = { ... }
  return tables.map(results, function(result)
    local values = tables.map(names, function(name)
      return result.options[name]
    end)
    return table.concat(values, " ")
  end)
end

describe("gcsim.compare", function()
  it("has a result for each combination, in order", function()
    local grid = { threshold = { 10, 50 }, strategy = { "stack", "queue" }, max_heap = 500 }
    local results = gcsim.compare(churn, grid)
    assert.same(
      { "stack 10 500", "stack 50 500", "queue 10 500", "queue 50 500" },
      labels(results, "strategy", "threshold", "max_heap")
    )
    assert.same({ 9, 1 }, { results[3].stats.collections, results[4].stats.collections })
    assert.same({ threshold = { 10, 50 }, strategy = { "stack", "queue" }, max_heap = 500 }, grid)
  end)

  it("compares all strategies when there is no list", function()
    assert.same(gcsim.strategies(), labels(gcsim.compare(churn), "strategy"))
    assert.same(gcsim.strategies(), labels(gcsim.compare(churn, { threshold = 5 }), "strategy"))
    assert.equal(1, #gcsim.compare(churn, { threshold = { 5 } }))
    assert.equal(1, #gcsim.compare(churn, { strategy = "stack" }))
  end)

  it("gives a configuration that fails an error in place of stats", function()
    local grid = { strategy = { "recursive", "stack" }, max_depth = 10 }
    local results = gcsim.compare("shapes", grid, { shape = "list", n = 100 })
    assert.matches("max_depth", results[1].error)
    assert.is_nil(results[1].stats)
    assert.same({ 1, "recursive" }, { results[1].format, results[1].options.strategy })
    assert.equal(100, results[2].stats.objects)
  end)

  it("leaves out a strategy that the collector cannot use", function()
    local grid = { collector = { "mark-sweep", "copying" }, strategy = { "stack", "queue" } }
    assert.same(
      { "mark-sweep stack", "mark-sweep queue", "copying queue" },
      labels(gcsim.compare(churn, grid), "collector", "strategy")
    )
    assert.same({ "queue" }, labels(gcsim.compare(churn, { collector = "copying" }), "strategy"))
  end)

  it("refuses a wrong grid before anything runs", function()
    local many = {}
    for i = 1, 101 do
      many[i] = i + 1
    end
    for pattern, grid in pairs {
      ["copying cannot use stack, only queue"] = { collector = "copying", strategy = { "stack" } },
      ["stak"] = { collector = "copying", strategy = { "queue", "stak" } },
      ["threshold"] = { threshold = { 10, -1 } },
      ["at least one"] = { threshold = {} },
      ["a list"] = { threshold = { 1, nil, 3 } },
      ["more than 10000"] = { threshold = many, growth = many },
    } do
      local run = spy.new(function() end)
      local ok, problem = pcall(function()
        gcsim.compare(function()
          run()
        end, grid)
      end)
      assert.is_false(ok)
      assert.matches("compare_spec.lua:%d+: .*" .. pattern, problem)
      assert.spy(run).was_not_called()
    end
  end)

  it("loads a file afresh, with its own globals and the same random numbers", function()
    local path = files.temp(
      "stateful.lua",
      [[
      local runs, drawn = 0, math.random(1000)
      return function(vm)
        runs, leaked = runs + 1, (leaked or 0) + 1
        _G.leaked_too = true
        vm:churn(runs * leaked * drawn + math.random(1000))
      end]]
    )
    local results = gcsim.compare(path, { threshold = { 1e4, 2e4, 3e4 } }, nil, { repeats = 2 })
    local alone = gcsim.run(path).stats.allocated
    for _, result in ipairs(results) do
      assert.equal(alone, result.stats.allocated)
    end
    assert.is_nil(rawget(_G, "leaked") or rawget(_G, "leaked_too"))
  end)

  it("interleaves repeats in changing order, and does not repeat a failure", function()
    local order = ""
    gcsim.compare(function(vm)
      order = order .. vm:threshold()
      assert(vm:threshold() ~= 3)
    end, { threshold = { 1, 2, 3 } }, nil, { repeats = 30 })
    assert.equal("123", order:sub(1, 3))
    local rounds = {}
    for round in order:sub(4):gmatch("..") do
      rounds[round] = (rounds[round] or 0) + 1
    end
    assert.equal(29, rounds["12"] + rounds["21"])
    assert.equal(3 + 2 * 29, #order)
  end)

  it("runs again what was disturbed, and keeps the better try", function()
    local runs = 0
    local function waits_once()
      runs = runs + 1
      return runs == 1 and os.execute("sleep 0.2")
    end
    local result = gcsim.compare(waits_once, { strategy = "stack" }, nil, { retries = 1 })[1]
    assert.same({ 2, 1, 1 }, { runs, result.retries, #result.samples })
    assert.is_true(result.samples[1].lost_ns < 200000000)
  end)

  it("reports the run with the median time in pauses, and the times of all", function()
    local result = gcsim.compare(churn, { threshold = { 10 } }, nil, { repeats = 7 })[1]
    local times = tables.map(result.samples, function(sample)
      return sample.pause_ns
    end)
    table.sort(times)
    assert.equal(7, #times)
    assert.equal(times[4], result.stats.pause_ns)
  end)
end)
