local files = require "spec.support.files"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"
local process = require "spec.support.process"

local function collect_shape(options, shape, n)
  local vm <close> = gcsim.new(options)
  vm:build(shape, n)
  local record = vm:collect()
  assert.same({ n, n }, { record.live, record.marked })
  return record
end

describe("every strategy", function()
  it("can follow any other on one heap", function()
    local vm <close> = gcsim.new { verify = true }
    vm:build("random", 3000)
    for _, strategy in ipairs(gcsim.strategies()) do
      vm:set_strategy(strategy)
      vm:churn(10)
      local record = vm:collect()
      assert.same({ strategy, strategy }, { vm:strategy(), record.strategy })
      assert.same({ 3000, 3000, 10 }, { record.marked, record.live, record.freed })
    end
    inspect.refuses({ "fastest", table.unpack(gcsim.strategies()) }, vm, "set_strategy", "fastest")
  end)

  it("but bounded and reversal reads each slot once", function()
    for _, strategy in ipairs(gcsim.strategies()) do
      if strategy ~= "bounded" and strategy ~= "reversal" then
        assert.equal(4000, collect_shape({ strategy = strategy }, "random", 2000).edges, strategy)
      end
    end
  end)

  it("but recursive marks a list of a million pairs", function()
    for _, strategy in ipairs(gcsim.strategies()) do
      if strategy ~= "recursive" then
        collect_shape({ strategy = strategy }, "list", 1000000)
      end
    end
  end)
end)

describe("recursive", function()
  it("takes a frame for each level, on either slot", function()
    for slot = 1, 2 do
      local vm <close> = gcsim.new { strategy = "recursive" }
      vm:push(nil)
      for _ = 1, 500 do
        local rest = vm:pop()
        vm:push_pair(slot == 1 and rest or nil, slot == 2 and rest or nil)
      end
      local record = vm:collect()
      assert.equal(500, record.worklist_peak)
      assert.is_true(record.scratch_bytes >= 16 * 499)
    end
    assert.equal(10, collect_shape({ strategy = "recursive" }, "tree", 1023).worklist_peak)
  end)

  it("goes as deep as max_depth and no deeper", function()
    local options = { strategy = "recursive", max_depth = 123 }
    collect_shape(options, "list", 123)
    local vm <close> = gcsim.new(options)
    vm:build("list", 124)
    inspect.refuses({ "max_depth", "123" }, vm, "collect")
  end)

  for _, collector in ipairs { "mark-sweep", "mark-compact", "generational" } do
    it("changes nothing when it gives up under " .. collector, function()
      local vm <close> = gcsim.new { collector = collector, strategy = "recursive", max_depth = 50 }
      local head = vm:build("list", 100)
      vm:churn(5)
      vm:set_threshold(0)
      inspect.refuses("max_depth", vm, "collect")
      inspect.refuses("max_depth", vm, "collect", "minor")
      inspect.refuses("max_depth", vm, "push_pair", 1, 2)
      assert.same({ 105, 0 }, { vm:count(), vm:stats().collections })
      vm:set(head, "right", nil)
      assert.equal(104, vm:collect().freed)
    end)
  end

  it("leaves a list of 10 million pairs intact #long", function()
    local vm <close> = gcsim.new { strategy = "recursive" }
    vm:build("list", 1e7)
    inspect.raises("max_depth", vm.collect, vm)
    vm:set_strategy("stack")
    assert.equal(1e7, vm:collect().live)
  end)

  for _, kilobytes in ipairs { 256, 8000 } do
    it(("cannot overflow a C stack of %d KB"):format(kilobytes), function()
      local result = process.lua(
        [[
          local vm = require("gcsim").new { strategy = "recursive", max_depth = 1e8 }
          vm:build("list", 2e6)
          local function nested(depth)
            if depth > 0 then return select(2, pcall(nested, depth - 1)) end
            return select(2, pcall(vm.collect, vm))
          end
          print(nested(0))
          print(coroutine.wrap(nested)(100))
        ]],
        { ulimit = { s = kilobytes } }
      )
      assert.equal(0, result.status, result.stderr)
      assert.matches("^[^\n]*max_depth[^\n]*\n[^\n]*max_depth[^\n]*\n$", result.stdout)
    end)
  end
end)

describe("stack", function()
  it("marks on push, and never pushes an int", function()
    local vm <close> = gcsim.new { strategy = "stack" }
    local record = vm:push_record(2000)
    local shared = vm:push_pair(nil, nil)
    for slot = 1, 2000 do
      vm:set(record, slot, slot % 2 == 0 and slot or shared)
    end
    vm:pop()
    assert.equal(1, vm:collect().worklist_peak)
  end)

  it("holds a path of a tree, where queue holds a level", function()
    assert.is_true(collect_shape({ strategy = "stack" }, "tree", 1023).worklist_peak <= 10)
    assert.equal(512, collect_shape({ strategy = "queue" }, "tree", 1023).worklist_peak)
  end)
end)

