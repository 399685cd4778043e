-- Some strategies change their ways in a large heap: they take batches, make passes or start
-- threads. `verify` checks their marks against a walk of its own, and `stack` their counters.
local configurations = require "spec.support.configurations"
local gcsim = require "gcsim"
local shapes = require "spec.support.shapes"

local function do_nothing() end

-- Adds `n` objects of every kind, of which `records` in a hundred are records, with random links.
local function add_tangle(vm, n, records, seed)
  local draw, objects = shapes.generator(seed), {}
  local function any()
    return objects[draw(#objects) + 1]
  end
  for i = 1, n do
    local choice = draw(100)
    if choice < records then
      vm:push_record(i % 997 == 0 and 1500 or draw(i % 10 == 0 and 40 or 6))
    elseif choice < 94 or i == 1 then
      vm:push_pair(nil, nil)
    elseif choice < 97 then
      vm:push_int(i)
    elseif choice < 98 then
      vm:push_weak(any())
    else
      vm:push_ephemeron(any(), any())
    end
    objects[i] = vm:pop()
  end
  for _, obj in ipairs(objects) do
    local kind = vm:kind(obj)
    for slot = 1, (kind == "pair" or kind == "record") and vm:slots(obj) or 0 do
      vm:set(obj, slot, draw(20) > 0 and any() or nil)
    end
  end
  for _ = 1, 10 do
    vm:push(any())
    vm:set_finalizer(any(), do_nothing)
  end
end

-- The second tangle is young, and lies above marked objects.
local function figures_of_tangles(options, records)
  local n = 18000
  options.policy, options.verify = "manual", true
  local vm <close> = gcsim.new(options)
  local figures = {}
  for round, kind in ipairs { "full", "minor" } do
    add_tangle(vm, n, records, round)
    local record = vm:collect(kind)
    assert.is_true(record.marked > n // 2)
    figures[round] = { record.live, record.live_bytes, record.marked, record.edges }
  end
  return figures
end

local function agree_with_stack(collector, strategies, records)
  local wanted = figures_of_tangles({ collector = collector, strategy = "stack" }, records)
  for _, strategy in ipairs(strategies) do
    local options = { collector = collector, strategy = strategy }
    assert.same(wanted, figures_of_tangles(options, records), strategy)
  end
end

for _, configuration in ipairs(configurations.collectors) do
  local collector = configuration.collector
  if #configuration.traits.strategies > 1 then
    for name, records in pairs { pairs = 1, records = 80 } do
      local title = ("a large heap of %s under %s"):format(name, collector)
      local tag = collector == "generational" and "" or " #long"

      it(title .. " is marked alike in batches, passes and pages" .. tag, function()
        agree_with_stack(collector, { "adaptive", "elevator", "green-tea" }, records)
      end)
    end
  end
end

-- The list makes the heap large enough for threads, and lies below the tangle, marked already.
describe("parallel #threads #long", function()
  for name, records in pairs { pairs = 1, records = 80 } do
    it("shares the passes over young " .. name, function()
      local function collect(strategy, threads)
        local vm <close> = gcsim.new {
          collector = "generational",
          strategy = strategy,
          threads = threads,
          policy = "manual",
          verify = true,
        }
        vm:build("list", 250000)
        vm:collect()
        add_tangle(vm, records > 50 and 100000 or 200000, records, 1)
        local record = vm:collect("minor")
        return { record.live, record.marked, record.edges }, record.scratch_bytes
      end
      local figures, scratch_of_three = collect("parallel", 3)
      assert.same(collect("stack", 1), figures)
      assert.is_true(scratch_of_three > select(2, collect("parallel", 2)))
    end)
  end
end)

describe("the words of bitmaps that a strategy searches", function()
  local N = 30000

  -- Each gives the place in the heap of every link.
  local ORDERS = {
    falling = function(places)
      table.sort(places, function(a, b)
        return a > b
      end)
    end,
    scattered = function(places)
      local draw = shapes.generator(1)
      for i = N, 2, -1 do
        local other = draw(i) + 1
        places[i], places[other] = places[other], places[i]
      end
    end,
  }

  for name, arrange in pairs(ORDERS) do
    it(("stay in proportion to %s lists"):format(name), function()
      local vm <close> = gcsim.new { policy = "manual" }
      local links, places = {}, {}
      for i = 1, N do
        links[i], places[i] = vm:push_pair(nil, nil), i
      end
      arrange(places)
      for _, lists in ipairs { 1, 150 } do
        vm:pop(vm:height())
        for i = 1, N do
          vm:set(links[places[i]], 2, links[places[i + lists]])
        end
        for i = 1, lists do
          vm:push(links[places[i]])
        end
        for _, strategy in ipairs { "elevator", "green-tea" } do
          vm:set_strategy(strategy)
          local record = vm:collect()
          local words = record.work - record.marked - record.edges
          assert.equal(N, record.marked)
          assert.is_true(words > 0 and words <= 8 * N, strategy .. ": " .. words)
        end
      end
    end)
  end
end)

-- A stack holds a fifth of a random graph, and far less if the elevator takes over.
describe("adaptive", function()
  local N = 100000

  local function rides(vm)
    return vm:collect().worklist_peak < N // 8
  end

  it("takes the elevator in a crowded heap", function()
    local vm <close> = gcsim.new { policy = "manual" }
    vm:build("random", N)
    assert.is_true(rides(vm))
  end)

  it("leaves it once a pause has found the heap to be mostly garbage", function()
    local vm <close> = gcsim.new { policy = "manual" }
    vm:build("random", N)
    for _, expected in ipairs { true, false } do
      vm:churn(6 * N)
      assert.equal(expected, rides(vm))
    end
  end)
end)
