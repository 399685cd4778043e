-- The oracle is the script itself: a replay must leave the same counters, heap and error.
local configurations = require "spec.support.configurations"
local files = require "spec.support.files"
local programs = require "spec.tape.programs"
local scenarios = require "gcsim.run.scenario"
local support = require "spec.tape.support"
local traces = require "spec.import.traces"
local union = require "spec.support.union"

-- Small, so that a short program meets many pauses of every kind.
local function options_of(configuration, more)
  local options = {
    collector = configuration.collector,
    strategy = configuration.strategy,
    barrier = configuration.barrier,
    threshold = 150,
    nursery = 70,
    step = 30,
    block_size = 512,
    line_size = 64,
  }
  return union(options, more)
end

local VARIANTS = {
  {},
  { heap_size = 24000 },
  { heap_size = 14000, allocator = "first-fit", policy = "manual" },
  { heap_size = 120000, allocator = "size-classes" },
  { heap_size = 20000, allocator = "best-fit", alignment = 16 },
  { heap_size = 20000, allocator = "next-fit", policy = "manual" },
  { unit = "bytes", threshold = 3000, max_heap = 16000, verify = true },
  { policy = "interval", threshold = 7 },
}

-- Counts the outcomes by their kind of error, so that a spec can show that it met what it is about.
local function assert_equal_runs(program, list, variants, met)
  local tape <close> = support.record(program)
  for _, configuration in ipairs(list) do
    for index, variant in ipairs(variants) do
      local options = options_of(configuration, variant)
      local expected, replayed = support.outcome(options, program), support.replayed(options, tape)
      expected.error = expected.error and expected.error:gsub("^.*%.trace: line %d+: ", "")
      assert.same(expected, replayed, ("%s, variant %d"):format(configuration.name, index))
      met[expected.kind or "none"] = (met[expected.kind or "none"] or 0) + 1
      met.pauses = (met.pauses or 0) + #expected.history
    end
  end
end

local function check_seeds(seeds, traits, list, variants)
  local met = {}
  for seed = 1, seeds do
    assert_equal_runs(programs.random(seed, traits), list, variants, met)
  end
  assert.is_true(met.pauses > 0)
  return met
end

describe("a replay equals the script", function()
  it("on a random program, under every collector and barrier", function()
    local variants = { VARIANTS[1], VARIANTS[2] }
    assert.is_true(check_seeds(1, { steps = 400 }, configurations.collectors, variants).none > 0)
  end)

  it("on longer ones, with every policy's unit and every allocator #long", function()
    local met = check_seeds(6, { steps = 1500 }, configurations.collectors, VARIANTS)
    assert.is_true(met.none > 0 and met["out-of-memory"] > 0)
  end)

  it("under every strategy #long", function()
    local variants = { { threads = 1 } }
    assert.is_true(check_seeds(3, { steps = 1500 }, configurations.all, variants).none > 0)
  end)

  it("with a collection before every allocation", function()
    local variants = { { stress = true } }
    assert.is_true(check_seeds(1, { steps = 40 }, configurations.collectors, variants).none > 0)
  end)

  it("when a program forgets to root its objects", function()
    local met = check_seeds(
      4,
      { steps = 300, carelessness = 0.1 },
      configurations.collectors,
      { {} }
    )
    assert.is_true(met.freed > 0)
  end)

  it("when many programs do #long", function()
    local traits = { steps = 1500, carelessness = 0.01 }
    local met = check_seeds(30, traits, configurations.collectors, { VARIANTS[1], VARIANTS[2] })
    assert.is_true(met.freed > 0 and met.none > 0)
  end)

  it("under a marker and a policy in Lua", function()
    local function policy(record)
      return record.live + 40
    end
    local variant = { strategy = dofile("spec/check/right/stack.lua"), policy = policy }
    local list = { { name = "mark-sweep" }, { name = "generational", collector = "generational" } }
    assert.is_true(check_seeds(1, { steps = 300 }, list, { variant }).none > 0)
  end)

  for _, name in ipairs { "cheney", "counting", "lazy", "sliding", "sticky" } do
    it(("under the collector in Lua called %s #long"):format(name), function()
      local path = ("spec/mirror/collectors/%s.lua"):format(name)
      local list, variants =
        { { name = path } }, { { collector = dofile(path), heap_size = 20000 } }
      assert.is_true(check_seeds(2, { steps = 300, is_weak = false }, list, variants).pauses > 0)
      check_seeds(6, { steps = 300, is_weak = false, carelessness = 0.1 }, list, variants)
    end)
  end

  for name, params in pairs {
    gcbench = { depth = 6 },
    ["binary-trees"] = { depth = 6 },
    ["lru-cache"] = { capacity = 100, keys = 400, requests = 2000 },
    phases = { steps = 5, chunk = 50, garbage = 300 },
  } do
    it(("on %s #long"):format(name), function()
      local run = scenarios.open(name).define().run
      local function program(vm)
        math.randomseed(1)
        run(vm, params)
      end
      local variants, met = { {}, { heap_size = 4100000 }, { heap_size = 30000 } }, {}
      assert_equal_runs(program, configurations.collectors, variants, met)
      assert.is_true(met.none > 0)
    end)
  end

  it("on a trace, with its threads and locks", function()
    math.randomseed(1)
    local text = traces.random(600):gsub("\n([-wc] T%d)", function(start)
      return ({ "\nx T1 L1", "\nx T1 L0", "\nx T1 L0" })[math.random(3)] .. "\n" .. start
    end)
    local path, met = files.temp("random.trace", text), {}
    local function program(vm)
      vm:replay(path)
      vm:collect()
    end
    local variants =
      { { threshold = 20, nursery = 9 }, { heap_size = 4000, allocator = "first-fit" } }
    assert_equal_runs(program, configurations.collectors, variants, met)
    assert.is_true(met.none > 0)
  end)
end)