describe("reversal", function()
  it("takes no more space for more pairs", function()
    for _, shape in ipairs { "list", "tree", "random" } do
      local small = collect_shape({ strategy = "reversal" }, shape, 100)
      local large = collect_shape({ strategy = "reversal" }, shape, 100000)
      assert.equal(small.scratch_bytes, large.scratch_bytes)
    end
  end)
end)

describe("bounded", function()
  -- Each links `n` holders, which `holder(i)` gives, so that all hang from the first.
  local GRAPHS = {
    list = function(vm, n, holder)
      for i = 1, n - 1 do
        vm:set(holder(i), 2, holder(i + 1))
      end
    end,
    ["comb with teeth on the left"] = function(vm, n, holder)
      for i = 1, n - 1 do
        vm:set(holder(i - (i + 1) % 2), 2 - i % 2, holder(i + 1))
      end
    end,
    ["comb with teeth on the right"] = function(vm, n, holder)
      for i = 1, n - 1 do
        vm:set(holder(i - (i + 1) % 2), 1 + i % 2, holder(i + 1))
      end
    end,
    ["wide record"] = function(vm, n, holder)
      local record = vm:push_record(n - 1)
      for i = 2, n do
        vm:set(record, i - 1, holder(i))
      end
      vm:set(holder(1), 1, vm:pop())
    end,
    ["chain of wide records"] = function(vm, n, holder)
      for first = 1, n - 1, 50 do
        local record = vm:push_record(50)
        for i = first + 1, math.min(n, first + 50) do
          vm:set(record, i - first, holder(i))
        end
        vm:set(holder(first), 1, vm:pop())
      end
    end,
  }
  local N = 40000

  for name, link in pairs(GRAPHS) do
    for _, order in ipairs { "rising", "falling" } do
      it(("stays near linear on a %s at %s addresses"):format(name, order), function()
        local vm <close> = gcsim.new { strategy = "stack", worklist = 8, policy = "manual" }
        local holders = {}
        for i = 1, N do
          holders[order == "rising" and i or N + 1 - i] = vm:push_pair(nil, nil)
        end
        link(vm, N, function(i)
          return holders[i]
        end)
        vm:pop(N)
        vm:push(holders[1])

        local plain = vm:collect()
        vm:set_strategy("bounded")
        local bounded = vm:collect()
        assert.is_true(plain.live >= N)
        assert.same({ plain.live, plain.marked }, { bounded.live, bounded.marked })
        assert.is_true(bounded.worklist_peak <= 8)
        assert.is_true(bounded.edges <= 4 * plain.edges, bounded.edges / plain.edges)
      end)
    end
  end

  it("stays near linear on a random graph", function()
    local record = collect_shape({ strategy = "bounded", worklist = 8 }, "random", N)
    assert.is_true(record.edges <= 8 * N, record.edges)
  end)
end)

describe("parallel #threads", function()
  local N = 300000

  for _, threads in ipairs { 1, 2, 5 } do
    for _, shape in ipairs { "list", "tree", "random" } do
      it(("marks a %s on %d"):format(shape, threads), function()
        local options = { strategy = "parallel", threads = threads, verify = true }
        assert.equal(2 * N, collect_shape(options, shape, N).edges)
      end)
    end
  end

  -- Large enough for many passes to be shared.
  for _, threads in ipairs { 2, 3, 20 } do
    it(("marks each object once while %d workers share passes #long"):format(threads), function()
      local options = { strategy = "parallel", threads = threads, verify = true }
      assert.equal(2 * 5 * N, collect_shape(options, "random", 5 * N).edges)
    end)
  end

  for _, collector in ipairs { "mark-sweep", "mark-compact", "generational" } do
    it("agrees with stack on a mixed heap under " .. collector, function()
      local function survivors(strategy)
        local vm <close> =
          gcsim.new { collector = collector, strategy = strategy, threads = 3, policy = "manual" }
        local slots, results = vm:push_record(6000), {}
        for slot = 1, 6000, 3 do
          local graph = vm:build("random", 200, slot)
          vm:push_ephemeron(slot % 2 == 0 and graph or 0, vm:push_pair(slot, graph))
          vm:set(slots, slot, vm:pop(3))
          vm:set(slots, slot + 1, slot % 5 > 0 and graph or nil)
          vm:push_weak(graph)
          vm:set(slots, slot + 2, vm:pop())
        end
        for round = 1, 3 do
          local record = vm:collect(round == 1 and "minor" or "full")
          results[round] = { record.live, record.marked, record.live_bytes }
          vm:set(slots, 3 * round + 2, nil)
        end
        return results
      end
      assert.same(survivors("stack"), survivors("parallel"))
    end)
  end

  it("leaves no thread behind", function()
    if not files.exists("/proc/self/status") then
      return pending("needs /proc")
    end
    local result = process.lua(
      [[
        for _ = 1, 3 do
          local vm <close> = require("gcsim").new { strategy = "parallel", threads = 4 }
          vm:build("random", 300000)
          vm:collect()
        end
        -- The kernel counts a thread for a moment after it has been joined.
        os.execute("sleep 0.1")
        print(io.open("/proc/self/status"):read("a"):match("Threads:%s*(%d+)"))
      ]],
      { plain = true }
    )
    assert.equal("1\n", result.stdout, result.stderr)
  end)
end)
