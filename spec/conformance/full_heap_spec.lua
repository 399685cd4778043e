-- A heap that is full of garbage whose finalizers have yet to run.
local configurations = require "spec.support.configurations"
local files = require "spec.support.files"
local gcsim = require "gcsim"
local inspect = require "spec.support.inspect"

local LIMITS = {
  max_heap = { max_heap = 40 },
  heap_size = { heap_size = 2048, allocator = "first-fit", block_size = 256, line_size = 32 },
}

local function nothing() end

-- Each returns what it made of the unrooted int 7, and then how many objects that took.
local CALLS = {
  push_int = function(vm)
    return vm:push_int(7), 1
  end,
  push = function(vm)
    return vm:push(7), 1
  end,
  push_record = function(vm)
    local record = vm:push_record(1)
    vm:set(record, 1, 7)
    return vm:get(record, 1), 2
  end,
  ["push_pair of two values"] = function(vm, spare)
    vm:pop()
    return vm:get(vm:push_pair(1, spare), 2), 2
  end,
  ["push_pair of the stack"] = function(vm)
    vm:push(nil)
    return vm:get(vm:push_pair(), 1), 1
  end,
  push_weak = function(vm, spare)
    vm:pop()
    return vm:get(vm:push_weak(spare), 1), 1
  end,
  push_ephemeron = function(vm, spare)
    vm:pop()
    return vm:get(vm:push_ephemeron(spare, 1), 1), 2
  end,
  set = function(vm)
    local pair = vm:root("pair")
    vm:set_root("pair", nil)
    vm:set(pair, 1, 7)
    return vm:get(pair, 1), 1
  end,
  set_root = function(vm)
    vm:set_root("new", 7)
    return vm:root("new"), 1
  end,
  build = function(vm, spare)
    vm:build("tree", 3)
    return spare, 3
  end,
  churn = function(vm, spare)
    vm:churn(100)
    return spare, 100
  end,
  replay = function(vm, spare)
    vm:replay(files.temp("two.trace", "a T1 O1 S16 N0\n+ T1 O1\na T1 O2 S16 N0\n"))
    return spare, 2
  end,
  load = function(vm, spare)
    local other <close>, path = gcsim.new(), files.temp("empty.heapsnapshot", "")
    other:push_int(1)
    other:save(path)
    other:load(path)
    vm:load(path)
    return spare, other:count() - 1
  end,
  capture = function(vm, spare)
    vm:capture {}
    return spare, 1
  end,
}

for _, configuration in ipairs(configurations.collectors) do
  for limit, options in pairs(LIMITS) do
    describe(("a full %s under %s"):format(limit, configuration.name), function()
      local vm, finalized

      -- Fills it to the last int, and drops them all. An int 7 stays on top of the stack.
      local function fill(finalizer)
        vm, finalized = configuration:new_vm(options), 0
        vm:set_root("pair", vm:push_pair(nil, nil))
        vm:pop()
        local spare = vm:push_int(7)
        while pcall(vm.push_int, vm, 0) do
          vm:set_finalizer(vm:peek(), function(obj)
            finalized = finalized + 1
            finalizer(obj)
          end)
        end
        local count = vm:height() - 1
        vm:pop(count)
        return spare, count
      end

      after_each(function()
        vm:close()
      end)

      it("runs them and goes on, in every call that allocates", function()
        for name, call in pairs(CALLS) do
          local spare, count = fill(function()
            vm:collect()
          end)
          local before = vm:stats().allocated
          local seven, made = call(vm, spare)
          assert.same(
            { 7, count, made },
            { vm:value(seven), finalized, vm:stats().allocated - before },
            name
          )
          vm:close()
        end
      end)

      it("gives up if they keep everything", function()
        local function again(obj)
          vm:set_finalizer(obj, again)
        end
        fill(again)
        inspect.refuses("out of memory", vm, "push_int", 1)
        assert.equal(1, vm:height())
      end)

      it("passes their error on, with the call undone and its arguments let go", function()
        local spare = fill(function()
          error("from the finalizer")
        end)
        vm:pop()
        assert.matches("from the finalizer", select(2, pcall(vm.push_pair, vm, spare, nil)))
        assert.same({ 0, 1 }, { vm:height(), vm:collect().live })
      end)

      it("survives one that closes the VM", function()
        local spare = fill(function()
          vm:close()
        end)
        inspect.raises("closed", vm.push_weak, vm, spare)
      end)
    end)
  end
end

describe("a full heap", function()
  it("keeps the ints that a call had made before it found no room", function()
    local vm <close> = gcsim.new { max_heap = 3, collector = "copying" }
    vm:set_finalizer(vm:push_int(0), function()
      vm:collect()
    end)
    vm:pop()
    vm:push_pair(1, 2)
    assert.same({ 4, 2 }, { vm:id(vm:peek()), vm:value(vm:get(vm:peek(), 2)) })
  end)

  it("follows a chain, in which each finalizer lets go of the next", function()
    local vm <close> = gcsim.new { max_heap = 50 }
    for link = 1, 50 do
      vm:set_root("link " .. link, link)
      vm:set_finalizer(vm:root("link " .. link), function()
        vm:set_root("link " .. link + 1, nil)
      end)
    end
    vm:set_root("link 1", nil)
    vm:build("list", 50)
    assert.equal(50, vm:count())
  end)

  it("never fills up with objects that each have a finalizer and die at once", function()
    local vm <close> = gcsim.new { heap_size = 40000 }
    for _ = 1, 5000 do
      vm:set_finalizer(vm:push_record(0, 100), nothing)
      vm:pop()
    end
    assert.equal(5000, vm:stats().allocated)
  end)
end)
