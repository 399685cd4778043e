local core = require "gcsim.core"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local ladder = require "gcsim.run.ladder"
local tables = require "gcsim.tables"

local BUMP = [[return function(mem, size)
  local top = 1
  return { alloc = function(n)
    if top + n - 1 > size then return nil end
    top = top + n
    return top - n
  end }
end]]

-- Two records of `bytes` are alive at once, and ten are allocated.
local function two_at_once(vm, params)
  vm:push_record(0, params.bytes or 80)
  for _ = 1, 9 do
    vm:push_record(0, params.bytes or 80)
    vm:pop()
  end
end

local function sizes_of(found)
  return { found.base, found.minimum, found.safe }
end

describe("gcsim.minheap", function()
  it("finds a copy reserve and a whole page", function()
    local found =
      gcsim.minheap(two_at_once, { collector = { "mark-compact", "copying", "mark-sweep" } })
    assert.same(
      { { 160, 160, 160 }, { 160, 320, 320 }, { 160, 4096, 4096 } },
      tables.map(found, sizes_of)
    )
    assert.same({ 160, "copying" }, { found[2].live_peak, found[2].options.collector })
    assert.is_nil(found[2].options.heap_size)
  end)

  it("skips no size that fits, under any collector #long", function()
    local function mixed(vm)
      local kept = vm:push_record(60)
      for _ = 1, 1000 do
        vm:push_record(0, math.random(1 << math.random(14)))
        vm:set(kept, math.random(60), vm:pop())
      end
    end
    for seed = 1, 3 do
      local settings = { seed = seed, tape = true }
      for _, found in ipairs(gcsim.minheap(mixed, { collector = "all" }, nil, settings)) do
        local sizes, outcomes = ladder.sizes(found.base, 0, 1.3 * found.safe), ""
        for _, size in ipairs(sizes) do
          local options = { collector = found.options.collector, heap_size = size }
          local fits = pcall(gcsim.run, mixed, options, nil, { seed = seed })
          outcomes = outcomes .. (fits and "y" or "n")
        end
        local expected = { sizes[outcomes:find("y")], sizes[outcomes:find(("y"):rep(12))] }
        assert.same(expected, { found.minimum, found.safe }, found.options.collector)
      end
    end
  end)

  it("goes as far as a large nursery needs", function()
    local found = gcsim.minheap(two_at_once, { collector = "scavenger", nursery_size = 4 << 20 })
    assert.near(8 << 20, found[1].safe, 1 << 19)
  end)

  it("agrees with trying every size, also where a larger heap fails", function()
    local function scattered(vm)
      for _ = 1, 30 do
        vm:push_record(0, 8 * math.random(10))
        vm:set_root(("r%d"):format(math.random(5)), vm:pop())
      end
    end
    local ragged = 0
    for seed = 1, 5 do
      local found = gcsim.minheap(scattered, { allocator = "first-fit" }, nil, { seed = seed })[1]
      local outcomes, sizes = "", { found.base } -- and then, below 800 bytes, each multiple of 16
      for size = found.base // 16 * 16 + 16, 800, 16 do
        table.insert(sizes, size)
      end
      for _, size in ipairs(sizes) do
        local options = { allocator = "first-fit", heap_size = size }
        outcomes = outcomes
          .. (pcall(gcsim.run, scattered, options, nil, { seed = seed }) and "y" or "n")
      end
      assert.equal(sizes[outcomes:find("y")], found.minimum)
      assert.equal(sizes[outcomes:find(("y"):rep(12))], found.safe)
      ragged = ragged + (found.safe > found.minimum and 1 or 0)
    end
    assert.is_true(ragged > 0)
  end)

  it("runs no size twice, whatever the collectors share", function()
    local tried = {}
    gcsim.minheap(function(vm, params)
      local options = core.options(vm)
      local key = ("%s %d %s"):format(options.collector, options.heap_size or 0, options.policy)
      assert(not tried[key], key)
      tried[key] = true
      two_at_once(vm, params)
    end, { collector = { "mark-compact", "copying" }, allocator = "all" })
    assert.is_true(tried["copying 320 grow"])
  end)

  it("sees a live peak that no collection meets", function()
    local found = gcsim.minheap(function(vm)
      vm:churn(5000)
      vm:push_record(0, 100000)
    end, { collector = "mark-compact" })[1]
    assert.equal(100000, found.live_peak)
  end)

  it("does not count what dies under a trace's lock as live", function()
    local lines = { "x T1 L1" }
    for id = 1, 50 do
      table.insert(lines, ("a T1 O%d S1000 N0\n+ T1 O%d\n- T1 O%d"):format(id, id, id))
    end
    local trace = files.temp("locked.trace", table.concat(lines, "\n") .. "\nx T1 L0\n")
    local found = gcsim.minheap(trace, { collector = "mark-compact" })[1]
    assert.same({ 1000, true }, { found.live_peak, found.live_peak_exact })
  end)

  it("ignores the scenario's own triggers, and reads a trace from its start each time", function()
    local limited = { options = { max_heap = 1, policy = "manual" }, run = two_at_once }
    assert.equal(160, gcsim.minheap(limited)[1].base)
    local trace = files.temp("a.trace", "a T1 O1 S48 N0 C1\n+ T1 O1\na T1 O2 S48 N0 C1\n")
    assert.equal(96, gcsim.minheap(trace)[1].base)
  end)

  it("sizes a collector in Lua, and gives the reason for one that never fits or fails", function()
    local function never()
      return { alloc = function() end }
    end
    local function broken()
      return {
        alloc = function()
          error("oops")
        end,
      }
    end
    local found =
      gcsim.minheap(two_at_once, { collector = { files.temp("bump.lua", BUMP), never, broken } })
    assert.same({ 160, 800, 800 }, sizes_of(found[1]))
    assert.matches("still runs out of memory", found[2].error)
    assert.matches("in a heap of 160 bytes: .*oops", found[3].error)
  end)

  it("raises the scenario's own error, and ignores a heap_size", function()
    assert.error_matches(function()
      gcsim.minheap(function(vm)
        vm:pop()
      end)
    end, "stack")
    local found = gcsim.minheap(two_at_once, { heap_size = { 100, 200 } })
    assert.same({ 1, 160 }, { #found, found[1].base })
  end)
end)

describe("a heap_size that is a multiple", function()
  it("is that much of base, and a gap where it is too small", function()
    local results =
      gcsim.compare(two_at_once, { collector = "copying", heap_size = { "1.99x", "2x" } })
    assert.same({ 319, "out-of-memory" }, { results[1].options.heap_size, results[1].too_small })
    assert.same(
      { 320, 160, 2 },
      { results[2].options.heap_size, results[2].base_heap, results[2].heap_multiple }
    )
    assert.equal(8, results[2].stats.collections)
  end)

  it("is a gap where the run thrashes", function()
    local function crowded(vm)
      vm:build("list", 1000)
      vm:churn(5000)
    end
    local base = gcsim.minheap(crowded, { collector = "mark-compact" })[1].base
    local tight = ("%.6fx"):format(24020 / base)
    local result = gcsim.compare(crowded, { collector = "mark-compact", heap_size = { tight } })[1]
    assert.equal("thrashing", result.too_small)
  end)

  it("follows the alignment", function()
    local grid = { collector = "mark-compact", alignment = { 1, 16 }, heap_size = "1x" }
    local results = gcsim.compare(two_at_once, grid, { bytes = 17 })
    assert.same({ 34, 64 }, { results[1].base_heap, results[2].base_heap })
  end)

  it("runs nothing before all the options are checked", function()
    local run = spy.new(function() end)
    assert.error(function()
      gcsim.compare(function()
        run()
      end, { heap_size = { "1x", -1 } })
    end)
    assert.spy(run).was_not_called()
  end)
end)

describe("a collector's file", function()
  it("runs beside the built-in ones, under its path", function()
    local path = files.temp("bump.lua", BUMP)
    local results = gcsim.compare(two_at_once, { collector = { "all", path }, heap_size = 8192 })
    local last = results[#gcsim.collectors() + 1]
    assert.same(
      { path, "lua", 10 },
      { last.options.collector, last.options.strategy, last.stats.objects }
    )
    assert.is_string(last.collector_digest)
    assert.equal(1, #gcsim.compare("tour", { collector = path, heap_size = 8192 }))
  end)
end)
