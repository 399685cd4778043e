local configurations = require "spec.support.configurations"
local inspect = require "spec.support.inspect"

for _, configuration in ipairs(configurations.conforming) do
  describe("a finalizer under " .. configuration.name, function()
    local vm, log

    -- Makes a garbage pair of two ints, whose finalizer logs its id and then calls `f`.
    local function finalizable_garbage(f)
      local pair = vm:push_pair(10, 20)
      vm:set_finalizer(pair, function(obj)
        log[#log + 1] = vm:id(obj)
        return f and f(obj)
      end)
      return vm:pop()
    end

    before_each(function()
      vm, log = configuration:new_vm { verify = true }, {}
    end)

    after_each(function()
      vm:close()
    end)

    it("runs once, with all that the object refers to intact", function()
      local right
      local pair = finalizable_garbage(function(obj)
        right = vm:value(vm:get(obj, "right"))
      end)
      assert.equal(0, vm:collect().freed)
      assert.same({ { 3 }, 20 }, { log, right })
      assert.equal(3, vm:collect().freed)
      assert.same({ { 3 }, false }, { log, vm:is_alive(pair) })
    end)

    it("waits while the object is reachable, and never runs at close", function()
      vm:push(finalizable_garbage())
      vm:collect()
      finalizable_garbage()
      vm:close()
      assert.same({}, log)
    end)

    it("can be replaced and removed", function()
      vm:set_finalizer(finalizable_garbage(), nil)
      vm:set_finalizer(finalizable_garbage(), function()
        log[#log + 1] = "new"
      end)
      assert.equal(3, vm:collect().live)
      assert.same({ "new" }, log)
    end)

    it("runs in order of id, also for an object that only another one holds", function()
      local objects = { vm:push_int(1), vm:push_record(9), vm:push_pair(nil, nil), vm:push_int(4) }
      vm:set(objects[3], 1, objects[1])
      for _, i in ipairs { 3, 1, 4, 2 } do
        vm:set_finalizer(objects[i], function(obj)
          log[#log + 1] = vm:id(obj)
        end)
      end
      vm:pop(4)
      vm:collect()
      assert.same({ 1, 2, 3, 4 }, log)
    end)

    it("may resurrect the object, whose weak references are already cleared", function()
      local weak, ephemeron, seen = vm:push_weak(nil), vm:push_ephemeron(nil, nil), nil
      local pair = finalizable_garbage(function(obj)
        seen = { vm:get(weak, 1), vm:get(ephemeron, 1), vm:get(ephemeron, 2) }
        vm:set_root("back", obj)
      end)
      vm:set(weak, 1, vm:get(pair, "left"))
      vm:set(ephemeron, 1, pair)
      vm:set(ephemeron, 2, weak)
      vm:collect()
      assert.same({}, seen)
      assert.equal(5, vm:collect().live)
      vm:set_root("back", nil)
      assert.equal(3, vm:collect().freed)
      assert.same({ 5 }, log)
    end)

    it("may set a finalizer again", function()
      local function again(obj)
        log[#log + 1] = "again"
        vm:set_finalizer(obj, #log < 3 and again or nil)
      end
      finalizable_garbage(again)
      for _ = 1, 4 do
        vm:collect()
      end
      assert.same({ { 3, "again", "again" }, 0 }, { log, vm:count() })
    end)

    it("may allocate and collect, and is never nested", function()
      finalizable_garbage(function(obj)
        finalizable_garbage()
        vm:churn(3000)
        vm:collect()
        log[#log + 1] = vm:value(vm:get(obj, "left"))
      end)
      finalizable_garbage(function(obj)
        log[#log + 1] = vm:value(vm:get(obj, "right"))
      end)
      vm:collect()
      assert.same({ 3, 10, 6, 20, 9 }, log)
    end)

    it("runs after the call that collected has done its own work", function()
      vm:close()
      vm = configuration:new_vm { stress = true }
      local seen
      finalizable_garbage(function()
        seen = inspect.graph(vm)
        vm:collect()
      end)
      local pair = vm:push_pair(1, 2)
      assert.equal("1 pair 2 3 int=1 int=2", seen)
      assert.equal(pair, vm:peek())
    end)

    it("may raise, which reaches the caller and loses no other finalizer", function()
      finalizable_garbage(function()
        error("from the finalizer")
      end)
      finalizable_garbage()
      assert.error_matches(function()
        vm:collect()
      end, "from the finalizer")
      vm:collect()
      assert.same({ 3, 6 }, log)
      assert.equal(0, vm:collect().live)
    end)

    it("cannot yield", function()
      finalizable_garbage(coroutine.yield)
      assert.error_matches(function()
        coroutine.wrap(vm.collect)(vm)
      end, "yield")
      assert.equal(0, vm:collect().live)
    end)
  end)
end
