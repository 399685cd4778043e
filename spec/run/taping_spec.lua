local gcsim = require "gcsim"
local files = require "spec.support.files"
local process = require "spec.support.process"
local tables = require "gcsim.tables"

local GRID = { collector = { "mark-sweep", "copying" } }

local function counters(result)
  local stats = tables.merge(result.stats)
  for name in pairs(stats) do
    stats[name] = not name:find("_ns$") and stats[name] or nil
  end
  return stats
end

local function counting(fields)
  local scenario = tables.merge(fields, { runs = 0 })
  function scenario.run(vm)
    scenario.runs = scenario.runs + 1
    vm:push_pair(1, math.random(1000))
    vm:churn(math.random(5000))
  end
  return scenario
end

describe("the tape", function()
  it("is used when the caller asks, or else the scenario", function()
    for _, case in ipairs {
      { fields = {}, settings = {}, taped = false },
      { fields = {}, settings = { tape = true }, taped = true },
      { fields = { tape = true }, settings = {}, taped = true },
      { fields = { tape = true }, settings = { tape = false }, taped = false },
    } do
      local scenario = counting(case.fields)
      local results = gcsim.compare(scenario, GRID, nil, case.settings)
      assert.same({ case.taped, case.taped and 1 or 2 }, { results[2].taped, scenario.runs })
      assert.same(counters(gcsim.run(scenario, { collector = "copying" })), counters(results[2]))
      assert.equal(case.taped, gcsim.minheap(scenario, nil, nil, case.settings)[1].taped)
      assert.equal(case.settings.tape == true, gcsim.run(scenario, nil, nil, case.settings).taped)
    end
  end)

  it("is used for a trace", function()
    local trace = files.temp("a.trace", "a T1 O1 S48 N0 C1\n+ T1 O1\na T1 O2 S48 N0 C1\n")
    local result = gcsim.compare(trace, GRID)[1]
    assert.is_true(result.taped)
    assert.same(counters(gcsim.run(trace)), counters(result))
  end)

  it(
    "is not used unasked beside a marker or a policy in Lua, which may share math.random",
    function()
      local function policy(record)
        return record.live + math.random(500)
      end
      local params = { requests = 2000, capacity = 200 }
      local result = gcsim.compare("lru-cache", { policy = { policy } }, params)[1]
      assert.is_false(result.taped)
      assert.same(counters(gcsim.run("lru-cache", { policy = policy }, params)), counters(result))
      local marker = { strategy = { "stack", "spec/check/right/recursive.lua" } }
      assert.is_false(gcsim.compare("article", marker, { garbage = 10 })[1].taped)
      assert.is_true(gcsim.compare("article", marker, { garbage = 10 }, { tape = true })[1].taped)
    end
  )

  it("gives way if the scenario shares math.random with a collector in Lua", function()
    local dicey = files.temp(
      "dicey.lua",
      [[return function(mem, size)
      local top = 1
      return { alloc = function(n)
        top = top + n + math.random(3)
        return top <= size and top - n or nil
      end }
    end]]
    )
    local options = { collector = dicey, heap_size = 100000 }
    for draws, taped in pairs { [math.random] = false, [math.abs] = true } do
      local function scenario(vm)
        for _ = 1, 20 do
          vm:churn(draws(9))
        end
      end
      local result = gcsim.run(scenario, options, nil, { tape = true })
      assert.equal(taped, result.taped)
      assert.same(counters(gcsim.run(scenario, options)), counters(result))
      assert.equal(
        taped,
        gcsim.minheap(scenario, { collector = dicey }, nil, { tape = true })[1].taped
      )
    end
  end)

  for name, read in pairs { next = next, pairs = pairs, rawget = rawget, rawlen = rawlen } do
    it("is not used for a scenario that reads a pause's record with " .. name, function()
      local function scenario(vm)
        read(vm:collect(), name == "rawget" and "live" or nil)
      end
      assert.is_false(gcsim.run(scenario, nil, nil, { tape = true }).taped)
    end)
  end

  it("is blamed if it fails where the script meets no error", function()
    for _, call in ipairs { gcsim.run, gcsim.compare } do
      local bytes = 10000
      local function fickle(vm)
        vm:push_record(0, 100)
        vm:push_record(0, bytes - 9900)
        bytes = 9908
      end
      assert.error_matches(function()
        call(fickle, { heap_size = 200, allocator = "first-fit" }, nil, { tape = true })
      end, "tape of scenario fails where its script does not: out of memory")
    end
  end)

  it("is not used for a scenario that may share variables with its own policy", function()
    local collections = 0
    local function policy()
      collections = collections + 1
      return 10
    end
    local function run(vm)
      for _ = 1, 1000 do
        vm:churn(collections < 3 and 1 or 0)
      end
    end
    local scenario = { options = { threshold = 10, policy = policy }, run = run }
    local result = gcsim.run(scenario, nil, nil, { tape = true })
    assert.same({ false, 31 }, { result.taped, result.stats.allocated })
  end)

  for _, grid in ipairs {
    { max_heap = { 10, 100 } },
    { max_heap = { 160, 1600 }, unit = "bytes" },
    { heap_size = { 160, 1600 }, allocator = "first-fit" },
  } do
    it("is recorded in no more room than the runs have: " .. tables.keys(grid)[1], function()
      local most = 0
      local function hoard(vm)
        for count = 1, 1000 do
          vm:push_int(count)
          most = math.max(most, count)
        end
      end
      assert.matches("out of memory", gcsim.compare(hoard, grid, nil, { tape = true })[2].error)
      assert.equal(100, most)
    end)
  end

  it("takes only true or false", function()
    assert.error_matches(function()
      gcsim.run("tour", nil, nil, { tape = 1 })
    end, "true or false")
  end)

  it("leaves a failure to the script, which knows its line", function()
    local path = files.temp("big.lua", "return function(vm)\n  vm:push_record(0, 100)\nend")
    local grid = { allocator = "first-fit", heap_size = { 50, 500 } }
    local results = gcsim.compare(path, grid, nil, { tape = true })
    assert.matches("big.lua:2: out of memory", results[1].error)
    assert.same(
      { true, true, "out-of-memory" },
      { results[1].taped, results[2].taped, results[1].too_small }
    )
  end)

  it("gives way, in every row, to a script that catches its failure", function()
    local function modest(vm)
      vm:push_record(0, 32)
      pcall(vm.push_record, vm, 0, 1000)
    end
    local grid = { allocator = "first-fit", heap_size = { 5000, 50 } }
    local results = gcsim.compare(modest, grid, nil, { tape = true })
    assert.same({ false, false }, { results[1].taped, results[2].taped })
    assert.same({ 2, 1 }, { results[1].stats.objects, results[2].stats.objects })
    local found = gcsim.minheap(modest, nil, nil, { tape = true })[1] -- the tape needs two pages
    assert.same({ false, 1032, 4096 }, { found.taped, found.base, found.minimum })
  end)
end)

describe("the command", function()
  local function stderr(arguments, source)
    local run = process.run("gcsim " .. arguments, { stdin = source })
    assert.equal(0, run.status, run.stderr)
    return run.stderr
  end

  it("names the call that keeps a scenario off the tape", function()
    local nosy = "return function(vm)\n  vm:stats()\nend"
    for _, start in ipairs { "run", "compare --strategy stack --repeat 1", "minheap" } do
      assert.matches("cannot be taped.*vm:stats.*:2", stderr(start .. " --tape -", nosy))
    end
  end)

  it("suggests the tape where the script takes most of the time", function()
    local slow = "return function(vm) for _ = 1, 3e6 do end vm:push_int(1) end"
    local compare = "compare - --strategy stack --repeat 1"
    assert.matches("script took.*%-%-tape", stderr(compare, slow))
    assert.equal("", stderr(compare .. " --tape false", slow))
    assert.equal("", stderr(compare .. " --tape", slow))
  end)
end)
