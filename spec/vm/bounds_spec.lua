-- The bounds that hold behind ephemerons and finalizers, and in the slices of a cycle.
local configurations = require "spec.support.configurations"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"

local function do_nothing() end

-- Each leaves the top of the stack reachable only in its way.
local HIDERS = {
  ["an ephemeron"] = function(vm)
    local graph = vm:peek()
    vm:set_root("key", 0)
    vm:push_ephemeron(vm:root("key"), graph)
    vm:set_root("ephemeron", vm:pop())
    vm:pop()
  end,
  -- Backwards, so that each pass over the ephemerons finds one link.
  ["a chain of ephemerons"] = function(vm)
    local links = vm:push_record(10)
    vm:set_root("links", vm:pop())
    for slot = 1, 10 do
      local value = vm:peek()
      local key = vm:push_int(slot)
      vm:set(links, slot, vm:push_ephemeron(key, value))
      vm:pop(3)
      vm:push(key)
    end
    vm:set_root("key", vm:pop())
  end,
  ["a finalizer"] = function(vm)
    vm:set_finalizer(vm:pop(), do_nothing)
  end,
}

for name, hide in pairs(HIDERS) do
  describe("what lies behind " .. name, function()
    local function collect(options, shape, pairs)
      options.policy, options.verify = "manual", true
      local vm <close> = gcsim.new(options)
      vm:build(shape, pairs)
      hide(vm)
      local record = vm:collect()
      assert.same({ 0, vm:count() }, { record.freed, record.marked })
      return record
    end

    it("is held to the worklist of bounded", function()
      assert.equal(2, collect({ strategy = "bounded", worklist = 2 }, "random", 3000).worklist_peak)
    end)

    it("takes reversal no more space for more pairs", function()
      local small = collect({ strategy = "reversal" }, "random", 30)
      assert.equal(
        small.scratch_bytes,
        collect({ strategy = "reversal" }, "random", 3000).scratch_bytes
      )
    end)

    it("is marked breadth first by queue", function()
      assert.equal(512, collect({ strategy = "queue" }, "tree", 1023).worklist_peak)
    end)

    it("is held to the max_depth of recursive, and is not lost", function()
      local vm <close> = gcsim.new { strategy = "recursive", max_depth = 50, verify = true }
      local list = vm:build("list", 60)
      hide(vm)
      local count = vm:count()
      inspect.refuses("max_depth", vm, "collect")
      vm:push(list)
      vm:set_strategy("stack")
      assert.equal(count, vm:collect().live)
    end)

    it("is left to the core by a marker in Lua, which is called once", function()
      local calls = 0
      local function marker(heap)
        local function visit(obj)
          for child in heap:mark(obj) and heap:children(obj) or do_nothing do
            visit(child)
          end
        end
        calls = calls + 1
        for root in heap:roots() do
          visit(root)
        end
      end
      collect({ strategy = marker }, "tree", 63)
      assert.equal(1, calls)
    end)
  end)
end

describe("finalizers that make more finalizers due", function()
  it("run oldest first", function()
    local vm <close> = gcsim.new { policy = "manual" }
    local order, held = {}, {}
    local function finalize(obj)
      local value = vm:value(obj)
      table.insert(order, value)
      if held[value - 1] then
        vm:set_root("held " .. value - 1, nil)
        vm:collect()
      end
    end
    for value = 1, 40 do
      vm:set_finalizer(vm:push_int(value), finalize)
      held[value] = value % 4 ~= 0
      vm:set_root("held " .. value, held[value] and vm:peek() or nil)
      vm:pop()
    end
    vm:collect()
    for index = 1, 40 do
      assert.equal((index + 3) // 4 * 4 - (index - 1) % 4, order[index])
    end
  end)
end)

for _, configuration in ipairs(configurations.collectors) do
  if configuration.traits.slices then
    describe(configuration.name, function()
      -- The work of each slice in two cycles, the first of which frees a long list.
      local function slices(takes_handles)
        local vm <close> = configuration:new_vm { policy = "manual", step = 500 }
        local kept, values, work = vm:push_record(300), {}, {}
        for slot = 1, 300 do
          vm:set(kept, slot, slot)
          values[vm:get(kept, slot)] = slot
        end
        vm:build("list", 140000)
        for _ in takes_handles and vm:objects() or do_nothing do
        end
        vm:pop()
        while vm:stats().collections < 2 do
          table.insert(work, vm:step().work)
          values[vm:push_int(#work)] = #work
          for handle, value in pairs(values) do
            assert(vm:value(handle) == value)
          end
        end
        return work
      end

      it("finds every handle while slices shrink their table, and counts no work for it", function()
        assert.same(slices(false), slices(true))
      end)
    end)
  end
end
